#include "daemon/mixer/bypass.h"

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

void bypass_add(struct bypass *bypass, struct feeder *feeder, struct source *source,
                const struct voice *voice, int frames, float from, float to)
{
    const float *samples = feeder_piece(feeder, source, voice, frames);
    int channels = source->fold.outputs;
    source->queue.end += frames;
    bypass->frames = MAX(bypass->frames, frames);
    if (from == to && channels == bypass->channels) {
        add_scaled(bypass->sum, samples, frames * channels, to);
        return;
    }
    for (int frame = 0; frame < frames; frame++)
        add_scaled(bypass->sum + frame * bypass->channels, samples + frame * channels, channels,
                   from + (to - from) * (float)(frame + 1) / (float)frames);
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
