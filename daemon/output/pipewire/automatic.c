#include "daemon/output/pipewire/automatic.h"

#include "daemon/output/openal/device.h"
#include "daemon/output/pipewire/pipewire.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A back end, and what its `open` returned. That is NULL while it is not open. */
struct way {
    const struct backend *backend;
    void *self;
};

struct automatic {
    struct output_config config;
    char device[DEVICE_NAME_SIZE];
    struct way pipewire, openal; /* Once open, both stay open, since another thread may be in a call. */
    _Atomic(const struct way *) current;
    pthread_mutex_t lock; /* This keeps a switch apart from a suspension. Nothing slow is done under it. */
    bool suspended;
};

static void switch_to(struct automatic *automatic, const struct way *way)
{
    pthread_mutex_lock(&automatic->lock);
    automatic->current = way;
    /* PipeWire's back end is always told of a suspension, and makes no stream before its time. */
    if (automatic->openal.self && (way != &automatic->openal || automatic->suspended))
        openal_backend.suspend(automatic->openal.self, true);
    pthread_mutex_unlock(&automatic->lock);
    automatic->config.wake(automatic->config.owner);
}

static void follow_verdict(struct automatic *automatic)
{
    struct way *openal = &automatic->openal;
    enum pipewire_verdict verdict =
        automatic->pipewire.self ? pipewire_verdict(automatic->pipewire.self) : PIPEWIRE_NO;
    struct fault fault;
    if (verdict == PIPEWIRE_YES && automatic->current == openal)
        switch_to(automatic, &automatic->pipewire);
    else if (verdict == PIPEWIRE_NO && !openal->self &&
             (openal->self = openal_backend.open(&automatic->config, &fault)))
        switch_to(automatic, openal);
}

static void *automatic_open(const struct output_config *config, struct fault *fault)
{
    struct automatic *automatic = malloc(sizeof *automatic);
    if (!automatic) {
        fault_no_memory(fault);
        return NULL;
    }
    *automatic = (struct automatic){.config = *config,
                                    .pipewire = {&pipewire_backend, pipewire_backend.open(config, fault)},
                                    .openal = {&openal_backend, NULL},
                                    .current = &automatic->pipewire,
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(automatic->device, sizeof automatic->device, "%s", config->device);
    automatic->config.device = automatic->device;
    follow_verdict(automatic);
    if (automatic->current->self)
        return automatic;
    free(automatic);
    return NULL;
}

static void automatic_close(void *self)
{
    struct automatic *automatic = self;
    if (automatic->pipewire.self)
        pipewire_backend.close(automatic->pipewire.self);
    if (automatic->openal.self)
        openal_backend.close(automatic->openal.self);
    free(automatic);
}

static const struct way *current(const void *self)
{
    return ((const struct automatic *)self)->current;
}

/* The owner asks for the status whenever a back end reports a change, so a new verdict is acted on here. */
static void automatic_status(void *self, struct output_status *status)
{
    follow_verdict(self);
    const struct way *way = current(self);
    way->backend->status(way->self, status);
}

static void automatic_probe(void *self)
{
    const struct way *way = current(self);
    way->backend->probe(way->self);
}

static void automatic_select_device(void *self, const char *name)
{
    struct automatic *automatic = self;
    snprintf(automatic->device, sizeof automatic->device, "%s", name);
    if (automatic->pipewire.self)
        pipewire_backend.select_device(automatic->pipewire.self, name);
    if (automatic->current == &automatic->openal)
        openal_backend.select_device(automatic->openal.self, name);
}

static char *automatic_list_devices(void *self)
{
    const struct way *way = current(self);
    return way->backend->list_devices(way->self);
}

static void automatic_take_over(void *self)
{
    struct automatic *automatic = self;
    automatic->config.old_daemon_has_device = false;
    if (automatic->openal.self)
        openal_backend.take_over(automatic->openal.self);
}

static enum output_demand automatic_demand(void *self)
{
    const struct way *way = current(self);
    return way->backend->demand(way->self);
}

static void automatic_write(void *self, const float *samples, int frames)
{
    const struct way *way = current(self);
    way->backend->write(way->self, samples, frames);
}

static void automatic_suspend(void *self, bool suspended)
{
    struct automatic *automatic = self;
    pthread_mutex_lock(&automatic->lock);
    automatic->suspended = suspended;
    if (automatic->pipewire.self)
        pipewire_backend.suspend(automatic->pipewire.self, suspended);
    if (automatic->current == &automatic->openal)
        openal_backend.suspend(automatic->openal.self, suspended);
    pthread_mutex_unlock(&automatic->lock);
}

static double automatic_next_heard_s(void *self)
{
    const struct way *way = current(self);
    return way->backend->next_heard_s(way->self);
}

static struct pull *automatic_pull(void *self)
{
    const struct way *way = current(self);
    return way->backend->pull(way->self);
}

static void automatic_release(void *self)
{
    const struct way *way = current(self);
    if (way->backend->release)
        way->backend->release(way->self);
}

const struct backend automatic_backend = {
    .open = automatic_open,
    .close = automatic_close,
    .status = automatic_status,
    .probe = automatic_probe,
    .select_device = automatic_select_device,
    .list_devices = automatic_list_devices,
    .take_over = automatic_take_over,
    .demand = automatic_demand,
    .write = automatic_write,
    .suspend = automatic_suspend,
    .next_heard_s = automatic_next_heard_s,
    .pull = automatic_pull,
    .release = automatic_release,
};
