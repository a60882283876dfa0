/* The channel orders of the file formats, beside WAV's usual one in format.h. Any thread. Each function wants
 * a format of 1 to MAX_SPEAKERS channels. Two channels may be for the same speaker. */
#pragma once

#include "daemon/decode/format.h"

/* Ogg Vorbis and Opus. */
void speakers_vorbis(struct format *format);

/* AIFF with no layout chunk. */
void speakers_aiff(struct format *format);

/* WAV's channel mask, which FLAC borrows. A speaker that Foley lacks becomes the nearest that it has. A mask
 * that names too few speakers changes nothing, and nor does any for a mono sound. */
void speakers_from_mask(struct format *format, uint32_t mask);
