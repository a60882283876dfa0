/* Turns the bytes of a sound, encoded or raw, into frames. It may block on the disk, so only the load and
 * refill threads call it; one thread at a time for each decoder. */
#pragma once

#include "daemon/decode/format.h"
#include "daemon/decode/input.h"
#include "protocol/base/fault.h"

#include <stddef.h>

struct decoder;

/* Returns NULL with a fault that names the input, the cause and, where there is one, the cure. */
struct decoder *decoder_open(const struct media_input *input, struct fault *fault);
void decoder_close(struct decoder *decoder);

/* Until decoder_measure has been called, `frames` is only what the header claims. */
const struct format *decoder_format(const struct decoder *decoder);

/* Finds the true length, cheaply where the format allows, and clamps the loop points to it. Leaves the
 * decoder at frame 0. Fails when there is not one frame to play. */
bool decoder_measure(struct decoder *decoder, struct fault *fault);

/* Reads interleaved frames, each sample finite and within [-1, 1]. Returns fewer than asked only at the end
 * of what can be decoded. */
int64_t decoder_read(struct decoder *decoder, float *samples, int64_t frames);

/* The next read gives what reading from the start would have given at that frame. */
bool decoder_seek(struct decoder *decoder, int64_t frame);

/* What is wrong with an input that plays nevertheless (truncated, a loop past its end), or "". */
const char *decoder_warning(const struct decoder *decoder);
