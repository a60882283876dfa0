/* The bytes of one sound, whether in memory or in a range of a file, as the seekable file that codec
 * libraries expect. It belongs to its decoder's thread. */
#pragma once

#include "daemon/decode/input.h"
#include "protocol/base/fault.h"

#include <stddef.h>

enum { BYTE_RANGE_CACHE_BYTES = 16384, BYTE_RANGE_PATCH_BYTES = 8 };

struct byte_range {
    const char *name;
    int fd;
    const uint8_t *data;
    int64_t start, length; /* within the file or the memory; every other offset counts from `start` */
    int64_t cursor;

    int64_t failures; /* reads within the range that came short, as the file has shrunk or the disk failed */
    int error;        /* the errno of the last of them; 0 for a file that has shrunk */

    int64_t patch_offset;
    size_t patch_bytes;
    uint8_t patch[BYTE_RANGE_PATCH_BYTES];

    /* libmpg123 reads four bytes at a time. */
    int64_t cache_offset;
    size_t cache_bytes;
    uint8_t cache[BYTE_RANGE_CACHE_BYTES];
};

/* Refuses all but a regular file or memory, and a range that is empty or outside it. Reads nothing. There is
 * nothing to release afterwards. */
bool byte_range_init(struct byte_range *range, const struct media_input *input, struct fault *fault);

/* Keeps only a part of the range, which must lie within it, and drops the patch. */
void byte_range_narrow(struct byte_range *range, int64_t offset, int64_t length);

/* From now on, reads see these bytes in place of the real ones. There is one patch at a time. */
void byte_range_patch(struct byte_range *range, int64_t offset, const uint8_t *bytes, size_t count);

/* Each returns how many bytes it got. Only byte_range_read moves the cursor. */
size_t byte_range_peek(struct byte_range *range, int64_t offset, void *bytes, size_t count);
size_t byte_range_read(struct byte_range *range, void *bytes, size_t count);

/* As lseek. */
int64_t byte_range_seek(struct byte_range *range, int64_t offset, int whence);

/* Sets a FAULT_BAD_FILE that starts with the input's name, and returns false. If the disk has failed, that is
 * given as the cause instead. */
bool byte_range_refuse(const struct byte_range *range, struct fault *fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool byte_range_no_memory(const struct byte_range *range, struct fault *fault);

/* The start of every message about an input. It leaves room for the cause, however long the name. */
#define NAME_PREFIX "%.120s: "

/* Unsigned integers of up to 8 bytes. */
uint64_t little_endian(const uint8_t *bytes, size_t count);
uint64_t big_endian(const uint8_t *bytes, size_t count);
