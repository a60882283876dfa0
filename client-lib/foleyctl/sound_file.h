/* Writes a sound file, and keeps the system's reason if that fails. libsndfile's FLAC encoder reports a
 * failed write as an error of its own, and one during the close not at all. So libsndfile only encodes, and
 * this file makes the system calls. Only one thread at a time may use a sound_file. */
#pragma once

#include "protocol/base/fault.h"

#include <sndfile.h>

struct sound_file {
    const char *path;
    SNDFILE *sound;
    int fd;
    int error; /* the errno value of the first write that failed */
};

/* Creates the file. libsndfile keeps a pointer to the struct, so it must not move until it is closed. */
bool sound_file_open(struct sound_file *file, const char *path, SF_INFO *info, struct fault *fault);
bool sound_file_write(struct sound_file *file, const float *samples, sf_count_t frames);

/* Closes the file. It returns false and sets the fault if the close or any earlier write failed. */
bool sound_file_close(struct sound_file *file, struct fault *fault);
