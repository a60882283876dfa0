/* The formats that alBufferData takes, and their conversion to the two that Foley plays. Any thread may
 * call. */
#pragma once

#include "client-lib/openal/base/openal.h"
#include "foley.h"

#include <stdbool.h>

enum encoding {
    ENCODING_U8,
    ENCODING_S16,
    ENCODING_F32,
    ENCODING_F64,
    ENCODING_MULAW,
    ENCODING_ALAW,
    ENCODING_IMA4,
    ENCODING_MSADPCM
};

struct format {
    ALenum id;
    enum encoding encoding;
    int channels;
    bool is_rear; /* its two channels are for the rear speakers */
};

/* Data comes in whole blocks. A block is one frame, unless the format is ADPCM or the game says otherwise. */
struct block {
    int64_t frames, bytes;
};

/* Returns NULL for a format that the library cannot play. */
const struct format *format_find(ALenum id);
int format_bits(const struct format *format);
/* `alignment` is the buffer's AL_UNPACK_BLOCK_ALIGNMENT_SOFT. Returns false if the format cannot have it. */
bool format_find_block(const struct format *format, int alignment, struct block *block);

/* These describe the samples after conversion. */
foley_format format_played_as(const struct format *format);
int format_played_channels(const struct format *format);
size_t format_played_frame_bytes(const struct format *format);

/* `data` need not be aligned. */
void format_convert(const struct format *format, struct block block, const void *data, int64_t frames,
                    void *samples);
