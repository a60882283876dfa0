#include "daemon/base/realtime.h"
#include "daemon/output/openal/feed.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <sys/param.h>

/* The device thread has only to notice a device that has gone or stalled. */
#define SERVE_S 0.1

struct callback_feed {
    struct feed_ports ports;
    atomic_bool progressed;
    _Atomic double longest_pause_s;

    /* Only the callback uses the rest. */
    double returned_s; /* The last callback returned at this time. It is 0 before the first. */
    struct feed_pace pace;
};

static void *create(const struct feed_ports *ports)
{
    struct callback_feed *feed = malloc(sizeof *feed);
    if (feed)
        *feed = (struct callback_feed){.ports = *ports};
    return feed;
}

static int on_callback(void *self, void *samples, int bytes)
{
    struct callback_feed *feed = self;
    const struct output_config *config = feed->ports.config;
    int frames = bytes / (config->channels * (int)sizeof(float));
    double now_s = monotonic_s();
    if (feed->returned_s == 0)
        realtime_ask(REALTIME_PLAYING);
    else if (now_s - feed->returned_s > feed->longest_pause_s)
        feed->longest_pause_s = now_s - feed->returned_s;
    feed->progressed = true;
    if (*feed->ports.phase != DEVICE_PLAYING)
        sem_post(feed->ports.wakeup);
    /* The device asks when it has room for one period, so it can wait for as long as its others last. */
    int spare_frames = MAX((PLAYBACK_PERIODS - 1) * config->block_frames, frames);
    feed_read(&feed->ports, &feed->pace, samples, frames, now_s + (double)spare_frames / config->rate);
    feed->returned_s = monotonic_s();
    return bytes;
}

static void start(void *self, struct playback *playback)
{
    struct callback_feed *feed = self;
    *feed = (struct callback_feed){.ports = feed->ports};
    playback_start_callback(playback, on_callback, feed);
}

static struct feed_report serve(void *self, struct playback *playback)
{
    struct callback_feed *feed = self;
    (void)playback;
    return (struct feed_report){.progressed = atomic_exchange(&feed->progressed, false),
                                .longest_pause_s = atomic_exchange(&feed->longest_pause_s, 0),
                                .next_s = monotonic_s() + SERVE_S};
}

const struct feed_kind callback_feed = {.create = create, .start = start, .serve = serve};
