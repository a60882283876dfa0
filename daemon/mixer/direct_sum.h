/* Mixes the simplest voices without OpenAL. A 2D sound at the mix's own rate, with no filter, needs only a
 * gain and a sum, which take a tenth of the time that OpenAL takes. Such a voice still holds a source, and
 * moves to OpenAL as soon as it needs more. Audio thread. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/mixer/sample_reader.h"

struct direct_sum;

/* Returns NULL when memory has run out. */
struct direct_sum *direct_sum_open(const struct mixer_config *config);
void direct_sum_close(struct direct_sum *direct_sum);

/* A new property that needs OpenAL must make this false. */
static inline bool direct_sum_suits(const struct voice *voice)
{
    return !voice->args.position.set && voice->step == 1 && voice->sound.dry_hf == 1;
}

/* Adds the source's next frames, at most a fade's length, with a gain that ramps from `from` to `to`. */
void direct_sum_add(struct direct_sum *direct_sum, struct sample_reader *reader, struct source *source,
                    const struct voice *voice, int frames, float from, float to);

/* Adds the sum for this block to the block that OpenAL has rendered. */
void direct_sum_deliver(struct direct_sum *direct_sum, float *block);
bool direct_sum_is_silent(const struct direct_sum *direct_sum);
