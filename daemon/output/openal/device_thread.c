#include "daemon/output/openal/device_thread.h"

#include "daemon/base/realtime.h"
#include "daemon/base/worker.h"
#include "daemon/output/backend/sound_server.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define RETRY_S 0.25
#define CHECK_S 0.5
#define SUSPENDED_CHECK_S 4.0
/* A device that played for this long after it was opened was not merely slow to start. */
#define HAS_PLAYED_S 0.1
/* A restart that has not come after this long has probably been refused. */
#define RESTART_S 2.0
/* libpulse gives up on a server after 30 s, so a connection that took this long has probably failed. */
#define CONNECTING_S 25.0
/* The device is timed at this interval, for as long as that is asked for. */
#define TIMING_S 0.004
/* Before the device is closed, it is given this long beyond its latency to play the last blocks. */
#define DRAINING_S 0.02
#define NO_DEVICE "no sound device can be opened; is PulseAudio or PipeWire running, or a sound card present?"
#define NO_SERVICE "no sound device can be opened, though a sound server is there; is it stopped or hung?"

static void publish(struct device *device)
{
    device_status_publish(device->published, &device->status);
}

static double block_s(const struct device *device)
{
    return (double)device->config.block_frames / device->config.rate;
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
    pull_stop(device->pull);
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
    if (list && *list && device->playback && !device->has_sink_news && (!*chosen || device->is_fallback))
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

/* Asks for a new process if a sound server has appeared since OpenAL chose its back end. */
static void watch_for_server(struct device *device)
{
    if (device->had_server && !device->lost_server)
        return;
    if (device->ping < 0)
        device->ping = sound_server_ping();
    if (!sound_server_has_answered(&device->ping, device->playback ? 0 : RETRY_S))
        return;
    if (!device->status.needs_fresh_process)
        device->restart_due_s = monotonic_s() + RESTART_S;
    device->status.needs_fresh_process = true;
    publish(device);
}

/* Sound that came back just before the restart would be cut off again at once. */
static bool awaits_restart(struct device *device)
{
    if (!device->lost_server)
        return false;
    watch_for_server(device);
    return monotonic_s() < device->restart_due_s;
}

static void start_playing(struct device *device)
{
    device->origin_s = NAN;
    device->status.awaits_device = false;
    device->feed_kind->start(device->feed, device->playback);
    device->opened_s = device->progress_s = monotonic_s();
    device->next_check_s = device->opened_s + RETRY_S;
    device->holds_s = 0;
    device->status.period_frames = playback_period_frames(device->playback);
    device->has_sink_news = false;
    device->says_headphones = playback_has_headphones(device->playback);
    /* The watch knows more kinds of headphones than OpenAL does, so its last word stands until its next. */
    device->status.headphones = device->says_headphones || (device->watch && device->status.headphones);
    set_name(device, playback_name(device->playback));
    publish_open_device(device);
}

/* OpenAL does not say why a device will not open. But if the old daemon plays on it, it is only busy. */
static void await_device(struct device *device)
{
    device_phase_apply(&device->phase, DEVICE_ON_FAILURE);
    wake_audio_thread(device);
    device->status.awaits_device = true;
    publish(device);
}

/* Call this before OpenAL talks to the server, because only the watch can tell if the server dies meanwhile.
 */
static void start_watch(struct device *device)
{
    device->watch = pulse_watch_open(&device->wakeup, device->published);
}

static void try_to_open(struct device *device)
{
    bool is_taken = device->old_daemon_has_device, has_waited = device->status.awaits_device;
    if (awaits_restart(device) || (is_taken && has_waited))
        return;
    if (device->had_server && !device->watch)
        start_watch(device);
    char chosen[DEVICE_NAME_SIZE];
    device_names_get_chosen(device->names, chosen);
    /* A listing would lengthen the gap after a wait, and one was made before it. */
    bool is_listed = *chosen && (has_waited || refresh_list(device));
    if (is_listed)
        device->playback = playback_open(&device->config, chosen, !device->had_server);
    device->is_fallback = *chosen && !device->playback;
    if (!device->playback && !(is_listed && is_taken))
        device->playback = playback_open(&device->config, "", !device->had_server);
    if (!device->playback && is_taken) {
        await_device(device);
    } else if (!device->playback) {
        device->status.awaits_device = false;
        bool is_new = device->status.state != OUTPUT_ABSENT;
        report_absence(device, is_new && sound_server_is_listening() ? NO_SERVICE : NO_DEVICE);
        device->next_try_s = monotonic_s() + RETRY_S;
    } else {
        start_playing(device);
    }
}

static bool is_stalled(const struct device *device)
{
    return monotonic_s() - device->progress_s > DEVICE_TIMEOUT_S + 2 * block_s(device);
}

static void note_progress(struct device *device)
{
    /* After PipeWire has hung, it accepts the old stream's sound but plays silence. So a stream that moves
     * again after a stall is replaced. One that was only slow to start is kept, because the next would be
     * just as slow. */
    if (is_stalled(device) && device->progress_s - device->opened_s > HAS_PLAYED_S)
        device->reopen_requested = true;
    device->progress_s = monotonic_s();
    if (!device_phase_apply(&device->phase, DEVICE_ON_RUNNING))
        return;
    wake_audio_thread(device);
    if (!*device->status.device)
        set_name(device, playback_name(device->playback));
    publish_open_device(device);
}

/* OpenAL reports no underruns of the device. But one that has taken nothing for longer than all that it holds
 * must have played a gap. */
static bool had_gap(const struct device *device, const struct feed_report *report)
{
    return device->phase == DEVICE_PLAYING && device->holds_s > 0 &&
           report->longest_pause_s > device->holds_s + block_s(device);
}

static void measure_origin(struct device *device)
{
    bool is_timed = monotonic_s() < device->timed_until_s && device->phase == DEVICE_PLAYING;
    device->origin_s =
        is_timed ? source_timer_origin_s(&device->timer, device->playback, device->watch) : (double)NAN;
    if (is_timed)
        device->next_feed_s = fmin(device->next_feed_s, monotonic_s() + TIMING_S);
}

/* Keeps the open device supplied, and notices an underrun or a stall. */
static void feed(struct device *device)
{
    struct feed_report report = device->feed_kind->serve(device->feed, device->playback);
    device->next_feed_s = report.next_s;
    measure_origin(device);
    bool gap = had_gap(device, &report);
    if (gap || report.ran_dry || report.queue_blocks != device->status.queue_blocks) {
        device->status.xruns += gap;
        device->status.underruns += gap || report.ran_dry;
        device->status.queue_blocks = report.queue_blocks;
        publish(device);
    }
    if (report.progressed) {
        note_progress(device);
    } else if (is_stalled(device)) {
        struct fault hang;
        device_status_describe_hang(&hang, device->status.device);
        report_absence(device, hang.message);
    }
}

/* A suspended device is closed, because even a paused PulseAudio stream wakes the process for timing updates.
 * To keep the status true, it is opened for a moment when someone asks about it, or when its sound server
 * comes or goes. */
static void stay_suspended(struct device *device)
{
    bool asked = atomic_exchange(&device->probe_requested, false) && monotonic_s() >= device->next_try_s;
    if (device->playback && device->feed_kind->rest)
        device->feed_kind->rest(device->feed);
    if (!device->playback &&
        (asked || device_names_is_list_requested(device->names) ||
         (device->had_server && sound_server_is_listening() == (device->status.state == OUTPUT_ABSENT))))
        try_to_open(device);
    if (!device->playback)
        return;
    close_playback(device);
    device->next_try_s = monotonic_s() + SUSPENDED_CHECK_S;
    device->status.state = OUTPUT_SUSPENDED;
    publish(device);
}

static void follow_sink(struct device *device, const struct pulse_news *news)
{
    /* If the server sees no headphones at opening, OpenAL has it from the user's settings, and that stands.
     */
    if (!device->has_sink_news && news->headphones)
        device->says_headphones = false;
    device->has_sink_news = true;
    bool headphones = news->headphones || device->says_headphones;
    if (device->status.state == OUTPUT_ABSENT ||
        (device->status.is_on_server && news->volume == device->status.stream_volume &&
         headphones == device->status.headphones && strcmp(news->sink, device->status.device) == 0))
        return;
    device->status.is_on_server = true;
    device->status.stream_volume = news->volume;
    device->status.headphones = headphones;
    set_name(device, news->sink);
    publish(device);
}

static void lose_playback(struct device *device)
{
    report_absence(device, "the sound device has gone; waiting for it to come back");
    close_playback(device);
}

static void take_news(struct device *device)
{
    struct pulse_news news;
    if (!device->watch || !pulse_watch_take_news(device->watch, &news))
        return;
    if (*news.sink && device->playback)
        follow_sink(device, &news);
    device->owes_stamp |= news.sinks_changed || news.server_has_gone;
    if (news.sinks_changed) {
        /* The server moves the stream, and OpenAL updates its own list, a moment after the change. */
        device->sinks_changed = true;
        device->next_check_s = monotonic_s() + RETRY_S;
    }
    if (news.has_ended) {
        pulse_watch_close(device->watch);
        device->watch = NULL;
        device->lost_server |= news.server_has_gone && playback_is_tied_to_server();
    }
    /* If the server dies during an underrun, ALSA's plugin for it may swallow sound for ever, and OpenAL then
     * stays connected. */
    if (news.server_has_gone && device->playback && device->has_sink_news)
        lose_playback(device);
}

/* When the chosen device is unplugged, the server moves the stream to the default one without telling OpenAL,
 * and leaves it there. A listing holds up the mixer, so with a watch it is made only after a change. */
static void look_for_chosen(struct device *device)
{
    char chosen[DEVICE_NAME_SIZE];
    device_names_get_chosen(device->names, chosen);
    bool may_have_changed = device->watch ? device->sinks_changed : device->is_fallback;
    device->sinks_changed = false;
    if (!*chosen || !may_have_changed || device->reopen_requested)
        return;
    if (!refresh_list(device)) {
        device->is_fallback = true;
        if (device->phase == DEVICE_PLAYING && !*device->status.problem)
            publish_open_device(device);
    } else if (device->is_fallback || strcmp(device->status.device, chosen) != 0) {
        device->reopen_requested = true;
    }
}

static void measure_latency(struct device *device)
{
    double device_s = playback_latency_s(device->playback);
    device->holds_s = MAX(device->holds_s, MAX(device_s, PLAYBACK_PERIODS * block_s(device)));
    /* The queue's first block is the one that OpenAL is playing. */
    double latency_s = device_s + MAX(device->status.queue_blocks - 1, 0) * block_s(device);
    if (device->status.latency_s > 0 && fabs(latency_s - device->status.latency_s) < 0.01)
        return;
    device->status.latency_s = MAX(latency_s, block_s(device));
    publish(device);
}

/* Looks for the changes that nothing announces: a new sound server, the return of the chosen device, and the
 * latency. */
static void check_periodically(struct device *device)
{
    device->next_check_s = monotonic_s() + (device->playback ? CHECK_S : RETRY_S);
    if (device->owes_stamp) {
        device->owes_stamp = false;
        device->status.list_stamp++;
        publish(device);
    }
    watch_for_server(device);
    if (device->playback)
        look_for_chosen(device);
    if (device->phase == DEVICE_PLAYING)
        measure_latency(device);
}

static void step(struct device *device)
{
    take_news(device);
    if (device->playback && !playback_is_connected(device->playback))
        lose_playback(device);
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

static double next_step_s(const struct device *device)
{
    if (device->phase == DEVICE_SUSPENDED)
        return device->owes_stamp ? device->next_check_s : monotonic_s() + SUSPENDED_CHECK_S;
    return device->playback ? device->next_feed_s : monotonic_s() + RETRY_S;
}

/* Lets the last blocks reach the speaker before the device is closed. */
static void drain(struct device *device)
{
    struct output_status status = device->status;
    status.latency_s = playback_latency_s(device->playback) + (status.queue_blocks + 1) * block_s(device);
    pull_add_status(device->pull, &status);
    for (double until_s = fmin(monotonic_s() + status.latency_s + DRAINING_S, device->release_s);
         monotonic_s() < until_s;)
        worker_wait(&device->wakeup,
                    fmin(device->feed_kind->serve(device->feed, device->playback).next_s, until_s));
}

/* An answer to the ping is not enough, because pipewire-pulse answers even while PipeWire itself is hung. So
 * OpenAL must also have connected in good time. */
static void choose_backend(struct device *device)
{
    double give_up_s = monotonic_s() + CONNECTING_S;
    if (device->ping >= 0)
        start_watch(device);
    playback_choose_backend();
    device->had_server = monotonic_s() < give_up_s && sound_server_has_answered(&device->ping, RETRY_S);
    if (!device->had_server) {
        pulse_watch_close(device->watch);
        device->watch = NULL;
    }
}

void *device_thread_run(void *argument)
{
    struct device *device = argument;
    realtime_ask(REALTIME_PLAYING);
    choose_backend(device);
    while (!device->close_requested && device->release_s == WORKER_NEVER) {
        device_status_set_deadline(device->published);
        step(device);
        if (device_status_clear_deadline(device->published))
            publish(device);
        worker_wait(&device->wakeup, next_step_s(device));
    }
    if (device->phase == DEVICE_PLAYING)
        drain(device);
    playback_close(device->playback);
    device->status.has_released_device = true;
    if (!device->close_requested)
        publish(device);
    pulse_watch_close(device->watch);
    return NULL;
}
