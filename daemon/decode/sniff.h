/* Chooses a library from the first bytes of an input, and words the refusal of an input that no library can
 * play. Any thread. */
#pragma once

#include "daemon/decode/byte_range.h"

/* How far to search for sound, past bytes that mean nothing. */
enum { MAX_JUNK_BYTES = 1 << 20 };

/* X(constant, name in messages). OLD is any other format of libsndfile's. OGG has a codec not yet known. */
#define CONTAINERS(X)       \
    X(WAV, "WAV")           \
    X(RIFX, "WAV")          \
    X(RF64, "RF64")         \
    X(W64, "Wave64")        \
    X(AIFF, "AIFF")         \
    X(CAF, "CAF")           \
    X(AU, "AU")             \
    X(OLD, "sound")         \
    X(OGG, "Ogg")           \
    X(OGG_FLAC, "Ogg FLAC") \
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

/* Finds the container, and its offset after any ID3 and APE tags. MPEG audio has no signature, so it is the
 * answer for whatever is not recognised. Refuses only the sound and video formats that no library here reads.
 */
bool sniff(struct byte_range *range, enum container *container, int64_t *offset, struct fault *fault);

/* Tells the codec of an Ogg stream from its first packet. Returns CONTAINER_OGG if Foley cannot play it. */
enum container sniff_ogg_stream(struct byte_range *range, int64_t packet);

const char *container_name(enum container container);

/* Each sets a fault that says what the input looks like and what to do about it, and returns false. */
bool refuse_codec(const struct byte_range *range, struct fault *fault, const char *codec);
bool refuse_ogg_stream(struct byte_range *range, int64_t packet, struct fault *fault);
bool refuse_unknown(struct byte_range *range, struct fault *fault);
