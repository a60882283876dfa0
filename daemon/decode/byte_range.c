#include "daemon/decode/byte_range.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *irregular_kind(mode_t mode)
{
    if (S_ISDIR(mode))
        return "a folder, not a file";
    if (S_ISFIFO(mode))
        return "a pipe, not a file (save it to a file first, or feed it as a stream)";
    if (S_ISSOCK(mode))
        return "a socket, not a file";
    return "a device, not a file";
}

static bool fit_range_to_file(struct byte_range *range, struct fault *fault)
{
    struct stat status;
    if (fstat(range->fd, &status) != 0) {
        range->error = errno;
        return byte_range_refuse(range, fault, "cannot be read");
    }
    if (!S_ISREG(status.st_mode))
        return byte_range_refuse(range, fault, "it is %s", irregular_kind(status.st_mode));
    int64_t size = status.st_size;
    if (range->start > size)
        return byte_range_refuse(range, fault,
                                 "the range starts at byte %" PRId64 ", outside the file's %" PRId64 " bytes",
                                 range->start, size);
    if (range->length > size - range->start)
        return byte_range_refuse(range, fault,
                                 "the range of %" PRId64 " bytes from byte %" PRId64
                                 " ends outside the file's %" PRId64 " bytes",
                                 range->length, range->start, size);
    if (range->length < 0)
        range->length = size - range->start;
    return true;
}

bool byte_range_init(struct byte_range *range, const struct media_input *input, struct fault *fault)
{
    *range = (struct byte_range){.name = input->name,
                                 .fd = input->fd,
                                 .data = input->data,
                                 .start = input->start,
                                 .length = input->length};
    bool in_file = input->fd >= 0;
    if (input->start < 0 || input->length < (in_file ? -1 : 0))
        return byte_range_refuse(range, fault, "the range has a negative start or length");
    if (in_file && !fit_range_to_file(range, fault))
        return false;
    if (range->length == 0)
        return byte_range_refuse(range, fault, "it is empty (0 bytes)");
    return true;
}

void byte_range_narrow(struct byte_range *range, int64_t offset, int64_t length)
{
    range->start += offset;
    range->length = length;
    range->cursor = 0;
    range->cache_bytes = 0;
    range->patch_bytes = 0;
}

void byte_range_patch(struct byte_range *range, int64_t offset, const uint8_t *bytes, size_t count)
{
    range->patch_offset = offset;
    range->patch_bytes = count;
    memcpy(range->patch, bytes, count);
}

static size_t within_range(const struct byte_range *range, int64_t offset, size_t count)
{
    if (offset < 0 || offset >= range->length)
        return 0;
    uint64_t left = (uint64_t)(range->length - offset);
    return count < left ? count : (size_t)left;
}

static size_t read_file(struct byte_range *range, int64_t offset, uint8_t *bytes, size_t count)
{
    size_t done = 0;
    while (done < count) {
        ssize_t got = pread(range->fd, bytes + done, count - done, range->start + offset + (int64_t)done);
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            range->error = got == 0 ? 0 : errno;
            break;
        }
    }
    return done;
}

static size_t read_cached(struct byte_range *range, int64_t offset, uint8_t *bytes, size_t count)
{
    if (count > BYTE_RANGE_CACHE_BYTES / 2)
        return read_file(range, offset, bytes, count);
    if (offset < range->cache_offset ||
        offset + (int64_t)count > range->cache_offset + (int64_t)range->cache_bytes) {
        range->cache_offset = offset;
        range->cache_bytes =
            read_file(range, offset, range->cache, within_range(range, offset, BYTE_RANGE_CACHE_BYTES));
        if (count > range->cache_bytes)
            count = range->cache_bytes;
    }
    memcpy(bytes, range->cache + (offset - range->cache_offset), count);
    return count;
}

size_t byte_range_peek(struct byte_range *range, int64_t offset, void *bytes, size_t count)
{
    count = within_range(range, offset, count);
    if (count == 0)
        return 0;
    size_t got = count;
    if (range->fd < 0)
        memcpy(bytes, range->data + range->start + offset, count);
    else
        got = read_cached(range, offset, bytes, count);
    if (got < count)
        range->failures++;
    for (size_t i = 0; i < range->patch_bytes; i++) {
        int64_t at = range->patch_offset + (int64_t)i - offset;
        if (at >= 0 && at < (int64_t)got)
            ((uint8_t *)bytes)[at] = range->patch[i];
    }
    return got;
}

size_t byte_range_read(struct byte_range *range, void *bytes, size_t count)
{
    size_t got = byte_range_peek(range, range->cursor, bytes, count);
    range->cursor += (int64_t)got;
    return got;
}

int64_t byte_range_seek(struct byte_range *range, int64_t offset, int whence)
{
    int64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? range->cursor : range->length;
    if (offset < -base || offset > INT64_MAX - base)
        return -1;
    range->cursor = base + offset;
    return range->cursor;
}

bool byte_range_refuse(const struct byte_range *range, struct fault *fault, const char *format, ...)
{
    char cause[FAULT_MESSAGE_BYTES];
    if (range->error != 0)
        return fault_set(fault, FAULT_SYSTEM, NAME_PREFIX "cannot be read (%s)", range->name,
                         strerror_r(range->error, cause, sizeof cause));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fault_set(fault, FAULT_BAD_FILE, NAME_PREFIX "%s", range->name, cause);
}

bool byte_range_no_memory(const struct byte_range *range, struct fault *fault)
{
    return fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", range->name);
}

uint64_t little_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    while (count > 0)
        value = value << 8 | bytes[--count];
    return value;
}

uint64_t big_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}
