/* Writes a float WAV file that is valid at every moment. During a handover two daemons write the same file,
 * so samples are added to any that are already in their place. libsndfile cannot share a file in that way.
 * One thread at a time may use a `struct wav`, and every call may wait for the disk. */
#pragma once

#include "protocol/base/fault.h"

#include <stdint.h>

struct wav {
    int fd, rate, channels;
    int64_t place;  /* The next frame that is added goes here. */
    int64_t length; /* The file has this many frames. It is true only between wav_begin and wav_end. */
};

/* Unless `goes_on`, the file is emptied. */
bool wav_init(struct wav *wav, const char *path, int rate, int channels, bool goes_on, struct fault *fault);
void wav_finish(struct wav *wav);

/* These keep other writers out. Call wav_add and wav_count only between them. */
void wav_begin(struct wav *wav);
void wav_end(struct wav *wav);

/* Adds frames at the place, and moves it on. It may change `samples`. If that is NULL, it adds silence, which
 * takes no time and, on most file systems, no space. After a failure the file keeps the whole frames that
 * fitted. */
bool wav_add(struct wav *wav, float *samples, int64_t frames, struct fault *fault);
/* Makes the header count at least the frames before the place. With `cuts`, the rest are removed. */
void wav_count(struct wav *wav, bool cuts);
