#include "tests/support/decoders.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

enum { WAV_FLOAT = 3, WAV_GSM = 0x31, GSM_BLOCK_BYTES = 65, GSM_BLOCK_FRAMES = 320, GSM_RATE = 8000 };

/* Returns the parent of a process, or 0 if the process has ended. */
static pid_t parent_of(pid_t pid)
{
    char path[64], text[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *name_end = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    return !name_end || name_end[2] == 'Z' ? 0 : (pid_t)strtol(name_end + 3, NULL, 10);
}

bool process_is_alive(pid_t pid)
{
    return parent_of(pid) != 0;
}

static bool holds(pid_t pid, const char *name)
{
    glob_t links = {0};
    bool found = false;
    glob(formatted("/proc/%d/fd/*", (int)pid), 0, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc && !found; i++) {
        char path[PATH_MAX] = "";
        found = readlink(links.gl_pathv[i], path, sizeof path - 1) > 0 && strstr(path, name);
    }
    globfree(&links);
    return found;
}

/* Between its start and its exec, a child has all the daemon's descriptors. So the name is checked too. */
pid_t decoder_holding(const char *name)
{
    glob_t processes = {0};
    pid_t found = 0;
    glob("/proc/[0-9]*", 0, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc && !found; i++) {
        pid_t pid = (pid_t)strtol(processes.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        if (parent_of(pid) == rig.pid &&
            strcmp(file_text(formatted("/proc/%d/comm", (int)pid)), "foley-decoder\n") == 0 &&
            (!name || holds(pid, name)))
            found = pid;
    }
    globfree(&processes);
    return found;
}

pid_t await_decoder(const char *name)
{
    pid_t pid;
    AWAIT((pid = decoder_holding(name)));
    return pid;
}

struct __attribute__((packed)) wav_header {
    char riff[4];
    uint32_t riff_bytes;
    char wave_format[8];
    uint32_t format_bytes;
    uint16_t codec, channels;
    uint32_t rate, bytes_a_second;
    uint16_t block_bytes, bits, extra_bytes, block_frames;
    char data[4];
    uint32_t data_bytes;
};

static const char *save_sparse(const char *name, uint16_t codec, uint32_t rate, uint16_t block_bytes,
                               uint16_t block_frames, double seconds)
{
    uint32_t bytes = (uint32_t)(seconds * rate / block_frames) * block_bytes;
    struct wav_header header = {.riff_bytes = bytes + sizeof header - 8,
                                .format_bytes = 20,
                                .codec = codec,
                                .channels = 1,
                                .rate = rate,
                                .bytes_a_second = rate / block_frames * block_bytes,
                                .block_bytes = block_bytes,
                                .bits = codec == WAV_FLOAT ? 32 : 0,
                                .extra_bytes = 2,
                                .block_frames = block_frames,
                                .data_bytes = bytes};
    memcpy(header.riff, "RIFF", 4);
    memcpy(header.wave_format, "WAVEfmt ", 8);
    memcpy(header.data, "data", 4);
    file_write(sandbox_path(name), &header, sizeof header);
    assert_int_equal(truncate(sandbox_path(name), (off_t)sizeof header + bytes), 0);
    return sandbox_path(name);
}

const char *save_slow_file(const char *name, double hours)
{
    return save_sparse(name, WAV_GSM, GSM_RATE, GSM_BLOCK_BYTES, GSM_BLOCK_FRAMES, hours * 3600);
}

const char *save_long_file(const char *name, double seconds, double part_from_s, double part_s)
{
    const char *path = save_sparse(name, WAV_FLOAT, RATE, sizeof(float), 1, seconds);
    size_t bytes = (size_t)llround(part_s * RATE) * sizeof(float);
    off_t offset = (off_t)(sizeof(struct wav_header) + (size_t)llround(part_from_s * RATE) * sizeof(float));
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, ruler_samples(part_s), bytes, offset), bytes);
    close(fd);
    return path;
}

void send_file(struct session *session, const char *method, const char *path, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *args = rig_args(text);
    json_object_set_new(args, "fd", json_true());
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    assert_true(fd >= 0 && session_send(session, false, method, args, fd));
    close(fd);
}
