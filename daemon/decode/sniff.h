/* Tells from its content what an input is. Any thread. */
#pragma once

#include "daemon/decode/byte_range.h"

/* X(constant, name in messages) */
#define CONTAINERS(X)       \
    X(WAV, "WAV")           \
    X(RIFX, "WAV")          \
    X(RF64, "RF64")         \
    X(W64, "Wave64")        \
    X(AIFF, "AIFF")         \
    X(CAF, "CAF")           \
    X(AU, "AU")             \
    X(FLAC, "FLAC")         \
    X(VORBIS, "Ogg Vorbis") \
    X(OPUS, "Opus")         \
    X(MPEG, "MP3")          \
    X(RAW, "raw PCM")

enum container {
#define X(constant, name) CONTAINER_##constant,
    CONTAINERS(X)
#undef X
        CONTAINER_COUNT
};

/* Narrows the range to what follows any ID3 tags. Refuses what Foley cannot play, saying what it looks like.
 * Only formats known here reach a codec library, whose own guesses take some junk for sound. */
bool sniff(struct byte_range *range, enum container *container, struct fault *fault);

const char *container_name(enum container container);

/* Refuses a codec, with the cure. */
bool refuse_codec(const struct byte_range *range, struct fault *fault, const char *codec);
