#include "daemon/output/device.h"

#include "daemon/base/worker.h"
#include "daemon/output/block_ring.h"
#include "daemon/output/playback.h"
#include "daemon/output/sound_server.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define WAKING_S 0.5
#define RETRY_S 0.25
#define REVIEW_S 0.5
#define RESTING_REVIEW_S 4.0
#define STALLED_S 0.5
#define FLOWING_S 0.1
#define LISTING_S (STALLED_S + 0.1) /* so that a listing that fails has found the device hung */
#define CLOSING_S 0.75
#define GREETING_S 25.0 /* libpulse gives a server up after 30 s */
#define NO_DEVICE "no sound device can be opened; is PulseAudio or PipeWire running, or a sound card present?"
#define NO_SERVICE "no sound device can be opened, though a sound server is there; is it stopped or hung?"

struct device {
    struct output_config config;
    pthread_t thread;
    sem_t wakeup, listed;
    /* A block stays in the ring until the device has played it. Silence is queued ahead of the first. */
    struct block_ring ring;
    atomic_int silent_blocks, queue_blocks;
    atomic_bool playing, resting, closing, needs_reopening, list_wanted, review_wanted;
    _Atomic double waking_until_s;
    /* A call to OpenAL may never return, so it is for the other threads to notice that this time has passed.
     */
    _Atomic double hung_at_s;
    atomic_bool hang_told;

    pthread_mutex_t lock; /* never held across a call to OpenAL */
    struct output_status status;
    char wanted[DEVICE_NAME_SIZE];
    char *list;

    /* The device thread's. */
    struct playback playback;
    struct output_status next_status;
    float *silence;
    bool is_fallback;
    bool had_server; /* that answered, when OpenAL chose its backend */
    int question;    /* for the sound server, or -1 */
    double next_try_s, next_review_s, opened_s, progress_s;
};

static bool is_hung(const struct device *device)
{
    return monotonic_s() > device->hung_at_s;
}

static void describe_hang(const char *name, struct fault *fault)
{
    fault_set(fault, FAULT_TIMEOUT,
              "the sound device %s%.100s%sdoes not answer; is the sound server stopped or hung?",
              *name ? "\"" : "", name, *name ? "\" " : "");
}

static void mark_absent(struct output_status *status, const char *problem)
{
    status->state = OUTPUT_ABSENT;
    status->latency_s = 0;
    status->device[0] = '\0';
    snprintf(status->problem, sizeof status->problem, "%s", problem);
}

static void publish(struct device *device)
{
    device->next_status.queue_blocks = device->queue_blocks;
    pthread_mutex_lock(&device->lock);
    device->status = device->next_status;
    pthread_mutex_unlock(&device->lock);
    worker_call_back(device->config.changed, device->config.owner);
}

static void set_playing(struct device *device, bool playing)
{
    device->playing = playing;
    device->waking_until_s = 0;
    worker_call_back(device->config.wake, device->config.owner);
}

static void report_absence(struct device *device, const char *problem)
{
    struct output_status *status = &device->next_status;
    set_playing(device, false);
    if (status->state == OUTPUT_ABSENT)
        return;
    mark_absent(status, problem);
    publish(device);
}

static void shut(struct device *device)
{
    device->playing = false;
    playback_close(&device->playback);
    block_ring_release(&device->ring, block_ring_count(&device->ring));
    device->silent_blocks = 0;
    device->next_try_s = 0;
}

static void copy_wanted(struct device *device, char *name)
{
    pthread_mutex_lock(&device->lock);
    memcpy(name, device->wanted, DEVICE_NAME_SIZE);
    pthread_mutex_unlock(&device->lock);
}

static void set_name(struct device *device, const char *name)
{
    text_copy(device->next_status.device, DEVICE_NAME_SIZE, name, strlen(name));
}

/* Returns whether the list has the name. OpenAL opens only the devices that it has listed. */
static bool refresh_list(struct device *device, const char *name)
{
    char *list = playback_list();
    bool found = false;
    for (const char *entry = list; entry && *entry; entry += strlen(entry) + 1)
        found |= strcmp(entry, name) == 0;
    if (list && *list && device->playback.device && (!*name || device->is_fallback))
        set_name(device, list); /* the server moves the stream without telling */
    pthread_mutex_lock(&device->lock);
    free(device->list);
    device->list = list;
    pthread_mutex_unlock(&device->lock);
    return found;
}

static void describe_open_device(struct device *device, const char *wanted)
{
    struct output_status *status = &device->next_status;
    struct fault missing = {0};
    if (device->is_fallback)
        fault_set(&missing, FAULT_NOT_FOUND,
                  "there is no device \"%s\", so the default plays; see \"foleyctl devices\"", wanted);
    memcpy(status->problem, missing.message, sizeof status->problem);
    status->state = device->resting ? OUTPUT_SUSPENDED : OUTPUT_PLAYING;
    publish(device);
}

static void try_to_open(struct device *device)
{
    char wanted[DEVICE_NAME_SIZE];
    copy_wanted(device, wanted);
    bool opened =
        *wanted && refresh_list(device, wanted) && playback_open(&device->playback, &device->config, wanted);
    device->is_fallback = *wanted && !opened;
    if (!opened && !playback_open(&device->playback, &device->config, "")) {
        bool is_news = device->next_status.state != OUTPUT_ABSENT;
        report_absence(device, is_news && sound_server_is_listening() ? NO_SERVICE : NO_DEVICE);
        device->next_try_s = monotonic_s() + RETRY_S;
        return;
    }
    device->opened_s = monotonic_s();
    set_name(device, playback_name(&device->playback));
    device->next_status.headphones = playback_has_headphones(&device->playback);
    device->next_review_s = monotonic_s() + RETRY_S;
    describe_open_device(device, wanted);
}

static int blocks_given(const struct device *device)
{
    return device->playback.queued - device->silent_blocks;
}

static bool is_stalled(const struct device *device)
{
    double block_s = (double)device->config.block_frames / device->config.rate;
    return monotonic_s() - device->progress_s > STALLED_S + 2 * block_s;
}

static void reap(struct device *device)
{
    int played = playback_reap(&device->playback), silent = MIN(played, device->silent_blocks);
    if (!played)
        return;
    block_ring_release(&device->ring, played - silent);
    device->silent_blocks -= silent;
    /* After PipeWire has hung, it takes the old stream's sound and plays silence, so a stream that moves
     * again is replaced. One that was only slow to start is kept, as the next would be just as slow. */
    if (is_stalled(device) && device->progress_s - device->opened_s > FLOWING_S)
        device->needs_reopening = true;
    device->progress_s = monotonic_s();
    worker_call_back(device->config.wake, device->config.owner);
}

/* Keeps the device's queue full. Once that has run dry, it starts again one block deeper. */
static void feed(struct device *device)
{
    struct playback *playback = &device->playback;
    bool running = playback_is_running(playback);
    reap(device);
    if (!running && device->playing) {
        device->next_status.underruns++;
        if (device->queue_blocks < MAX_QUEUE_BLOCKS)
            device->queue_blocks++;
        publish(device);
    }
    for (; !running && device->silent_blocks + block_ring_count(&device->ring) < device->queue_blocks;
         device->silent_blocks++)
        playback_queue(playback, device->silence);
    while (blocks_given(device) < block_ring_count(&device->ring))
        playback_queue(playback, block_ring_peek(&device->ring, blocks_given(device))->samples);
    if (!running) {
        playback_start(playback);
        device->progress_s = monotonic_s();
    }
    if (is_stalled(device)) {
        struct fault hang;
        describe_hang(device->next_status.device, &hang);
        report_absence(device, hang.message);
    } else if (!device->playing && !device->resting) {
        char wanted[DEVICE_NAME_SIZE];
        copy_wanted(device, wanted);
        set_name(device, playback_name(playback));
        set_playing(device, true);
        describe_open_device(device, wanted);
    }
}

/* A paused PulseAudio stream still wakes the process for timing updates, so a resting device is closed. It is
 * opened for a moment when someone asks how it is, or when its sound server comes or goes. */
static void rest(struct device *device)
{
    struct output_status *status = &device->next_status;
    bool asked = atomic_exchange(&device->review_wanted, false) && monotonic_s() >= device->next_try_s;
    if (device->playback.device && device->queue_blocks > device->config.queue_blocks)
        device->queue_blocks--;
    if (!device->playback.device &&
        (asked || device->list_wanted ||
         (device->had_server && sound_server_is_listening() == (status->state == OUTPUT_ABSENT))))
        try_to_open(device);
    if (!device->playback.device)
        return;
    shut(device);
    device->next_try_s = monotonic_s() + RESTING_REVIEW_S;
    status->state = OUTPUT_SUSPENDED;
    publish(device);
}

static void watch_for_server(struct device *device)
{
    if (device->had_server)
        return;
    if (device->question < 0)
        device->question = sound_server_ask();
    if (!sound_server_has_answered(&device->question, device->playback.device ? 0 : RETRY_S))
        return;
    device->next_status.needs_fresh_process = true;
    publish(device);
}

static double measure_latency_s(const struct device *device)
{
    return playback_latency_s(&device->playback) +
           (double)(device->queue_blocks * device->config.block_frames) / device->config.rate;
}

static void review(struct device *device)
{
    struct output_status *status = &device->next_status;
    device->next_review_s = monotonic_s() + (device->playback.device ? REVIEW_S : RETRY_S);
    watch_for_server(device);
    if (device->playback.device && device->is_fallback) {
        char wanted[DEVICE_NAME_SIZE];
        copy_wanted(device, wanted);
        device->needs_reopening = device->needs_reopening || refresh_list(device, wanted);
    }
    if (!device->playing)
        return;
    double latency_s = measure_latency_s(device);
    if (fabs(latency_s - status->latency_s) > 0.01) {
        status->latency_s = latency_s;
        publish(device);
    }
}

static void step(struct device *device)
{
    if (device->playback.device && !playback_is_connected(&device->playback)) {
        report_absence(device, "the sound device has gone; waiting for it to come back");
        shut(device);
    }
    if (atomic_exchange(&device->needs_reopening, false))
        shut(device);
    if (device->resting)
        rest(device);
    else if (!device->playback.device && (monotonic_s() >= device->next_try_s || device->waking_until_s > 0))
        try_to_open(device);
    if (device->playback.device)
        feed(device);
    if (monotonic_s() >= device->next_review_s)
        review(device);
    if (atomic_exchange(&device->list_wanted, false)) {
        char wanted[DEVICE_NAME_SIZE];
        copy_wanted(device, wanted);
        refresh_list(device, wanted);
        publish(device);
        sem_post(&device->listed);
    }
}

/* Version 1.19 cannot say when it has played a buffer, so the thread looks twice a block. */
static double pause_s(const struct device *device)
{
    if (device->resting)
        return RESTING_REVIEW_S;
    return device->playback.device ? device->config.block_frames / 2.0 / device->config.rate : RETRY_S;
}

static void play_out(struct device *device)
{
    feed(device);
    double until_s = monotonic_s() + measure_latency_s(device) + 0.02;
    while (monotonic_s() < until_s)
        worker_wait(&device->wakeup, until_s);
}

/* The answer alone proves too little, since pipewire-pulse answers even while PipeWire itself is hung. */
static void choose_backend(struct device *device)
{
    double given_up_s = monotonic_s() + GREETING_S;
    playback_choose_backend();
    device->had_server = monotonic_s() < given_up_s && sound_server_has_answered(&device->question, RETRY_S);
}

static void *run(void *argument)
{
    struct device *device = argument;
    worker_make_realtime(WORKER_PLAYING);
    choose_backend(device);
    while (!device->closing) {
        device->hung_at_s = monotonic_s() + STALLED_S;
        step(device);
        device->hung_at_s = WORKER_NEVER;
        if (atomic_exchange(&device->hang_told, false))
            publish(device);
        worker_wait(&device->wakeup, monotonic_s() + pause_s(device));
    }
    if (device->playing)
        play_out(device);
    playback_close(&device->playback);
    return NULL;
}

static void destroy(struct device *device)
{
    block_ring_finish(&device->ring);
    sem_destroy(&device->wakeup);
    sem_destroy(&device->listed);
    if (device->question >= 0)
        close(device->question);
    free(device->silence);
    free(device->list);
    free(device);
}

struct device *device_open(const struct output_config *config, struct fault *fault)
{
    int samples = config->block_frames * config->channels;
    struct device *device = malloc(sizeof *device);
    if (!device) {
        fault_no_memory(fault);
        return NULL;
    }
    *device = (struct device){.config = *config,
                              .queue_blocks = config->queue_blocks,
                              .waking_until_s = monotonic_s() + WAKING_S,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .status.queue_blocks = config->queue_blocks,
                              .silence = calloc((size_t)samples, sizeof(float)),
                              .hung_at_s = monotonic_s() + STALLED_S,
                              .question = sound_server_ask()};
    snprintf(device->wanted, sizeof device->wanted, "%s", config->device);
    sem_init(&device->wakeup, 0, 0);
    sem_init(&device->listed, 0, 0);
    if (device->silence && block_ring_init(&device->ring, MAX_QUEUE_BLOCKS, samples) &&
        worker_start(&device->thread, "foley-device", run, device) == 0)
        return device;
    destroy(device);
    fault_no_memory(fault);
    return NULL;
}

void device_close(struct device *device)
{
    device->closing = true;
    sem_post(&device->wakeup);
    if (worker_join_or_abandon(device->thread, is_hung(device) ? 0 : monotonic_s() + CLOSING_S))
        destroy(device);
}

void device_status(struct device *device, struct output_status *status)
{
    pthread_mutex_lock(&device->lock);
    *status = device->status;
    pthread_mutex_unlock(&device->lock);
    if (status->state == OUTPUT_ABSENT || !is_hung(device))
        return;
    struct fault hang;
    describe_hang(status->device, &hang);
    mark_absent(status, hang.message);
}

void device_review(struct device *device)
{
    device->review_wanted = device->resting;
    sem_post(&device->wakeup);
}

void device_select(struct device *device, const char *name)
{
    pthread_mutex_lock(&device->lock);
    bool same = strcmp(device->wanted, name) == 0;
    snprintf(device->wanted, sizeof device->wanted, "%s", name);
    pthread_mutex_unlock(&device->lock);
    if (!same) {
        device->needs_reopening = true;
        device->review_wanted = true;
    }
    sem_post(&device->wakeup);
}

char *device_list(struct device *device)
{
    worker_wait(&device->listed, 0);
    device->list_wanted = true;
    sem_post(&device->wakeup);
    worker_wait(&device->listed, monotonic_s() + LISTING_S);
    pthread_mutex_lock(&device->lock);
    char *list = device->list;
    device->list = NULL;
    pthread_mutex_unlock(&device->lock);
    return list ? list : calloc(2, 1);
}

enum output_demand device_demand(struct device *device)
{
    if (is_hung(device)) {
        if (!atomic_exchange(&device->hang_told, true))
            device->config.changed(device->config.owner);
        return OUTPUT_UNPACED;
    }
    if (!device->playing)
        return monotonic_s() < device->waking_until_s ? OUTPUT_WAKING : OUTPUT_UNPACED;
    return block_ring_count(&device->ring) + device->silent_blocks < device->queue_blocks ? OUTPUT_HUNGRY
                                                                                          : OUTPUT_FULL;
}

void device_write(struct device *device, const float *samples)
{
    struct ring_block *block = device->playing && !is_hung(device) ? block_ring_next(&device->ring) : NULL;
    if (!block)
        return;
    memcpy(block->samples, samples,
           (size_t)(device->config.block_frames * device->config.channels) * sizeof(float));
    block_ring_commit(&device->ring);
    sem_post(&device->wakeup);
}

void device_rest(struct device *device, bool resting)
{
    device->waking_until_s = resting ? 0 : monotonic_s() + WAKING_S;
    device->resting = resting;
    device->playing = false;
    sem_post(&device->wakeup);
}
