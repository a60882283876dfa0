/* Makes files with other people's encoders, and checks what daemon/decode makes of them. Needs a sandbox.
 *
 * Every file is compared with the sound that was encoded. When $FOLEY_FFMPEG is set, as by "make
 * check-ffmpeg", it is also compared sample by sample with ffmpeg's decode, and ffmpeg is used as an encoder.
 */
#pragma once

#include "daemon/decode/decoder.h"
#include "tests/support/process.h"

/* Runs a shell command in the sandbox, which must succeed. There `ff` is a quiet ffmpeg, and these write to
 * standard output: `junk N` (N random bytes, the same each time), `id3v2`, `id3v1` and `ape` (tags with a
 * cover where they can hold one), and `le32 N` (a little-endian number). */
void shell(const char *command);

/* Makes in.wav, which is two seconds with a different sweep in each channel, and its halves a.wav and b.wav.
 * The options are sox's, such as "-r 22050 -b 24". Without them it is 16-bit stereo at 48 kHz. */
void make_sweep(const char *options);

/* Copies a WAV file to cue.wav, with a cue point at each of some frames, such as "100 200". */
void add_cues(const char *source, const char *cues);

/* Whether the command needs ffmpeg while ffmpeg is not in use. */
bool lacks_ffmpeg(const char *command);

struct decoded {
    struct format format;
    float *samples;
    const char *warning;
    const char *refusal; /* "" if it played */
};

/* The name is that of a file in the sandbox. The descriptor stays open until close_decoder. */
struct decoder *open_decoder(const char *name, struct fault *fault);
void close_decoder(struct decoder *decoder);

/* Decodes a whole file. Also checks that its length was known when it opened, and that seeks to many places,
 * in both directions, give the same samples. */
struct decoded decode(const char *name);

/* The RMS of the difference between two stretches of samples. */
double rms_difference(const float *one, const float *other, int64_t count);

struct recipe {
    const char *command; /* encodes in.wav as o.EXTENSION */
    const char *sweep;   /* options for make_sweep, or NULL */
    int late;            /* frames of silence that the file has no way to mark, before the sound */
    int spare;           /* the most frames that may be added or lost at the end */
    int gap;             /* frames of silence where a.wav and b.wav meet */
    double gain;         /* 0 for 1 */
    bool adpcm;          /* decoders round it differently */
    bool ffmpeg_differs; /* ffmpeg 5.1 itself misreads the file, so only the sweep is the measure */
};

/* Checks that each file plays as it should and with no warning. The list ends with a recipe of zeroes. */
void check_recipes(const struct recipe *recipes);

/* Runs the command, which makes the file `dirty`, and checks that this plays just as `clean` does. */
void check_same(const char *clean, const char *command);
