#include "daemon/output/backend/device_names.h"

#include "daemon/base/worker.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct device_names {
    atomic_bool list_requested;
    sem_t answered;
    pthread_mutex_t lock; /* This guards the fields below, and is never held across a call to OpenAL. */
    char chosen[DEVICE_NAME_SIZE];
    char *list;
};

struct device_names *device_names_open(const char *chosen)
{
    struct device_names *names = malloc(sizeof *names);
    if (!names)
        return NULL;
    *names = (struct device_names){.lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&names->answered, 0, 0);
    device_names_choose(names, chosen);
    return names;
}

void device_names_close(struct device_names *names)
{
    if (!names)
        return;
    sem_destroy(&names->answered);
    free(names->list);
    free(names);
}

bool device_names_choose(struct device_names *names, const char *name)
{
    pthread_mutex_lock(&names->lock);
    bool changed = strcmp(names->chosen, name) != 0;
    snprintf(names->chosen, sizeof names->chosen, "%s", name);
    pthread_mutex_unlock(&names->lock);
    return changed;
}

void device_names_request_list(struct device_names *names)
{
    /* This drops a late answer to an earlier request. */
    worker_wait(&names->answered, 0);
    names->list_requested = true;
}

char *device_names_await_list(struct device_names *names, double deadline_s)
{
    worker_wait(&names->answered, deadline_s);
    pthread_mutex_lock(&names->lock);
    char *list = names->list;
    names->list = NULL;
    pthread_mutex_unlock(&names->lock);
    return list ? list : calloc(2, 1);
}

void device_names_get_chosen(struct device_names *names, char name[DEVICE_NAME_SIZE])
{
    pthread_mutex_lock(&names->lock);
    memcpy(name, names->chosen, DEVICE_NAME_SIZE);
    pthread_mutex_unlock(&names->lock);
}

void device_names_store_list(struct device_names *names, char *list)
{
    pthread_mutex_lock(&names->lock);
    free(names->list);
    names->list = list;
    pthread_mutex_unlock(&names->lock);
}

bool device_names_is_list_requested(const struct device_names *names)
{
    return names->list_requested;
}

void device_names_accept_request(struct device_names *names)
{
    names->list_requested = false;
}

void device_names_answer_request(struct device_names *names)
{
    sem_post(&names->answered);
}
