/* Mixes the simplest voices without OpenAL. A 2D sound at the mix's own rate, with no filter, needs only a
 * gain and a sum, which take a tenth of the time that OpenAL takes. Such a voice still holds a source, and
 * moves to OpenAL as soon as it needs more. Audio thread. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/mixer/sample_reader.h"

struct direct_sum {
    const struct mixer_config *config;
    int frames; /* The sum is silent after this many frames. */
    float *sum; /* This holds the block, and the fades that reach beyond it. */
};

/* `silence` must be direct_sum_samples zeros, and must last as long as the sum. */
size_t direct_sum_samples(const struct mixer_config *config);
void direct_sum_init(struct direct_sum *direct_sum, const struct mixer_config *config, float *silence);

/* A new property that needs OpenAL must make this false. */
static inline bool direct_sum_suits(const struct voice *voice)
{
    return !voice->sound.positioned && !voice->sound.virtual_speakers && voice->step == 1 &&
           voice->sound.dry_hf == 1 && voice->sound.dry_lf == 1 && !voice->sound.send_count;
}

/* Adds a voice's frames for the block that starts at the frame `now`. */
void direct_sum_play(struct direct_sum *direct_sum, struct sample_reader *reader, const struct voice *voice,
                     int64_t now);
/* Adds all that the voice's source has left to play, as `mode` says. The source is then free. */
void direct_sum_release(struct direct_sum *direct_sum, struct sample_reader *reader,
                        const struct voice *voice, enum release_mode mode);

/* Adds the sum for this block to `block`. */
void direct_sum_deliver(struct direct_sum *direct_sum, float *block);
bool direct_sum_is_silent(const struct direct_sum *direct_sum);
