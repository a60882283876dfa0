/* The thread that opens, feeds and watches OpenAL's device, and the state that it shares with the back end's
 * functions in device.c. Only those two files include this. */
#pragma once

#include "daemon/output/backend/device_names.h"
#include "daemon/output/backend/device_status.h"
#include "daemon/output/openal/feed.h"
#include "daemon/output/openal/source_timer.h"

#include <pthread.h>

struct device {
    struct output_config config;
    struct pull *pull;
    struct device_status *published;
    struct device_names *names;
    pthread_t thread;
    sem_t wakeup;
    _Atomic enum device_phase phase;
    _Atomic double starting_until_s;
    atomic_bool close_requested, reopen_requested, probe_requested;
    _Atomic double origin_s, timed_until_s; /* `origin_s` is measured only until that time. */
    _Atomic double release_s;               /* The device is to be closed for good at this time. */
    atomic_bool old_daemon_has_device;

    /* Only the device thread uses the rest. */
    struct playback *playback; /* This is NULL while no device is open. */
    const struct feed_kind *feed_kind;
    void *feed;
    struct pulse_watch *watch; /* This is NULL while no sound server is watched. */
    struct source_timer timer;
    struct output_status status;
    bool is_fallback;   /* The chosen device is missing, so the default one plays. */
    bool sinks_changed; /* The watch has seen a device come or go since the last look at the list. */
    bool owes_stamp;    /* It has seen that since `list_stamp` last changed. */
    bool had_server;    /* A sound server answered when OpenAL chose its back end. */
    bool lost_server;   /* That server has gone, and this OpenAL will never list another's devices. */
    bool
        says_headphones; /* OpenAL said so at opening, and the watch has not seen the reason at the server. */
    bool has_sink_news;  /* The watch has told of the open device. */
    int ping;            /* This is a ping that the sound server has yet to answer, or -1. */
    double holds_s;      /* The open device has been seen to hold this much sound. It is 0 until measured. */
    double restart_due_s; /* A new process that has been asked for should have started by this time. */
    double next_try_s, next_check_s, next_feed_s, opened_s, progress_s;
};

/* The argument is a `struct device`. It returns once the device is to be closed or released. */
void *device_thread_run(void *argument);
