#include "daemon/output/openal/device.h"

#include "daemon/base/worker.h"
#include "daemon/output/backend/sound_server.h"
#include "daemon/output/openal/device_thread.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <unistd.h>

/* New sounds wait this long for a device that is starting. */
#define STARTING_S 0.5
/* This is longer than the timeout, so that the status already shows the hang when a listing fails. */
#define LISTING_S (DEVICE_TIMEOUT_S + 0.1)
#define CLOSING_S 0.75
/* The device is timed until nobody has asked for this long. */
#define TIMED_S 0.1

static void destroy(struct device *device)
{
    free(device->feed);
    pull_close(device->pull);
    device_status_close(device->published);
    device_names_close(device->names);
    sem_destroy(&device->wakeup);
    if (device->ping >= 0)
        close(device->ping);
    free(device);
}

static bool create_feed(struct device *device)
{
    const struct output_config *config = &device->config;
    bool has_callback = playback_has_callback();
    device->pull = pull_open(config, has_callback ? pull_least_ahead_blocks(config) : 0);
    device->feed_kind = has_callback ? &callback_feed : &queue_feed;
    device->feed = device->feed_kind->create(
        &(struct feed_ports){config, device->pull, &device->phase, &device->origin_s, &device->wakeup});
    return device->pull && device->feed;
}

static void *device_open(const struct output_config *config, struct fault *fault)
{
    struct device *device = malloc(sizeof *device);
    if (!device) {
        fault_no_memory(fault);
        return NULL;
    }
    *device = (struct device){.config = *config,
                              .phase = DEVICE_STARTING,
                              .starting_until_s = monotonic_s() + STARTING_S,
                              .origin_s = NAN,
                              .release_s = WORKER_NEVER,
                              .old_daemon_has_device = config->old_daemon_has_device,
                              .ping = sound_server_ping()};
    device->published = device_status_open(&device->config);
    device->names = device_names_open(config->device);
    sem_init(&device->wakeup, 0, 0);
    if (create_feed(device) && device->published && device->names &&
        worker_start(&device->thread, "foley-device", device_thread_run, device) == 0)
        return device;
    destroy(device);
    fault_no_memory(fault);
    return NULL;
}

static void device_close(void *self)
{
    struct device *device = self;
    device->close_requested = true;
    sem_post(&device->wakeup);
    if (worker_join_or_abandon(device->thread,
                               device_status_is_hung(device->published) ? 0 : monotonic_s() + CLOSING_S))
        destroy(device);
}

static void device_status(void *self, struct output_status *status)
{
    struct device *device = self;
    device_status_read(device->published, status);
    int feed_blocks = status->queue_blocks;
    pull_add_status(device->pull, status);
    status->queue_blocks += feed_blocks;
    if (status->state != OUTPUT_PLAYING)
        status->period_frames = 0;
    status->backend = "openal";
}

static void device_probe(void *self)
{
    struct device *device = self;
    device->probe_requested = device->phase == DEVICE_SUSPENDED;
    sem_post(&device->wakeup);
}

static void device_select(void *self, const char *name)
{
    struct device *device = self;
    if (device_names_choose(device->names, name)) {
        device->reopen_requested = true;
        device->probe_requested = true;
    }
    sem_post(&device->wakeup);
}

static char *device_list(void *self)
{
    struct device *device = self;
    device_names_request_list(device->names);
    sem_post(&device->wakeup);
    return device_names_await_list(device->names, monotonic_s() + LISTING_S);
}

static void device_take_over(void *self)
{
    struct device *device = self;
    device->old_daemon_has_device = false;
    sem_post(&device->wakeup);
}

static enum output_demand device_demand(void *self)
{
    struct device *device = self;
    if (device_status_is_hung(device->published)) {
        device_status_report_hang(device->published);
        return OUTPUT_UNPACED;
    }
    enum device_phase phase = device->phase;
    if (phase == DEVICE_PLAYING && pull_due_s(device->pull) > 0)
        return pull_demand(device->pull);
    bool is_starting = phase == DEVICE_STARTING || phase == DEVICE_PLAYING;
    return is_starting && monotonic_s() < device->starting_until_s ? OUTPUT_STARTING : OUTPUT_UNPACED;
}

static void device_write(void *self, const float *samples, int frames)
{
    struct device *device = self;
    (void)frames;
    pull_write(device->pull, samples);
}

static void device_suspend(void *self, bool suspended)
{
    struct device *device = self;
    device->starting_until_s = monotonic_s() + STARTING_S;
    device_phase_apply(&device->phase, suspended ? DEVICE_ON_SUSPEND : DEVICE_ON_RESUME);
    pull_stop(device->pull);
    sem_post(&device->wakeup);
}

static double device_next_heard_s(void *self)
{
    struct device *device = self;
    double now_s = monotonic_s();
    if (atomic_exchange(&device->timed_until_s, now_s + TIMED_S) < now_s)
        sem_post(&device->wakeup);
    return pull_next_heard_s(device->pull);
}

static struct pull *device_pull(void *self)
{
    return ((struct device *)self)->pull;
}

static void device_release(void *self)
{
    struct device *device = self;
    device->release_s = fmin(pull_next_heard_s(device->pull), monotonic_s() + CLOSING_S);
    sem_post(&device->wakeup);
}

const struct backend openal_backend = {
    .open = device_open,
    .close = device_close,
    .status = device_status,
    .probe = device_probe,
    .select_device = device_select,
    .list_devices = device_list,
    .take_over = device_take_over,
    .demand = device_demand,
    .write = device_write,
    .suspend = device_suspend,
    .next_heard_s = device_next_heard_s,
    .pull = device_pull,
    .release = device_release,
};
