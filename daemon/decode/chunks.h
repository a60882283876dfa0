/* Finds the samples in a WAV, AIFF or similar file. libsndfile neither tells a truncated file from a whole
 * one nor plays one whose header gives no length, so Foley looks for itself. Any thread. */
#pragma once

#include "daemon/decode/sniff.h"

enum { WAV_IMA_ADPCM = 0x11, WAV_MPEG = 0x50, WAV_MP3 = 0x55 };

struct chunks {
    int64_t data_offset, data_bytes; /* what is really there; both 0 when it was not found */
    bool truncated;
    unsigned wav_codec; /* the format tag, or the one inside an extensible header; 0 for other containers */
    int wav_block_bytes;
    uint32_t wav_channel_mask;
};

/* Where the header's length is wrong, patches the range to show the true one. A container that has no chunks
 * gives all zeroes. */
struct chunks chunks_inspect(struct byte_range *range, enum container container);
