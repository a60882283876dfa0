/* A sound file that is being written, and the system's reason if that fails. libsndfile's FLAC encoder
 * reports a failed write as an error of its own, or at the close not at all, so the writing is done here. */
#pragma once

#include "protocol/base/fault.h"

#include <sndfile.h>

struct sound_file {
    const char *path;
    SNDFILE *sound;
    int fd;
    int error; /* the errno value of the first write that failed */
};

/* The struct must not move while it is open. */
bool sound_file_open(struct sound_file *file, const char *path, SF_INFO *info, struct fault *fault);
bool sound_file_write(struct sound_file *file, const float *samples, sf_count_t frames);

/* Fails if any write has failed. */
bool sound_file_close(struct sound_file *file, struct fault *fault);
