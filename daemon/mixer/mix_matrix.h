/* A matrix of gains that converts a sound's channels to those that its source plays. A positioned source
 * plays one channel, and a 2D source plays the output's. A source with virtual speakers plays the sound's
 * own. These are pure functions, for any thread. */
#pragma once

#include "daemon/decode/format.h"

#include <stdbool.h>

struct mix_matrix {
    int inputs, outputs;
    bool identity;
    float gains[MAX_SPEAKERS][MAX_SPEAKERS]; /* The first index is the output, and the second is the input. */
};

/* Returns how many channels the source of a 2D sound needs. */
int mix_matrix_outputs(const struct format *format, int output_channels);
/* Returns how many channels the source of a sound with virtual speakers needs. */
int mix_matrix_virtual_speakers(const struct format *format);

/* A mono sound is panned at constant power. For any other, panning turns the far side down. */
void mix_matrix_init(struct mix_matrix *matrix, const struct format *format, int outputs, float pan);

void mix_matrix_apply(const struct mix_matrix *matrix, const float *restrict in, int frames,
                      float *restrict out);
/* Like mix_matrix_apply, but it moves across the frames from one matrix to another of the same shape. */
void mix_matrix_blend(const struct mix_matrix *from, const struct mix_matrix *to, const float *restrict in,
                      int frames, float *restrict out);
