#include "daemon/mixer/direct_sum.h"

#include <string.h>
#include <sys/param.h>

size_t direct_sum_samples(const struct mixer_config *config)
{
    return (size_t)config->fade_blocks * (size_t)config->block_frames * (size_t)config->channels;
}

void direct_sum_init(struct direct_sum *direct_sum, const struct mixer_config *config, float *silence)
{
    *direct_sum = (struct direct_sum){.config = config, .sum = silence};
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
    if (from == to && channels == direct_sum->config->channels) {
        add_scaled(direct_sum->sum, samples, frames * channels, to);
        return;
    }
    float *sum = direct_sum->sum;
    for (int frame = 1; frame <= frames; frame++, sum += direct_sum->config->channels, samples += channels)
        add_scaled(sum, samples, channels, from + (to - from) * (float)frame / (float)frames);
}

/* Adds the source's next frames, at most a fade's length, with a gain that ramps from `from` to `to`. */
static void add_voice(struct direct_sum *direct_sum, struct sample_reader *reader, const struct voice *voice,
                      int frames, float from, float to)
{
    struct source *source = voice->source;
    const struct mix_matrix *matrix = &source->matrix;
    /* The most common case, a steady mono sound on two speakers, is panned and summed in one pass. */
    const float *mono = from == to && matrix->inputs == 1 && direct_sum->config->channels == 2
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

void direct_sum_play(struct direct_sum *direct_sum, struct sample_reader *reader, const struct voice *voice,
                     int64_t now)
{
    const struct mixer_config *config = direct_sum->config;
    struct source *source = voice->source;
    if (source->path == SOURCE_IDLE) {
        double place = voice_place(voice, now);
        source_begin(source, SOURCE_DIRECT_SUM, voice, config, place, round(place));
    }
    float from = source->direct.gain;
    source_slew(source, &voice->sound, config->fade_blocks);
    add_voice(direct_sum, reader, voice, config->block_frames, from, source->direct.gain);
}

void direct_sum_release(struct direct_sum *direct_sum, struct sample_reader *reader,
                        const struct voice *voice, enum release_mode mode)
{
    int fade_frames = direct_sum->config->fade_blocks * direct_sum->config->block_frames;
    int64_t left = mode == RELEASE_STARVED ? voice->supplied - voice->source->queue.end
                   : mode == RELEASE_FADE  ? fade_frames
                                           : 0;
    if (left > 0)
        add_voice(direct_sum, reader, voice, (int)MIN(left, fade_frames), voice->source->direct.gain, 0);
    else if (voice->source->has_cutoffs) /* The filters ring on after the sound. */
        add_voice(direct_sum, reader, voice, fade_frames, voice->source->direct.gain,
                  voice->source->direct.gain);
}

void direct_sum_deliver(struct direct_sum *direct_sum, float *block)
{
    int now = MIN(direct_sum->frames, direct_sum->config->block_frames) * direct_sum->config->channels;
    int later = direct_sum->frames * direct_sum->config->channels - now;
    add_scaled(block, direct_sum->sum, now, 1);
    memmove(direct_sum->sum, direct_sum->sum + now, (size_t)later * sizeof(float));
    memset(direct_sum->sum + later, 0, (size_t)now * sizeof(float));
    direct_sum->frames = later / direct_sum->config->channels;
}

bool direct_sum_is_silent(const struct direct_sum *direct_sum)
{
    return !direct_sum->frames;
}
