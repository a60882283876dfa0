/* The bytes of one sound, in memory or in a part of a file, as the seekable file that codec libraries expect.
 * Only its decoder's thread may use it. */
#pragma once

#include "daemon/decode/input.h"
#include "protocol/base/fault.h"

#include <stddef.h>

enum { BYTE_RANGE_CACHE_BYTES = 32768, BYTE_RANGE_PATCH_BYTES = 64 };

/* Some bytes from the start, the middle and the end of the input. If they change, the file has been replaced.
 * The file's time would not do: it also changes when a pack file gains an entry. */
struct fingerprint {
    uint8_t bytes[3][256];
};

struct byte_range {
    struct media_input input; /* with its real length */
    int64_t start, length;    /* within the input; every other offset counts from `start` */
    int64_t cursor;

    struct fingerprint fingerprint;
    bool failed; /* the file has changed or the disk has failed, so every read from now on gets nothing */
    int error;   /* the errno, if it was the disk */

    int64_t patch_offset;
    size_t patch_bytes;
    uint8_t patch[BYTE_RANGE_PATCH_BYTES];

    int64_t cache_start, cache_end; /* within the input */
    uint8_t cache[BYTE_RANGE_CACHE_BYTES];
};

/* Refuses all but a regular file or memory, and a range that is empty or outside it. There is nothing to
 * release afterwards. */
bool byte_range_init(struct byte_range *range, const struct media_input *input, struct fault *fault);

/* Moves the range to other bytes of the input, rewinds it and drops the patch. */
void byte_range_narrow(struct byte_range *range, int64_t offset, int64_t length);

/* From now on, reads see these bytes in place of the real ones. There is one patch at a time. */
void byte_range_patch(struct byte_range *range, int64_t offset, const uint8_t *bytes, size_t count);

/* Each returns how many bytes it got. Only byte_range_read moves the cursor. */
size_t byte_range_peek(struct byte_range *range, int64_t offset, void *bytes, size_t count);
size_t byte_range_read(struct byte_range *range, void *bytes, size_t count);

/* As lseek. */
int64_t byte_range_seek(struct byte_range *range, int64_t offset, int whence);

/* Returns the offset of a short pattern that lies within about `reach` bytes after `from`, or -1. */
int64_t byte_range_find(struct byte_range *range, int64_t from, int64_t reach, const void *pattern,
                        size_t count);

/* Sets a FAULT_BAD_FILE that starts with the input's name, and returns false. If the range has failed, that
 * is given as the cause instead. */
bool byte_range_refuse(const struct byte_range *range, struct fault *fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool byte_range_no_memory(const struct byte_range *range, struct fault *fault);

/* The start of every message about an input. It leaves room for the cause, however long the name. */
#define NAME_PREFIX "%.120s: "

/* Unsigned integers of up to 8 bytes. */
uint64_t little_endian(const uint8_t *bytes, size_t count);
uint64_t big_endian(const uint8_t *bytes, size_t count);
