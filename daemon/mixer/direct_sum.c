#include "daemon/mixer/direct_sum.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct direct_sum {
    int channels, block_frames;
    int frames;               /* The sum is silent after this many frames. */
    _Alignas(16) float sum[]; /* This holds the block, and the fades that reach beyond it. */
};

struct direct_sum *direct_sum_open(const struct mixer_config *config)
{
    int samples = config->fade_blocks * config->block_frames * config->channels;
    struct direct_sum *direct_sum = calloc(1, sizeof *direct_sum + (size_t)samples * sizeof(float));
    if (direct_sum) {
        direct_sum->channels = config->channels;
        direct_sum->block_frames = config->block_frames;
    }
    return direct_sum;
}

void direct_sum_close(struct direct_sum *direct_sum)
{
    free(direct_sum);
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

static void add_chunk(struct direct_sum *direct_sum, const float *samples, int channels, int frames,
                      float from, float to)
{
    if (from == to && channels == direct_sum->channels) {
        add_scaled(direct_sum->sum, samples, frames * channels, to);
        return;
    }
    float *sum = direct_sum->sum;
    for (int frame = 1; frame <= frames; frame++, sum += direct_sum->channels, samples += channels)
        add_scaled(sum, samples, channels, from + (to - from) * (float)frame / (float)frames);
}

void direct_sum_add(struct direct_sum *direct_sum, struct sample_reader *reader, struct source *source,
                    const struct voice *voice, int frames, float from, float to)
{
    const struct mix_matrix *matrix = &source->matrix;
    /* The most common case, a steady mono sound on two speakers, is panned and summed in one pass. */
    const float *mono = from == to && matrix->inputs == 1 && direct_sum->channels == 2
                            ? sample_reader_steady_chunk(reader, source, voice, frames)
                            : NULL;
    if (mono)
        add_panned(direct_sum->sum, mono, frames, matrix->gains[0][0] * to, matrix->gains[1][0] * to);
    else
        add_chunk(direct_sum, sample_reader_chunk(reader, source, voice, frames), matrix->outputs, frames,
                  from, to);
    source->queue.end += frames;
    direct_sum->frames = MAX(direct_sum->frames, frames);
}

void direct_sum_deliver(struct direct_sum *direct_sum, float *block)
{
    int now = MIN(direct_sum->frames, direct_sum->block_frames) * direct_sum->channels;
    int later = direct_sum->frames * direct_sum->channels - now;
    add_scaled(block, direct_sum->sum, now, 1);
    memmove(direct_sum->sum, direct_sum->sum + now, (size_t)later * sizeof(float));
    memset(direct_sum->sum + later, 0, (size_t)now * sizeof(float));
    direct_sum->frames = later / direct_sum->channels;
}

bool direct_sum_is_silent(const struct direct_sum *direct_sum)
{
    return !direct_sum->frames;
}
