#include "daemon/base/realtime.h"
#include "daemon/output/backend/queue_depth.h"
#include "daemon/output/openal/feed.h"
#include "daemon/output/openal/queue_schedule.h"
#include "protocol/base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* While no block is due, the device thread has only to notice a device that has gone or stalled. */
#define SERVE_S 0.1
/* The queue may run dry before this, and it grows if it does. This only keeps the device thread moving. */
#define BLOCK_TIMEOUT_S 0.05

/* A source stops when it finishes its last block, so OpenAL needs each block as soon as it finishes the one
 * before. The queue starts with this few frames. Each of OpenAL's periods then ends just short of a block's
 * end, and so no block is needed before the period that plays it. A resampler reads up to 2 frames ahead. */
enum { LEAD_IN_FRAMES = 4 };

struct queue_feed {
    struct feed_ports ports;
    struct feed_pace pace;
    struct queue_depth depth;
    struct queue_schedule schedule;
    double started_s;  /* The source was last started at this time. */
    double finished_s; /* OpenAL last finished a block at this time. It is 0 before the first. */
    float block[];
};

static size_t block_bytes(const struct output_config *config)
{
    return (size_t)(config->block_frames * config->channels) * sizeof(float);
}

static void *create(const struct feed_ports *ports)
{
    struct queue_feed *feed = calloc(1, sizeof *feed + block_bytes(ports->config));
    if (feed) {
        feed->ports = *ports;
        queue_depth_init(&feed->depth, ports->config->queue_blocks);
    }
    return feed;
}

static void queue_block(struct queue_feed *feed, struct playback *playback, int frames)
{
    playback_queue(playback, feed->block, frames);
    feed->schedule.queued++;
}

static void start_with_silence(struct queue_feed *feed, struct playback *playback)
{
    const struct output_config *config = feed->ports.config;
    queue_schedule_init(&feed->schedule, (double)config->block_frames / config->rate);
    memset(feed->block, 0, block_bytes(config));
    queue_block(feed, playback, LEAD_IN_FRAMES);
    for (int i = 0; i < feed->depth.blocks; i++)
        queue_block(feed, playback, config->block_frames);
    playback_start(playback);
    feed->pace.frames = LEAD_IN_FRAMES + feed->depth.blocks * config->block_frames;
    *feed->ports.origin_s = NAN;
    feed->started_s = monotonic_s();
}

static void start(void *self, struct playback *playback)
{
    struct queue_feed *feed = self;
    feed->finished_s = 0;
    playback_announce_finished(playback, feed->ports.wakeup);
    start_with_silence(feed, playback);
}

static void note_finished(struct queue_feed *feed, int count, struct feed_report *report)
{
    double now_s = monotonic_s();
    if (feed->finished_s > 0) {
        report->longest_pause_s = now_s - feed->finished_s;
    } else {
        /* By now OpenAL's mixer and the thread of PulseAudio's library both run, and have their names. */
        realtime_ask_for_named("alsoft-mixer", REALTIME_PLAYING);
        realtime_ask_for_named("threaded-ml", REALTIME_PLAYING);
    }
    report->progressed = true;
    feed->finished_s = now_s;
    queue_schedule_note_finished(&feed->schedule, count, now_s);
    queue_depth_played(&feed->depth, count * feed->schedule.block_s);
}

/* A device that keeps no time, such as ALSA's null device, empties the queue at once. So that the device
 * thread does not spin, the source is started at most once in a block's time. */
static void restart(struct queue_feed *feed, struct playback *playback, struct feed_report *report)
{
    report->next_s = feed->started_s + feed->schedule.block_s;
    if (monotonic_s() < report->next_s)
        return;
    report->ran_dry = *feed->ports.phase == DEVICE_PLAYING;
    if (report->ran_dry)
        queue_depth_underrun(&feed->depth);
    start_with_silence(feed, playback);
    queue_schedule_note_finished(&feed->schedule, 0, feed->started_s);
}

static double next_block_s(const struct queue_feed *feed)
{
    const struct queue_schedule *schedule = &feed->schedule;
    bool has_room = schedule->queued - schedule->finished < PLAYBACK_BUFFERS;
    return MIN(has_room ? queue_schedule_next_s(schedule, feed->depth.blocks) : HUGE_VAL,
               monotonic_s() + SERVE_S);
}

static void supply(struct queue_feed *feed, struct playback *playback, struct feed_report *report)
{
    double now_s = monotonic_s();
    if (now_s >= next_block_s(feed)) {
        int frames = feed->ports.config->block_frames;
        feed_read(&feed->ports, &feed->pace, feed->block, frames, now_s + BLOCK_TIMEOUT_S);
        queue_block(feed, playback, frames);
    }
    report->next_s = next_block_s(feed);
}

static struct feed_report serve(void *self, struct playback *playback)
{
    struct queue_feed *feed = self;
    struct feed_report report = {0};
    bool is_running = playback_is_running(playback);
    int finished = playback_unqueue(playback);
    /* A source that has stopped calls all its blocks finished, even those that came too late. If it stopped
     * between the two questions, the count would mislead the schedule, but that is about to start afresh. */
    if (finished)
        note_finished(feed, finished, &report);
    if (is_running)
        supply(feed, playback, &report);
    else
        restart(feed, playback, &report);
    report.queue_blocks = feed->depth.blocks;
    return report;
}

static void rest(void *self)
{
    queue_depth_rest(&((struct queue_feed *)self)->depth);
}

const struct feed_kind queue_feed = {.create = create, .start = start, .serve = serve, .rest = rest};
