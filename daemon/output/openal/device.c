#include "daemon/output/openal/device.h"

#include "daemon/base/realtime.h"
#include "daemon/base/worker.h"
#include "daemon/output/backend/device_names.h"
#include "daemon/output/backend/device_status.h"
#include "daemon/output/backend/sound_server.h"
#include "daemon/output/openal/device_phase.h"
#include "daemon/output/openal/device_queue.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* New sounds wait this long for a device that is starting. */
#define STARTING_S 0.5
#define RETRY_S 0.25
#define CHECK_S 0.5
#define SUSPENDED_CHECK_S 4.0
/* A device that played for this long after it was opened was not merely slow to start. */
#define HAS_PLAYED_S 0.1
/* This is longer than the timeout, so that the status already shows the hang when a listing fails. */
#define LISTING_S (DEVICE_TIMEOUT_S + 0.1)
#define CLOSING_S 0.75
/* libpulse gives up on a server after 30 s, so a connection that took this long has probably failed. */
#define CONNECTING_S 25.0
#define NO_DEVICE "no sound device can be opened; is PulseAudio or PipeWire running, or a sound card present?"
#define NO_SERVICE "no sound device can be opened, though a sound server is there; is it stopped or hung?"

struct device {
    struct output_config config;
    struct device_queue *queue;
    struct device_status *published;
    struct device_names *names;
    pthread_t thread;
    sem_t wakeup;
    _Atomic enum device_phase phase;
    _Atomic double starting_until_s;
    atomic_bool close_requested, reopen_requested, probe_requested;

    /* Only the device thread uses the rest. */
    struct playback *playback; /* This is NULL while no device is open. */
    struct output_status status;
    bool is_fallback; /* The chosen device is missing, so the default one plays. */
    bool had_server;  /* A sound server answered when OpenAL chose its back end. */
    int ping;         /* This is a ping that the sound server has yet to answer, or -1. */
    double next_try_s, next_check_s, opened_s, progress_s;
};

static void publish(struct device *device)
{
    device->status.queue_blocks = device_queue_length(device->queue);
    device_status_publish(device->published, &device->status);
}

static void wake_audio_thread(const struct device *device)
{
    worker_call_back(device->config.wake, device->config.owner);
}

static void report_absence(struct device *device, const char *problem)
{
    device_phase_apply(&device->phase, DEVICE_ON_FAILURE);
    wake_audio_thread(device);
    if (device->status.state == OUTPUT_ABSENT)
        return;
    device_status_mark_absent(&device->status, problem);
    publish(device);
}

static void close_playback(struct device *device)
{
    device_phase_apply(&device->phase, DEVICE_ON_CLOSE);
    playback_close(device->playback);
    device->playback = NULL;
    device_queue_clear(device->queue);
    device->next_try_s = 0;
}

static void set_name(struct device *device, const char *name)
{
    text_copy(device->status.device, DEVICE_NAME_SIZE, name, strlen(name));
}

/* Lists the devices, and returns whether the chosen one is among them. OpenAL can open only a device that it
 * has listed. */
static bool refresh_list(struct device *device)
{
    char chosen[DEVICE_NAME_SIZE];
    device_names_get_chosen(device->names, chosen);
    char *list = playback_list();
    bool found = false;
    for (const char *entry = list; entry && *entry; entry += strlen(entry) + 1)
        found |= strcmp(entry, chosen) == 0;
    /* When the default device changes, the sound server moves the stream there without telling OpenAL. */
    if (list && *list && device->playback && (!*chosen || device->is_fallback))
        set_name(device, list);
    device_names_store_list(device->names, list);
    return found;
}

static void publish_open_device(struct device *device)
{
    char chosen[DEVICE_NAME_SIZE];
    device_names_get_chosen(device->names, chosen);
    struct fault missing = {0};
    if (device->is_fallback)
        fault_set(&missing, FAULT_NOT_FOUND,
                  "there is no device \"%s\", so the default plays; see \"foleyctl devices\"", chosen);
    memcpy(device->status.problem, missing.message, sizeof device->status.problem);
    device->status.state = device->phase == DEVICE_SUSPENDED ? OUTPUT_SUSPENDED : OUTPUT_PLAYING;
    publish(device);
}

static void try_to_open(struct device *device)
{
    char chosen[DEVICE_NAME_SIZE];
    device_names_get_chosen(device->names, chosen);
    if (*chosen && refresh_list(device))
        device->playback = playback_open(&device->config, chosen);
    device->is_fallback = *chosen && !device->playback;
    if (!device->playback)
        device->playback = playback_open(&device->config, "");
    if (!device->playback) {
        bool is_new = device->status.state != OUTPUT_ABSENT;
        report_absence(device, is_new && sound_server_is_listening() ? NO_SERVICE : NO_DEVICE);
        device->next_try_s = monotonic_s() + RETRY_S;
        return;
    }
    device->opened_s = monotonic_s();
    set_name(device, playback_name(device->playback));
    device->status.headphones = playback_has_headphones(device->playback);
    device->next_check_s = monotonic_s() + RETRY_S;
    publish_open_device(device);
}

static bool is_stalled(const struct device *device)
{
    double block_s = (double)device->config.block_frames / device->config.rate;
    return monotonic_s() - device->progress_s > DEVICE_TIMEOUT_S + 2 * block_s;
}

static void note_progress(struct device *device)
{
    /* After PipeWire has hung, it accepts the old stream's sound but plays silence. So a stream that moves
     * again after a stall is replaced. One that was only slow to start is kept, because the next would be
     * just as slow. */
    if (is_stalled(device) && device->progress_s - device->opened_s > HAS_PLAYED_S)
        device->reopen_requested = true;
    device->progress_s = monotonic_s();
    wake_audio_thread(device);
}

/* Keeps the open device supplied with blocks, and notices an underrun or a stall. */
static void feed(struct device *device)
{
    bool running = playback_is_running(device->playback);
    if (device_queue_release_played(device->queue, device->playback))
        note_progress(device);
    if (!running && device->phase == DEVICE_PLAYING) {
        device->status.underruns++;
        device_queue_grow(device->queue);
        publish(device);
    } else if (device->phase == DEVICE_PLAYING &&
               device_queue_length(device->queue) < device->status.queue_blocks) {
        publish(device);
    }
    device_queue_submit(device->queue, device->playback, running);
    if (!running)
        device->progress_s = monotonic_s();
    if (is_stalled(device)) {
        struct fault hang;
        device_status_describe_hang(&hang, device->status.device);
        report_absence(device, hang.message);
    } else if (device_phase_apply(&device->phase, DEVICE_ON_RUNNING)) {
        wake_audio_thread(device);
        set_name(device, playback_name(device->playback));
        publish_open_device(device);
    }
}

/* A suspended device is closed, because even a paused PulseAudio stream wakes the process for timing updates.
 * To keep the status true, it is opened for a moment when someone asks about it, or when its sound server
 * comes or goes. */
static void stay_suspended(struct device *device)
{
    bool asked = atomic_exchange(&device->probe_requested, false) && monotonic_s() >= device->next_try_s;
    if (device->playback)
        device_queue_shrink(device->queue);
    else if (asked || device_names_is_list_requested(device->names) ||
             (device->had_server && sound_server_is_listening() == (device->status.state == OUTPUT_ABSENT)))
        try_to_open(device);
    if (!device->playback)
        return;
    close_playback(device);
    device->next_try_s = monotonic_s() + SUSPENDED_CHECK_S;
    device->status.state = OUTPUT_SUSPENDED;
    publish(device);
}

/* Asks for a new process if a sound server has appeared since OpenAL chose its back end. */
static void watch_for_server(struct device *device)
{
    if (device->had_server)
        return;
    if (device->ping < 0)
        device->ping = sound_server_ping();
    if (!sound_server_has_answered(&device->ping, device->playback ? 0 : RETRY_S))
        return;
    device->status.needs_fresh_process = true;
    publish(device);
}

static double measure_latency_s(const struct device *device)
{
    return playback_latency_s(device->playback) +
           (double)(device_queue_length(device->queue) * device->config.block_frames) / device->config.rate;
}

/* Looks for the changes that nothing announces: a new sound server, the return of the chosen device, and the
 * latency. */
static void check_periodically(struct device *device)
{
    device->next_check_s = monotonic_s() + (device->playback ? CHECK_S : RETRY_S);
    if (device->playback && monotonic_s() < device->opened_s + CHECK_S) {
        realtime_ask_for_named("alsoft-mixer", REALTIME_PLAYING);
        realtime_ask_for_named("threaded-ml", REALTIME_PLAYING);
    }
    watch_for_server(device);
    if (device->playback && device->is_fallback && !device->reopen_requested && refresh_list(device))
        device->reopen_requested = true;
    if (device->phase != DEVICE_PLAYING)
        return;
    double latency_s = measure_latency_s(device);
    if (fabs(latency_s - device->status.latency_s) > 0.01) {
        device->status.latency_s = latency_s;
        publish(device);
    }
}

static void step(struct device *device)
{
    if (device->playback && !playback_is_connected(device->playback)) {
        report_absence(device, "the sound device has gone; waiting for it to come back");
        close_playback(device);
    }
    if (atomic_exchange(&device->reopen_requested, false))
        close_playback(device);
    if (device->phase == DEVICE_SUSPENDED)
        stay_suspended(device);
    else if (!device->playback && (monotonic_s() >= device->next_try_s || device->phase == DEVICE_STARTING))
        try_to_open(device);
    if (device->playback)
        feed(device);
    if (monotonic_s() >= device->next_check_s)
        check_periodically(device);
    if (device_names_is_list_requested(device->names)) {
        device_names_accept_request(device->names);
        refresh_list(device);
        publish(device);
        device_names_answer_request(device->names);
    }
}

/* OpenAL Soft 1.19 cannot announce that it has played a buffer, so the thread looks twice in each block. */
static double sleep_s(const struct device *device)
{
    if (device->phase == DEVICE_SUSPENDED)
        return SUSPENDED_CHECK_S;
    return device->playback ? device->config.block_frames / 2.0 / device->config.rate : RETRY_S;
}

/* Lets the queued blocks reach the speaker before the device is closed. */
static void drain(struct device *device)
{
    feed(device);
    double until_s = monotonic_s() + measure_latency_s(device) + 0.02;
    while (monotonic_s() < until_s)
        worker_wait(&device->wakeup, until_s);
}

/* An answer to the ping is not enough, because pipewire-pulse answers even while PipeWire itself is hung. So
 * OpenAL must also have connected in good time. */
static void choose_backend(struct device *device)
{
    double give_up_s = monotonic_s() + CONNECTING_S;
    playback_choose_backend();
    device->had_server = monotonic_s() < give_up_s && sound_server_has_answered(&device->ping, RETRY_S);
}

static void *run(void *argument)
{
    struct device *device = argument;
    realtime_ask(REALTIME_PLAYING);
    choose_backend(device);
    while (!device->close_requested) {
        device_status_set_deadline(device->published);
        step(device);
        if (device_status_clear_deadline(device->published))
            publish(device);
        worker_wait(&device->wakeup, monotonic_s() + sleep_s(device));
    }
    if (device->phase == DEVICE_PLAYING)
        drain(device);
    playback_close(device->playback);
    return NULL;
}

static void destroy(struct device *device)
{
    device_queue_close(device->queue);
    device_status_close(device->published);
    device_names_close(device->names);
    sem_destroy(&device->wakeup);
    if (device->ping >= 0)
        close(device->ping);
    free(device);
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
                              .ping = sound_server_ping()};
    device->queue = device_queue_open(&device->config);
    device->published = device_status_open(&device->config);
    device->names = device_names_open(config->device);
    sem_init(&device->wakeup, 0, 0);
    if (device->queue && device->published && device->names &&
        worker_start(&device->thread, "foley-device", run, device) == 0)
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

static enum output_demand device_demand(void *self)
{
    struct device *device = self;
    if (device_status_is_hung(device->published)) {
        device_status_report_hang(device->published);
        return OUTPUT_UNPACED;
    }
    enum device_phase phase = device->phase;
    if (phase == DEVICE_PLAYING)
        return device_queue_wants_block(device->queue) ? OUTPUT_WANTS_BLOCK : OUTPUT_FULL;
    return phase == DEVICE_STARTING && monotonic_s() < device->starting_until_s ? OUTPUT_STARTING
                                                                                : OUTPUT_UNPACED;
}

static void device_write(void *self, const float *samples, int frames)
{
    struct device *device = self;
    (void)frames;
    if (device->phase == DEVICE_PLAYING && !device_status_is_hung(device->published) &&
        device_queue_write(device->queue, samples))
        sem_post(&device->wakeup);
}

static void device_suspend(void *self, bool suspended)
{
    struct device *device = self;
    device->starting_until_s = monotonic_s() + STARTING_S;
    device_phase_apply(&device->phase, suspended ? DEVICE_ON_SUSPEND : DEVICE_ON_RESUME);
    sem_post(&device->wakeup);
}

const struct backend openal_backend = {
    .open = device_open,
    .close = device_close,
    .status = device_status,
    .probe = device_probe,
    .select_device = device_select,
    .list_devices = device_list,
    .demand = device_demand,
    .write = device_write,
    .suspend = device_suspend,
};
