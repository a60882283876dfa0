/* What a clip's loader needs of a decoder beyond decoder.h, under the same rules. */
#pragma once

#include "daemon/decode/decoder.h"

const char *decoder_name(const struct decoder *decoder);

/* The narrowest storage that suits the source: 1, 2 or 3 bytes for integers, 4 for floats. */
int decoder_sample_bytes(const struct decoder *decoder);

/* Says why an input that opened gave no frames, and returns false. */
bool decoder_refuse_silence(const struct decoder *decoder, struct fault *fault);
