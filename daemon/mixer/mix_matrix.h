/* From a sound's channels to those that its source plays: one if it is positioned, else the output's. Any
 * thread. */
#pragma once

#include "daemon/decode/format.h"

#include <stdbool.h>

struct fold {
    int inputs, outputs;
    bool identity;
    float gains[MAX_SPEAKERS][MAX_SPEAKERS]; /* by output, then input */
};

/* How many channels the source of a 2D sound needs. */
int fold_outputs(const struct format *format, int output_channels);

/* A mono sound is panned at constant power; any other has its far side turned down. */
void fold_init(struct fold *fold, const struct format *format, int outputs, float pan);

void fold_apply(const struct fold *fold, const float *restrict in, int frames, float *restrict out);
/* Glides from one fold to another of the same shape. */
void fold_blend(const struct fold *from, const struct fold *to, const float *restrict in, int frames,
                float *restrict out);
