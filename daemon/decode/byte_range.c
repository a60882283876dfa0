#include "daemon/decode/byte_range.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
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

static bool read_file(struct byte_range *range, int64_t offset, uint8_t *bytes, int64_t count)
{
    for (int64_t done = 0; done < count && !range->failed;) {
        ssize_t got =
            pread(range->input.fd, bytes + done, (size_t)(count - done), range->input.start + offset + done);
        if (got > 0) {
            done += got;
        } else if (got == 0 || errno != EINTR) {
            range->failed = true;
            range->error = got == 0 ? 0 : errno;
        }
    }
    return !range->failed;
}

static struct fingerprint take_fingerprint(struct byte_range *range)
{
    struct fingerprint fingerprint = {0};
    int64_t count = MIN(range->input.length, (int64_t)sizeof *fingerprint.bytes);
    for (int i = 0; i < 3; i++)
        read_file(range, i == 0 ? 0 : (range->input.length - count) / (3 - i), fingerprint.bytes[i], count);
    return fingerprint;
}

/* The C library's fstat is a system call that can also take a path. A decoder process may not make that call,
 * because its filter cannot see whether the path is empty. */
static long stat_descriptor(int fd, struct stat *status)
{
#ifdef __LP64__
    return syscall(SYS_fstat, fd, status);
#else
    return fstat(fd, status);
#endif
}

static bool fit_to_file(struct byte_range *range, struct fault *fault)
{
    struct media_input *input = &range->input;
    struct stat status = {0};
    if (stat_descriptor(input->fd, &status) != 0) {
        range->error = errno;
        return byte_range_refuse(range, fault, "cannot be read");
    }
    if (!S_ISREG(status.st_mode))
        return byte_range_refuse(range, fault, "it is %s", irregular_kind(status.st_mode));
    int64_t size = status.st_size;
    if (input->start > size)
        return byte_range_refuse(range, fault,
                                 "the range starts at byte %" PRId64 ", outside the file's %" PRId64 " bytes",
                                 input->start, size);
    if (input->length > size - input->start)
        return byte_range_refuse(range, fault,
                                 "the range of %" PRId64 " bytes from byte %" PRId64
                                 " ends outside the file's %" PRId64 " bytes",
                                 input->length, input->start, size);
    if (input->length < 0)
        input->length = size - input->start;
    range->fingerprint = take_fingerprint(range);
    return true;
}

bool byte_range_init(struct byte_range *range, const struct media_input *input, struct fault *fault)
{
    *range = (struct byte_range){.input = *input};
    bool in_file = input->fd >= 0;
    if (input->start < 0 || input->length < (in_file ? -1 : 0))
        return byte_range_refuse(range, fault, "the range has a negative start or length");
    if (in_file && !fit_to_file(range, fault))
        return false;
    range->length = range->input.length;
    return range->length > 0 || byte_range_refuse(range, fault, "it is empty (0 bytes)");
}

void byte_range_narrow(struct byte_range *range, int64_t offset, int64_t length)
{
    range->start += offset;
    range->length = length;
    range->cursor = 0;
    range->patch_bytes = 0;
}

void byte_range_patch(struct byte_range *range, int64_t offset, const uint8_t *bytes, size_t count)
{
    range->patch_offset = offset;
    range->patch_bytes = count;
    memcpy(range->patch, bytes, count);
}

/* The fingerprint is checked after the read, so that bytes from a new file never reach a codec. */
static bool fill_cache(struct byte_range *range, int64_t start)
{
    if (range->input.may_read && !range->input.may_read(range->input.owner)) {
        range->failed = true;
        range->error = ECANCELED;
    }
    range->cache_start = start;
    range->cache_end = start + MIN(range->input.length - start, BYTE_RANGE_CACHE_BYTES);
    read_file(range, start, range->cache, range->cache_end - start);
    struct fingerprint now = take_fingerprint(range);
    if (memcmp(&now, &range->fingerprint, sizeof now) != 0)
        range->failed = true;
    return !range->failed;
}

static bool read_cached(struct byte_range *range, int64_t start, uint8_t *bytes, size_t count)
{
    for (int64_t at = start, end = start + (int64_t)count; at < end; at = range->cache_end) {
        if ((at < range->cache_start || at >= range->cache_end) && !fill_cache(range, at))
            return false;
        memcpy(bytes + (at - start), range->cache + (at - range->cache_start),
               (size_t)(MIN(end, range->cache_end) - at));
    }
    return true;
}

size_t byte_range_peek(struct byte_range *range, int64_t offset, void *bytes, size_t count)
{
    if (offset < 0 || offset >= range->length || range->failed)
        return 0;
    size_t got = (size_t)MIN(count, (uint64_t)(range->length - offset));
    if (range->input.fd < 0)
        memcpy(bytes, (const uint8_t *)range->input.data + range->input.start + range->start + offset, got);
    else if (!read_cached(range, range->start + offset, bytes, got))
        return 0;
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

int64_t byte_range_find(struct byte_range *range, int64_t from, int64_t reach, const void *pattern,
                        size_t count)
{
    uint8_t bytes[4096];
    size_t got = sizeof bytes;
    for (int64_t at = from; at - from < reach && got == sizeof bytes; at += (int64_t)(got - count)) {
        got = byte_range_peek(range, at, bytes, sizeof bytes);
        const uint8_t *found = memmem(bytes, got, pattern, count);
        if (found)
            return at + (found - bytes);
    }
    return -1;
}

bool byte_range_refuse(const struct byte_range *range, struct fault *fault, const char *format, ...)
{
    char cause[FAULT_MESSAGE_BYTES];
    if (range->error != 0)
        return fault_set(fault, FAULT_SYSTEM, NAME_PREFIX "cannot be read (%s)", range->input.name,
                         strerror_r(range->error, cause, sizeof cause));
    if (range->failed)
        return fault_set(fault, FAULT_BAD_FILE,
                         NAME_PREFIX "the file has shrunk or was overwritten while it was open",
                         range->input.name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fault_set(fault, FAULT_BAD_FILE, NAME_PREFIX "%s", range->input.name, cause);
}

bool byte_range_no_memory(const struct byte_range *range, struct fault *fault)
{
    return fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", range->input.name);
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
