/* Writes a float WAV file that is valid at every moment. One thread at a time may use it, and every call may
 * wait for the disk. */
#pragma once

#include "protocol/base/fault.h"

#include <sndfile.h>
#include <stdint.h>

struct wav {
    SNDFILE *file;
    int64_t frames, most_frames;
};

bool wav_init(struct wav *wav, const char *path, int rate, int channels, struct fault *fault);
void wav_finish(struct wav *wav);

/* If `samples` is NULL, this appends silence, which takes no time and, on most file systems, no space. After
 * a failure the file keeps the whole frames that fitted. */
bool wav_append(struct wav *wav, const float *samples, int64_t frames, struct fault *fault);

/* Makes the header count what has been appended. */
void wav_update_header(struct wav *wav);
