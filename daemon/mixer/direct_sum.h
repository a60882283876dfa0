/* A 2D sound at the mix's own rate, with no filter, needs only a gain and a sum. It is added here, at a tenth
 * of what OpenAL takes for the same samples. It holds a source all the same, and moves on to that when it
 * needs more. Audio thread. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/mixer/sample_reader.h"

struct bypass {
    int channels, block_frames, fade_frames;
    float *sum; /* of this block, and of the fades that reach beyond it */
    int frames; /* that are not silent */
};

bool bypass_init(struct bypass *bypass, const struct mixer_config *config);
void bypass_finish(struct bypass *bypass);

static inline bool bypass_suits(const struct voice *voice)
{
    return !voice->args.position.set && voice->step == 1 && voice->sound.dry_hf == 1;
}

/* Adds the source's next frames, up to a fade's length, with a gain that moves from one value to another. */
void bypass_add(struct bypass *bypass, struct feeder *feeder, struct source *source,
                const struct voice *voice, int frames, float from, float to);

/* Adds this block's sum to OpenAL's. */
void bypass_deliver(struct bypass *bypass, float *block);
