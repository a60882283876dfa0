#include "daemon/output/backend/pull.h"

#include "daemon/base/worker.h"
#include "daemon/output/backend/block_ring.h"
#include "daemon/output/backend/queue_depth.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A callback that is this late shows that the device has stopped. This is below the time after which the
 * engine skips, so the mix goes on in place. */
#define STOPPED_S 0.06
/* Callbacks may come in bursts, so the next is due when all that was taken has been played. Counting a little
 * less than that keeps a device whose clock runs fast from moving the time ever further away. */
#define DUE_PART 0.99
/* Blocks that take this part of the time for which a callback may wait came close to an underrun. The next
 * ones are rendered a callback ahead, until none has been so slow for CAUTION_S. Neither change can be heard.
 */
#define SLOW_PART 0.7
#define CAUTION_S 1.0
/* This many callbacks' blocks are rendered ahead before a block that is known to be slow. */
enum { BRACED_CALLBACKS = 3 };

struct pull {
    const struct output_config *config;
    struct block_ring ring;
    sem_t written;
    atomic_int wanted_blocks; /* The audio thread renders until the ring holds this many. */
    atomic_int ahead_blocks;
    _Atomic double due_s;
    _Atomic double slow_after_s; /* The blocks that are wanted are slow after this time. 0 if none are. */
    _Atomic double cautious_until_s;
    _Atomic double braced_until_s;
    atomic_bool has_ended;
    _Atomic uint64_t underruns;
    /* A frame is heard as long after the origin as all the frames that were written before it last. */
    _Atomic double origin_s, aimed_origin_s;
    _Atomic int64_t written_blocks;

    /* Only the callback uses the rest. */
    struct queue_depth depth;
    int64_t released_blocks;
    int used_frames; /* This many frames of the ring's oldest block have been read. */
    bool is_starved; /* The last callback did not get all its frames. */
    bool has_played; /* A callback has got all its frames since the device started. */
};

struct pull *pull_open(const struct output_config *config, int least_ahead_blocks)
{
    struct pull *pull = calloc(1, sizeof *pull);
    if (!pull ||
        !block_ring_init(&pull->ring, 2 * MAX_QUEUE_BLOCKS, config->block_frames * config->channels)) {
        free(pull);
        return NULL;
    }
    pull->config = config;
    pull->origin_s = pull->aimed_origin_s = NAN;
    pull->ahead_blocks = least_ahead_blocks;
    queue_depth_init(&pull->depth, least_ahead_blocks);
    sem_init(&pull->written, 0, 0);
    return pull;
}

void pull_close(struct pull *pull)
{
    if (!pull)
        return;
    block_ring_finish(&pull->ring);
    sem_destroy(&pull->written);
    free(pull);
}

static int blocks_for(const struct pull *pull, int frames)
{
    return howmany(frames, pull->config->block_frames);
}

static double seconds_of(const struct pull *pull, int64_t blocks, int frames)
{
    return (double)(blocks * pull->config->block_frames + frames) / pull->config->rate;
}

static void release(struct pull *pull, int blocks)
{
    block_ring_release(&pull->ring, blocks);
    pull->released_blocks += blocks;
}

/* Drops what was rendered before the callbacks stopped, because the mix has moved on since. */
static void start_afresh(struct pull *pull)
{
    if (pull->has_played && pull->due_s == 0)
        queue_depth_rest(&pull->depth);
    pull->wanted_blocks = 0;
    release(pull, block_ring_count(&pull->ring));
    pull->used_frames = 0;
    pull->slow_after_s = 0;
    pull->is_starved = pull->has_played = false;
}

/* Asks the audio thread for the next `frames`, and for the blocks that are to be ready after them. */
static void ask_for(struct pull *pull, int frames)
{
    int wanted = blocks_for(pull, pull->used_frames + frames) + pull->ahead_blocks;
    pull->wanted_blocks = MIN(wanted, (int)pull->ring.capacity);
    if (block_ring_count(&pull->ring) < pull->wanted_blocks)
        worker_call_back(pull->config->wake, pull->config->owner);
}

/* Copies up to `frames` from the ring, and returns how many there were. */
static int take(struct pull *pull, float *samples, int frames)
{
    int channels = pull->config->channels, block_frames = pull->config->block_frames, taken = 0;
    while (taken < frames && block_ring_count(&pull->ring)) {
        int count = MIN(frames - taken, block_frames - pull->used_frames);
        memcpy(samples + taken * channels,
               block_ring_peek(&pull->ring, 0)->samples + pull->used_frames * channels,
               (size_t)(count * channels) * sizeof(float));
        taken += count;
        pull->used_frames = (pull->used_frames + count) % block_frames;
        if (!pull->used_frames) {
            /* In the other order, the audio thread could see room for one block too many. */
            pull->wanted_blocks--;
            release(pull, 1);
        }
    }
    return taken;
}

/* A run of callbacks that all come short is one underrun. */
static void note_outcome(struct pull *pull, bool is_whole, double cycle_s)
{
    if (is_whole) {
        queue_depth_played(&pull->depth, cycle_s);
    } else if (pull->has_played && !pull->is_starved && pull->due_s > 0 && !pull->has_ended) {
        queue_depth_underrun(&pull->depth);
        pull->ahead_blocks = MAX(pull->ahead_blocks, pull->depth.blocks);
        pull->underruns++;
        worker_call_back(pull->config->changed, pull->config->owner);
    }
    pull->is_starved = !is_whole;
    pull->has_played |= is_whole;
}

/* While the mixer is still opening, cannot keep up or has ended, waiting for it would only hold up the
 * device's other users. */
static bool is_worth_waiting(const struct pull *pull)
{
    return pull->written_blocks && !pull->is_starved && !pull->has_ended;
}

/* Returns whether all the frames came in time. Silence replaces those that did not. */
static bool fill(struct pull *pull, float *samples, int frames, double deadline_s)
{
    int channels = pull->config->channels, done = 0;
    for (;;) {
        ask_for(pull, frames - done);
        done += take(pull, samples + done * channels, frames - done);
        if (done == frames || !is_worth_waiting(pull) || monotonic_s() >= fmin(deadline_s, pull->due_s))
            break;
        worker_wait(&pull->written, deadline_s);
    }
    memset(samples + done * channels, 0, (size_t)((frames - done) * channels) * sizeof(float));
    return done == frames;
}

/* `heard_s` is when the next frame of the ring would be heard. */
static double origin_for(const struct pull *pull, double heard_s)
{
    return heard_s - seconds_of(pull, pull->released_blocks, pull->used_frames);
}

/* Returns by how many frames the ring would miss its aim, as far as one callback can make up for that. */
static int frames_late(const struct pull *pull, double heard_s, int most)
{
    double late = (origin_for(pull, heard_s) - pull->aimed_origin_s) * pull->config->rate;
    return isnan(late) ? 0 : (int)lround(fmax(fmin(late, most), -most));
}

void pull_read(struct pull *pull, float *samples, int frames, double deadline_s, double heard_s)
{
    int channels = pull->config->channels;
    double now_s = monotonic_s(), cycle_s = (double)frames / pull->config->rate;
    if (now_s > pull->due_s)
        start_afresh(pull);
    pull->due_s = fmax(pull->due_s, now_s + STOPPED_S) + DUE_PART * cycle_s;
    int ahead_callbacks = now_s < pull->braced_until_s ? BRACED_CALLBACKS : now_s < pull->cautious_until_s;
    pull->ahead_blocks =
        MIN(MAX(pull->depth.blocks, ahead_callbacks * blocks_for(pull, frames)), MAX_QUEUE_BLOCKS);
    if (block_ring_count(&pull->ring) >= pull->wanted_blocks)
        pull->slow_after_s = pull->has_played ? now_s + SLOW_PART * fmax(deadline_s - now_s, 0) : 0;
    int late = frames_late(pull, heard_s, frames), padding = MAX(-late, 0);
    /* A starved callback does not wait, so one that also left frames out would never recover. */
    if (late > 0 && !pull->is_starved)
        fill(pull, samples, late, deadline_s);
    memset(samples, 0, (size_t)(padding * channels) * sizeof(float));
    note_outcome(pull, fill(pull, samples + padding * channels, frames - padding, deadline_s), cycle_s);
    pull->origin_s = origin_for(pull, heard_s + cycle_s);
}

enum output_demand pull_demand(struct pull *pull)
{
    if (monotonic_s() > pull->due_s)
        return OUTPUT_UNPACED;
    int count = block_ring_count(&pull->ring);
    return count < pull->wanted_blocks ? OUTPUT_WANTS_BLOCK : OUTPUT_WILL_ASK;
}

void pull_write(struct pull *pull, const float *block)
{
    double now_s = monotonic_s(), slow_after_s = pull->slow_after_s;
    struct ring_block *next = block_ring_next(&pull->ring);
    if (!next || now_s > pull->due_s)
        return;
    memcpy(next->samples, block,
           (size_t)(pull->config->block_frames * pull->config->channels) * sizeof(float));
    block_ring_commit(&pull->ring);
    pull->written_blocks++;
    sem_post(&pull->written);
    if (slow_after_s > 0 && now_s > slow_after_s)
        pull->cautious_until_s = now_s + CAUTION_S;
}

double pull_next_heard_s(const struct pull *pull)
{
    return monotonic_s() > pull->due_s ? (double)NAN
                                       : pull->origin_s + seconds_of(pull, pull->written_blocks, 0);
}

void pull_aim(struct pull *pull, double heard_s)
{
    pull->aimed_origin_s = heard_s - seconds_of(pull, pull->written_blocks, 0);
}

void pull_brace(struct pull *pull, double until_s)
{
    pull->braced_until_s = until_s;
}

void pull_end(struct pull *pull)
{
    pull->has_ended = true;
    sem_post(&pull->written);
}

void pull_stop(struct pull *pull)
{
    pull->due_s = 0;
    sem_post(&pull->written);
}

double pull_due_s(const struct pull *pull)
{
    return pull->due_s;
}

void pull_add_status(const struct pull *pull, struct output_status *status)
{
    status->queue_blocks = pull->ahead_blocks;
    status->underruns += pull->underruns;
    if (status->latency_s > 0)
        status->latency_s += (double)(status->queue_blocks * pull->config->block_frames) / pull->config->rate;
}
