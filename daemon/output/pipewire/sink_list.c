#include "daemon/output/pipewire/sink_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sink_list_name(const struct sink_list *list, const struct sink *sink, char name[DEVICE_NAME_SIZE])
{
    int number = 1;
    for (int i = 0; i < list->count && list->sinks[i] != sink; i++)
        number += strcmp(list->sinks[i]->description, sink->description) == 0;
    if (number == 1)
        memcpy(name, sink->description, DEVICE_NAME_SIZE);
    else
        snprintf(name, DEVICE_NAME_SIZE, "%.240s #%d", sink->description, number);
}

const struct sink *sink_list_find(const struct sink_list *list, const char *name)
{
    const struct sink *by_node = NULL;
    for (int i = 0; *name && i < list->count; i++) {
        char shown[DEVICE_NAME_SIZE];
        sink_list_name(list, list->sinks[i], shown);
        if (strcmp(shown, name) == 0)
            return list->sinks[i];
        if (strcmp(list->sinks[i]->node_name, name) == 0)
            by_node = list->sinks[i];
    }
    return by_node;
}

char *sink_list_names(const struct sink_list *list)
{
    char *names = calloc((size_t)list->count * DEVICE_NAME_SIZE + 2, 1), *end = names;
    for (int i = 0; names && i < list->count; i++, end += strlen(end) + 1)
        sink_list_name(list, list->sinks[i], end);
    return names;
}

uint64_t sink_list_stamp(const struct sink_list *list)
{
    uint64_t stamp = 0;
    for (int i = 0; i < list->count; i++)
        stamp = stamp * 1000003 + list->sinks[i]->serial + 1;
    return stamp;
}
