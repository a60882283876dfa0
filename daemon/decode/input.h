/* Describes the bytes of a sound that is to be decoded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum encoding { ENCODING_FILE, ENCODING_S16, ENCODING_F32 }; /* raw PCM is interleaved and little-endian */

/* Where the bytes are. The decoder borrows all of it until it is closed. */
struct media_input {
    const char *name;       /* for messages */
    int fd;                 /* read with pread only; -1 when the bytes are in memory */
    const void *data;       /* when fd is -1 */
    int64_t start, length;  /* bytes; a length of -1 runs to the end of the file */
    enum encoding encoding; /* ENCODING_FILE: the content decides */
    int rate, channels;     /* raw PCM only */

    /* Unless this is NULL, it is called before each read of the file. If it returns false, the decoder fails.
     */
    bool (*may_read)(void *owner);
    void *owner;
};
