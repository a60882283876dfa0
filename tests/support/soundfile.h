/* Makes sound files for tests, in any format that libsndfile writes. Any thread. A failure aborts. */
#pragma once

#include <sndfile.h>
#include <stddef.h>
#include <stdint.h>

/* Any other SF_FORMAT_ container and subtype will do too. */
enum {
    SOUNDFILE_WAV = SF_FORMAT_WAV | SF_FORMAT_PCM_16,
    SOUNDFILE_WAV_FLOAT = SF_FORMAT_WAV | SF_FORMAT_FLOAT,
    SOUNDFILE_AIFF = SF_FORMAT_AIFF | SF_FORMAT_PCM_16,
    SOUNDFILE_FLAC = SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
    SOUNDFILE_VORBIS = SF_FORMAT_OGG | SF_FORMAT_VORBIS,
    SOUNDFILE_OPUS = SF_FORMAT_OGG | SF_FORMAT_OPUS, /* at 8, 12, 16, 24 or 48 kHz */
    SOUNDFILE_MP3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III,
    SOUNDFILE_MAX_COMMENTS = 3,
};

/* All zeroes is a second of 440 Hz at half of full scale, as 16-bit mono WAV at 48 kHz. */
struct soundfile {
    int format;
    int rate, channels;
    int64_t frames;
    const float *samples; /* interleaved; NULL for a sine, the same in every channel */
    double hz, peak;      /* of the sine */

    int64_t loop_start, loop_end;                 /* WAV's smpl chunk, unless the end is 0; end exclusive */
    const char *comments[SOUNDFILE_MAX_COMMENTS]; /* Vorbis, Opus and FLAC: "LOOPSTART=100" */
    const int *channel_map;                       /* extensible WAV and AIFF: SF_CHANNEL_MAP_ values */
};

struct soundfile_bytes {
    uint8_t *data; /* the caller frees it */
    size_t size;
};

void soundfile_save(const struct soundfile *sound, const char *path);

/* Returns a descriptor, open to read and write, of a regular file that has no name. */
int soundfile_open(const struct soundfile *sound);

struct soundfile_bytes soundfile_encode(const struct soundfile *sound);
