/* Turns the bytes of a sound, encoded or raw, into frames. A decoder may block on the disk, so the audio and
 * loop threads never call it. Only one thread at a time may use each decoder.
 *
 * A decoder opens no file and starts no thread. Apart from allocating memory, it calls fstat once on the
 * descriptor that it is given, and after that only pread. The C library's qsort, which libvorbis uses, also
 * calls sysinfo once. The filter in daemon/sandbox/confine.c allows no more than that. */
#pragma once

#include "daemon/decode/format.h"
#include "daemon/decode/input.h"
#include "protocol/base/fault.h"

#include <stddef.h>

struct decoder;

/* Returns NULL with a fault that names the input, the cause and, where there is one, the cure.
 *
 * Opening finds the length of the sound, and never decodes the whole file to do so. The cost is:
 * - WAV, AIFF, their kin and raw PCM: reading the headers.
 * - FLAC: decoding the first frame and the last few. If they disagree with the header, reading the file once.
 * - Ogg and MP3: reading the file once, from one page or frame header to the next. */
struct decoder *decoder_open(const struct media_input *input, struct fault *fault);
void decoder_close(struct decoder *decoder);

/* The loop points lie within the length. The length is at least one frame when the decoder opens: it is never
 * unknown, even if the file was written to a pipe. Reads never give more frames than the length. */
const struct format *decoder_format(const struct decoder *decoder);

enum length_kind {
    /* The frames were counted, as in PCM and MP3. Reads give just that many, and the length never changes. */
    LENGTH_EXACT,
    /* The length comes from a header or from the last timestamp, as in Ogg, FLAC and ADPCM. It is right
     * unless the file is damaged. Silence makes up for at most ten seconds of lost frames. If more are
     * missing, the read that finds out ends early and lowers the length. */
    LENGTH_ESTIMATED,
};

enum length_kind decoder_length_kind(const struct decoder *decoder);

/* The narrowest storage that suits the source: 1, 2 or 3 bytes for integers, 4 for floats. */
int decoder_sample_bytes(const struct decoder *decoder);
const char *decoder_name(const struct decoder *decoder);

/* Reads interleaved frames, each sample finite and within [-1, 1]. Returns fewer frames than asked only at
 * the end of the sound or after a failure; decoder_failed tells which. */
int64_t decoder_read(struct decoder *decoder, float *samples, int64_t frames);

/* The next read gives what reading from the start would have given at that frame. A few old codecs, such as
 * GSM, cannot jump, so a seek in them decodes everything before the frame. */
bool decoder_seek(struct decoder *decoder, int64_t frame);

/* Returns true, with a fault, if the file has been overwritten, has shrunk or cannot be read. No frame is
 * ever made from the new bytes of such a file, and the decoder is only fit to be closed. */
bool decoder_failed(const struct decoder *decoder, struct fault *fault);

/* What is wrong with an input that plays nevertheless (it is truncated, or its loop is past its end), or "".
 * Damage in the middle of a file is found only when a read reaches it. */
const char *decoder_warning(struct decoder *decoder);
