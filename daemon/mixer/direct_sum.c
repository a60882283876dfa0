#include "daemon/mixer/direct_sum.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool bypass_init(struct bypass *bypass, const struct mixer_config *config)
{
    int fade_frames = config->fade_blocks * config->block_frames;
    *bypass = (struct bypass){config->channels, config->block_frames, fade_frames,
                              calloc((size_t)fade_frames, (size_t)config->channels * sizeof(float)), 0};
    return bypass->sum != NULL;
}

void bypass_finish(struct bypass *bypass)
{
    free(bypass->sum);
}

static void add_scaled(float *restrict sum, const float *restrict samples, int count, float gain)
{
    for (int i = 0; i < count; i++)
        sum[i] += samples[i] * gain;
}

static void add_panned(float *restrict sum, const float *restrict mono, int frames, float left, float right)
{
    for (int i = 0; i < frames; i++) {
        sum[2 * i] += mono[i] * left;
        sum[2 * i + 1] += mono[i] * right;
    }
}

static void add_piece(struct bypass *bypass, const float *samples, int channels, int frames, float from,
                      float to)
{
    if (from == to && channels == bypass->channels) {
        add_scaled(bypass->sum, samples, frames * channels, to);
        return;
    }
    for (int frame = 0; frame < frames; frame++)
        add_scaled(bypass->sum + frame * bypass->channels, samples + frame * channels, channels,
                   from + (to - from) * (float)(frame + 1) / (float)frames);
}

void bypass_add(struct bypass *bypass, struct feeder *feeder, struct source *source,
                const struct voice *voice, int frames, float from, float to)
{
    const struct fold *fold = &source->fold;
    /* The commonest case, a steady mono sound on two speakers, takes one pass instead of two. */
    const float *mono = from == to && fold->inputs == 1 && bypass->channels == 2
                            ? feeder_steady_piece(feeder, source, voice, frames)
                            : NULL;
    if (mono)
        add_panned(bypass->sum, mono, frames, fold->gains[0][0] * to, fold->gains[1][0] * to);
    else
        add_piece(bypass, feeder_piece(feeder, source, voice, frames), fold->outputs, frames, from, to);
    source->queue.end += frames;
    bypass->frames = MAX(bypass->frames, frames);
}

void bypass_deliver(struct bypass *bypass, float *block)
{
    int now = MIN(bypass->frames, bypass->block_frames) * bypass->channels;
    int later = bypass->frames * bypass->channels - now;
    add_scaled(block, bypass->sum, now, 1);
    memmove(bypass->sum, bypass->sum + now, (size_t)later * sizeof(float));
    memset(bypass->sum + later, 0, (size_t)now * sizeof(float));
    bypass->frames = later / bypass->channels;
}
