#include "daemon/mixer/master.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A step is at most this many look-aheads long, so that a long block is not lowered long before its peak. */
enum { STEP_LOOKAHEADS = 4 };
/* How far the loudest must give way is estimated, and the estimate is corrected up to this many times. */
enum { GIVE_WAY_ROUNDS = 3 };

struct master {
    const struct mixer_config *config;
    struct list *submixes;
    int lookahead_frames;
    int held_frames, seen_frames;
    float volume, slew;
    int muted_frames; /* The newest frames were muted. This counts them, up to the look-ahead. */
    struct limiter limiter;
    float meter;
    uint64_t limited_blocks;
    float sum[]; /* This is laid out as a submix's samples are. */
};

struct master *master_open(const struct mixer_config *config, struct list *submixes)
{
    int lookahead_frames = mixer_lookahead_frames(config->rate);
    size_t samples = (size_t)(lookahead_frames + config->block_frames) * (size_t)config->channels;
    struct master *master = calloc(1, sizeof *master + samples * sizeof(float));
    int held_frames = config->whole_blocks ? lookahead_frames : 0;
    if (master)
        *master = (struct master){.config = config,
                                  .submixes = submixes,
                                  .lookahead_frames = lookahead_frames,
                                  .held_frames = held_frames,
                                  .seen_frames = held_frames,
                                  .volume = 1,
                                  .limiter = LIMITER_AT_REST};
    return master;
}

void master_close(struct master *master)
{
    free(master);
}

static void apply_volume(struct master *master, float target)
{
    const struct mixer_config *config = master->config;
    float from = master->volume;
    master->slew = from == target ? 0 : MAX(master->slew, MAX(from, target) / (float)config->fade_blocks);
    master->volume = fabsf(target - from) <= master->slew * 1.001f
                         ? target
                         : from + copysignf(master->slew, target - from);
    master->muted_frames = from == 0 && master->volume == 0
                               ? MIN(master->muted_frames + config->block_frames, master->lookahead_frames)
                               : 0;
    if (from == 1 && master->volume == 1)
        return;
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        float *block = submix_block(submix, config);
        for (int frame = 1; frame <= config->block_frames; frame++) {
            float volume = from + (master->volume - from) * (float)frame / (float)config->block_frames;
            for (int channel = 0; channel < config->channels; channel++)
                *block++ *= volume;
        }
    }
}

/* Returns the peak, after replacing anything that is not a number with silence. */
static float clean_peak(float *samples, int count)
{
    float peak = limiter_peak(samples, count);
    if (isfinite(peak))
        return peak;
    for (int i = 0; i < count; i++)
        samples[i] = isfinite(samples[i]) ? samples[i] : 0;
    return limiter_peak(samples, count);
}

static void add_scaled(float *restrict sum, const float *restrict samples, int count, float gain)
{
    for (int i = 0; i < count; i++)
        sum[i] += samples[i] * gain;
}

/* Sums the window at the planned gains, but for its first `limited` samples, which have had their gains
 * already. Returns the sum's peak. */
static float sum_window(struct master *master, const struct limiter_step *step, int first, int limited)
{
    int count = step->window_frames * step->channels;
    float *sum = master->sum + first;
    memset(sum, 0, (size_t)count * sizeof(float));
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        const float *samples = submix->samples + first;
        if (submix->window_peak == 0)
            continue;
        add_scaled(sum, samples, limited, 1);
        add_scaled(sum + limited, samples + limited, count - limited, submix->limiter.gain);
    }
    return limiter_peak(sum, count);
}

static float level_of(const struct submix *submix)
{
    return submix->window_peak * submix->limiter.gain;
}

static struct submix *find_loudest(const struct master *master)
{
    struct submix *loudest = submix_of(master->submixes->next);
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        loudest = level_of(submix) > level_of(loudest) ? submix : loudest;
    }
    return loudest;
}

static float total_level(const struct master *master, float most_each)
{
    float total = 0;
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        total += MIN(level_of(submix), most_each);
    }
    return total;
}

/* Finds the level that no submix may pass if the total is to fall by `factor`, and lowers those above it. So
 * a submix is not touched until every louder one has come down to its level. */
static void give_way(struct master *master, const struct limiter_step *step, float factor)
{
    float wanted = total_level(master, 1) * factor, low = 0, high = 1;
    for (int i = 0; i < 20; i++) {
        float middle = (low + high) / 2;
        *(total_level(master, middle) > wanted ? &high : &low) = middle;
    }
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        if (level_of(submix) > high)
            limiter_give_way(&submix->limiter, step, high / submix->window_peak);
    }
}

/* While the sum stays near the ceiling, the loudest submixes keep their gains. The others recover. */
static void hold_loudest(struct master *master, const struct limiter_step *step, float sum_peak)
{
    float loud = 0.9f * level_of(find_loudest(master));
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        if (level_of(submix) > loud && sum_peak + submix->window_peak - level_of(submix) > 1)
            limiter_hold(&submix->limiter, step);
    }
}

/* Without warning there is no time for a ramp, so some gain must jump. The submix that has become too loud
 * makes the whole jump, and leaves the others room for their ramps. */
static void jump_without_warning(struct master *master, const struct limiter_step *step)
{
    struct submix *cause = NULL;
    float total = 0;
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        struct limiter *limiter = &submix->limiter;
        if (limiter->gain < limiter->from &&
            (!cause || submix->window_peak * limiter->from > cause->window_peak * cause->limiter.from))
            cause = submix;
    }
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        struct limiter *limiter = &submix->limiter;
        if (submix->window_peak * limiter->from > 1)
            limiter->from = limiter->gain;
        total += submix == cause ? 0 : submix->window_peak * limiter->from;
    }
    if (!cause)
        return;
    cause->limiter.from = MIN(cause->limiter.gain, MAX(LIMITER_AIM - total, 0) / cause->window_peak);
    cause->limiter.ramp_frames = step->frames;
}

/* Returns whether any limiter changed the step, which starts at the sample `first`. */
static bool limit_step(struct master *master, const struct limiter_step *step, int first)
{
    int count = step->frames * step->channels;
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        submix->window_peak = clean_peak(submix->samples + first, step->window_frames * step->channels);
        limiter_plan(&submix->limiter, step, submix->samples + first, submix->window_peak);
    }
    float peak = sum_window(master, step, first, 0);
    for (int round = 0; peak > 1 && round < GIVE_WAY_ROUNDS; round++) {
        give_way(master, step, LIMITER_AIM / peak);
        peak = sum_window(master, step, first, 0);
    }
    if (peak > LIMITER_NEAR)
        hold_loudest(master, step, peak);
    if (!step->seen_frames)
        jump_without_warning(master, step);

    bool limited = false;
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        limited |= !limiter_is_at_rest(&submix->limiter);
        limiter_apply(&submix->limiter, step, submix->samples + first);
        submix->meter = limiter_meter(&submix->limiter, step, submix->meter, submix->window_peak);
    }
    if (limited)
        peak = sum_window(master, step, first, count);

    /* The submixes' gains have changed since the last window, so what that showed of these frames may no
     * longer hold. */
    float *sum = master->sum + first;
    limiter_plan(&master->limiter, step, sum, peak);
    if (peak * master->limiter.from > 1) {
        float ramp_peak = limiter_peak(sum, master->limiter.ramp_frames * step->channels);
        master->limiter.from = MIN(master->limiter.from, LIMITER_AIM / MAX(ramp_peak, LIMITER_AIM));
    }
    limiter_apply(&master->limiter, step, sum);
    master->meter = limiter_meter(&master->limiter, step, master->meter, peak);
    return limited || !limiter_is_at_rest(&master->limiter);
}

/* Finishes the oldest of the held frames. Returns whether a limiter changed them. */
static bool finish(struct master *master, int frames, struct finished *finished)
{
    const struct mixer_config *config = master->config;
    int first = (master->lookahead_frames + config->block_frames - master->held_frames) * config->channels;
    *finished = (struct finished){master->sum + first, first, frames};
    bool limited = false;
    for (int steps = howmany(frames, STEP_LOOKAHEADS * master->lookahead_frames); steps > 0; steps--) {
        struct limiter_step step = {.rate = config->rate, .channels = config->channels};
        step.frames = frames / steps;
        step.window_frames = MIN(step.frames + master->lookahead_frames, master->held_frames);
        step.seen_frames = master->seen_frames;
        limited |= limit_step(master, &step, first);
        master->seen_frames = step.window_frames - step.frames;
        master->held_frames -= step.frames;
        frames -= step.frames;
        first += step.frames * config->channels;
    }
    return limited;
}

struct finished master_process(struct master *master, float volume)
{
    struct finished finished;
    apply_volume(master, volume);
    master->held_frames += master->config->block_frames;
    master->limited_blocks +=
        finish(master, MAX(master->held_frames - master->lookahead_frames, 0), &finished);
    return finished;
}

int master_held_frames(const struct master *master)
{
    return master->held_frames;
}

struct finished master_flush(struct master *master)
{
    struct finished finished;
    finish(master, master->held_frames, &finished);
    return finished;
}

void master_set_volume_now(struct master *master, float volume)
{
    master->volume = volume;
}

bool master_is_muted(const struct master *master)
{
    return master->muted_frames == master->lookahead_frames;
}

void master_rest(struct master *master)
{
    master->limiter = LIMITER_AT_REST;
    master->meter = 0;
}

void master_status(const struct master *master, struct mixer_status *status)
{
    float lowest = 1;
    LIST_EACH (link, master->submixes) {
        struct submix *submix = submix_of(link);
        lowest = MIN(lowest, submix->limiter.gain);
    }
    status->peak = master->meter;
    status->limiter_gain = lowest * master->limiter.gain;
    status->limited_blocks = master->limited_blocks;
}
