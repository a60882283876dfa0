#include "daemon/mixer/master.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define CEILING 0.99f
#define ATTACK_S 0.002f
/* This is longer than a cycle of the lowest note, which the limiter would otherwise distort. */
#define HOLD_S 0.05f
#define RELEASE_S 0.15f
#define METER_FALL_S 0.3f

struct master {
    struct mixer_config config;
    float volume, slew;
    float gain; /* This is the limiter's gain now. */
    int hold_frames;
    float peak; /* This is the output's peak, which falls slowly as a meter does. */
    uint64_t limited_blocks;
    float gains[]; /* The limiter allows at most this gain at each frame of the block. */
};

struct master *master_open(const struct mixer_config *config)
{
    struct master *master = calloc(1, sizeof *master + (size_t)config->block_frames * sizeof(float));
    if (master)
        *master = (struct master){.config = *config, .volume = 1, .gain = 1};
    return master;
}

void master_close(struct master *master)
{
    free(master);
}

/* Without the sign, the bits of floats sort in the same order as the floats, with infinity and NaN last. So a
 * NaN is never missed. */
static float peak_of(const float *samples, int count)
{
    int32_t most = 0;
    for (int i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &samples[i], sizeof bits);
        most = MAX(most, bits & INT32_MAX);
    }
    float peak;
    memcpy(&peak, &most, sizeof peak);
    return peak;
}

static void apply_volume(struct master *master, float *block, float target)
{
    const struct mixer_config *config = &master->config;
    float from = master->volume;
    master->slew = from == target ? 0 : MAX(master->slew, MAX(from, target) / (float)config->fade_blocks);
    master->volume = fabsf(target - from) <= master->slew * 1.001f
                         ? target
                         : from + copysignf(master->slew, target - from);
    if (from == 1 && master->volume == 1)
        return;
    for (int frame = 0; frame < config->block_frames; frame++) {
        float volume = from + (master->volume - from) * (float)(frame + 1) / (float)config->block_frames;
        for (int channel = 0; channel < config->channels; channel++)
            block[frame * config->channels + channel] *= volume;
    }
}

/* A pass backward through the block finds the gain that each frame allows, so that the gain starts to fall
 * before a peak. A pass forward applies it, with a hold and a slow release. */
static void limit(struct master *master, float *block)
{
    int frames = master->config.block_frames, channels = master->config.channels;
    float rate = (float)master->config.rate, allowed = 1;
    for (int frame = frames - 1; frame >= 0; frame--) {
        float *samples = block + frame * channels;
        for (int channel = 0; channel < channels; channel++)
            samples[channel] = isfinite(samples[channel]) ? samples[channel] : 0;
        float peak = peak_of(samples, channels);
        allowed = MIN(MIN(allowed * (1 + 1 / (ATTACK_S * rate)), 1), peak > CEILING ? CEILING / peak : 1);
        master->gains[frame] = allowed;
    }
    for (int frame = 0; frame < frames; frame++) {
        if (master->gains[frame] < 1 && master->gains[frame] <= master->gain * 1.01f)
            master->hold_frames = (int)(HOLD_S * rate);
        else if (master->hold_frames > 0)
            master->hold_frames--;
        else
            master->gain *= 1 + 1 / (RELEASE_S * rate);
        master->gain = MIN(master->gain, master->gains[frame]);
        for (int channel = 0; channel < channels; channel++)
            block[frame * channels + channel] *= master->gain;
    }
    master->limited_blocks++;
}

void master_process(struct master *master, float *block, float volume)
{
    const struct mixer_config *config = &master->config;
    int count = config->block_frames * config->channels;
    apply_volume(master, block, volume);
    float peak = peak_of(block, count);
    if (!(peak <= 1) || master->gain < 1) {
        limit(master, block);
        peak = peak_of(block, count);
    }
    float fall = 1 - MIN((float)config->block_frames / (METER_FALL_S * (float)config->rate), 1);
    master->peak = MAX(peak, master->peak > 1e-6f ? master->peak * fall : 0);
}

void master_set_volume_now(struct master *master, float volume)
{
    master->volume = volume;
}

bool master_is_muted(const struct master *master)
{
    return master->volume == 0;
}

void master_status(const struct master *master, struct mixer_status *status)
{
    status->peak = master->peak;
    status->limiter_gain = master->gain;
    status->limited_blocks = master->limited_blocks;
}
