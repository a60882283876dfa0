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

/* Fills in gains[channel of `to`][channel of `from`], which start as zeroes. A speaker that `to` lacks goes
 * to the front speakers of its side, so mono is copied to left and right, and stereo is averaged to mono. */
void speakers_mix(const struct format *from, const struct format *to, float gains[][MAX_SPEAKERS]);
