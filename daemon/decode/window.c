#include "daemon/decode/window.h"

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

static bool fit_range_to_file(struct window *window, struct fault *fault)
{
    struct stat status;
    if (fstat(window->fd, &status) != 0) {
        window->error = errno;
        return window_refuse(window, fault, "cannot be read");
    }
    if (!S_ISREG(status.st_mode))
        return window_refuse(window, fault, "it is %s", irregular_kind(status.st_mode));
    int64_t size = status.st_size;
    if (window->start > size)
        return window_refuse(window, fault,
                             "the range starts at byte %" PRId64 ", outside the file's %" PRId64 " bytes",
                             window->start, size);
    if (window->length > size - window->start)
        return window_refuse(window, fault,
                             "the range of %" PRId64 " bytes from byte %" PRId64
                             " ends outside the file's %" PRId64 " bytes",
                             window->length, window->start, size);
    if (window->length < 0)
        window->length = size - window->start;
    return true;
}

bool window_init(struct window *window, const struct media_input *input, struct fault *fault)
{
    *window = (struct window){.name = input->name,
                              .fd = input->fd,
                              .data = input->data,
                              .start = input->start,
                              .length = input->length};
    bool in_file = input->fd >= 0;
    if (input->start < 0 || input->length < (in_file ? -1 : 0))
        return window_refuse(window, fault, "the range has a negative start or length");
    if (in_file && !fit_range_to_file(window, fault))
        return false;
    if (window->length == 0)
        return window_refuse(window, fault, "it is empty (0 bytes)");
    return true;
}

void window_narrow(struct window *window, int64_t offset, int64_t length)
{
    window->start += offset;
    window->length = length;
    window->cursor = 0;
    window->cache_bytes = 0;
    window->patch_bytes = 0;
}

void window_patch(struct window *window, int64_t offset, const uint8_t *bytes, size_t count)
{
    window->patch_offset = offset;
    window->patch_bytes = count;
    memcpy(window->patch, bytes, count);
}

static size_t within_range(const struct window *window, int64_t offset, size_t count)
{
    if (offset < 0 || offset >= window->length)
        return 0;
    uint64_t left = (uint64_t)(window->length - offset);
    return count < left ? count : (size_t)left;
}

static size_t read_file(struct window *window, int64_t offset, uint8_t *bytes, size_t count)
{
    size_t done = 0;
    while (done < count) {
        ssize_t got = pread(window->fd, bytes + done, count - done, window->start + offset + (int64_t)done);
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            window->error = got == 0 ? 0 : errno;
            break;
        }
    }
    return done;
}

static size_t read_cached(struct window *window, int64_t offset, uint8_t *bytes, size_t count)
{
    if (count > WINDOW_CACHE_BYTES / 2)
        return read_file(window, offset, bytes, count);
    if (offset < window->cache_offset ||
        offset + (int64_t)count > window->cache_offset + (int64_t)window->cache_bytes) {
        window->cache_offset = offset;
        window->cache_bytes =
            read_file(window, offset, window->cache, within_range(window, offset, WINDOW_CACHE_BYTES));
        if (count > window->cache_bytes)
            count = window->cache_bytes;
    }
    memcpy(bytes, window->cache + (offset - window->cache_offset), count);
    return count;
}

size_t window_peek(struct window *window, int64_t offset, void *bytes, size_t count)
{
    count = within_range(window, offset, count);
    if (count == 0)
        return 0;
    size_t got = count;
    if (window->fd < 0)
        memcpy(bytes, window->data + window->start + offset, count);
    else
        got = read_cached(window, offset, bytes, count);
    if (got < count)
        window->failures++;
    for (size_t i = 0; i < window->patch_bytes; i++) {
        int64_t at = window->patch_offset + (int64_t)i - offset;
        if (at >= 0 && at < (int64_t)got)
            ((uint8_t *)bytes)[at] = window->patch[i];
    }
    return got;
}

size_t window_read(struct window *window, void *bytes, size_t count)
{
    size_t got = window_peek(window, window->cursor, bytes, count);
    window->cursor += (int64_t)got;
    return got;
}

int64_t window_seek(struct window *window, int64_t offset, int whence)
{
    int64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? window->cursor : window->length;
    if (offset < -base || offset > INT64_MAX - base)
        return -1;
    window->cursor = base + offset;
    return window->cursor;
}

bool window_refuse(const struct window *window, struct fault *fault, const char *format, ...)
{
    char cause[FAULT_MESSAGE_BYTES];
    if (window->error != 0)
        return fault_set(fault, FAULT_SYSTEM, NAME_PREFIX "cannot be read (%s)", window->name,
                         strerror_r(window->error, cause, sizeof cause));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fault_set(fault, FAULT_BAD_FILE, NAME_PREFIX "%s", window->name, cause);
}

bool window_no_memory(const struct window *window, struct fault *fault)
{
    return fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", window->name);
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
