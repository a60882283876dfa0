/* PipeWire's sinks under the names that people see. The names are those that OpenAL gives the same devices,
 * so a saved choice means the same on both back ends: each is the sink's description, and a repeated one ends
 * in " #2", " #3" and so on. PipeWire's thread only. A list is good until that thread's loop next runs. */
#pragma once

#include "daemon/output/pipewire/graph.h"

enum { MAX_SINKS = 256 };

/* The default sink is first. */
struct sink_list {
    int count;
    const struct sink *sinks[MAX_SINKS];
};

void sink_list_name(const struct sink_list *list, const struct sink *sink, char name[DEVICE_NAME_SIZE]);
/* Finds a sink by that name, or else by PipeWire's own name for its node. Returns NULL if there is none. */
const struct sink *sink_list_find(const struct sink_list *list, const char *name);
/* Returns all the names, in the form of output_list_devices. */
char *sink_list_names(const struct sink_list *list);
/* Returns a hash of which sinks there are, and of their order. */
uint64_t sink_list_stamp(const struct sink_list *list);
