#include "daemon/output/wav.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they are in memory");

enum { FORMAT_FLOAT = 3, FORMAT_EXTENSIBLE = 0xfffe, SPEAKERS_5_1 = 0x3f, SPEAKERS_7_1 = 0x63f };
enum { HEADER_ROOM_BYTES = 4096, PIECE_SAMPLES = 2048 };

struct chunk {
    char name[4];
    uint32_t bytes;
};

/* Only a file with more than two channels has the extension. For any other, its room is a chunk of junk. */
struct __attribute__((packed)) header {
    struct chunk riff;
    char wave[4];
    struct chunk fmt;
    uint16_t format, channels;
    uint32_t rate, bytes_a_second;
    uint16_t frame_bytes, bits, extension_bytes;
    union __attribute__((packed)) {
        struct __attribute__((packed)) {
            uint16_t valid_bits;
            uint32_t speakers, subformat[4];
        } extension;
        struct chunk junk;
    };
    struct chunk fact;
    uint32_t frames;
    struct chunk data;
};

static int64_t frame_bytes(const struct wav *wav)
{
    return wav->channels * (int64_t)sizeof(float);
}

static off_t offset_of(const struct wav *wav, int64_t frame)
{
    return (off_t)sizeof(struct header) + frame * frame_bytes(wav);
}

static bool write_header(const struct wav *wav, int64_t frames)
{
    uint32_t data_bytes = (uint32_t)(frames * frame_bytes(wav));
    struct header header = {.riff = {"RIFF", data_bytes + (uint32_t)(sizeof header - sizeof header.riff)},
                            .wave = "WAVE",
                            .fmt = {"fmt ", offsetof(struct header, junk) - offsetof(struct header, format)},
                            .format = FORMAT_FLOAT,
                            .channels = (uint16_t)wav->channels,
                            .rate = (uint32_t)wav->rate,
                            .bytes_a_second = (uint32_t)(wav->rate * frame_bytes(wav)),
                            .frame_bytes = (uint16_t)frame_bytes(wav),
                            .bits = 32,
                            .fact = {"fact", sizeof header.frames},
                            .frames = (uint32_t)frames,
                            .data = {"data", data_bytes}};
    if (wav->channels > 2) {
        header.format = FORMAT_EXTENSIBLE;
        header.fmt.bytes += header.extension_bytes = sizeof header.extension;
        header.extension.valid_bits = header.bits;
        header.extension.speakers = wav->channels == 6 ? SPEAKERS_5_1 : SPEAKERS_7_1;
        memcpy(header.extension.subformat, (uint32_t[]){FORMAT_FLOAT, 0x00100000, 0xaa000080, 0x719b3800},
               sizeof header.extension.subformat);
    } else {
        header.junk = (struct chunk){"JUNK", sizeof header.extension - sizeof header.junk};
    }
    return pwrite(wav->fd, &header, sizeof header, 0) == sizeof header;
}

bool wav_init(struct wav *wav, const char *path, int rate, int channels, bool goes_on, struct fault *fault)
{
    /* Without O_NONBLOCK, opening a FIFO could wait for a reader. */
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | (goes_on ? 0 : O_CREAT | O_TRUNC), 0666);
    if (fd < 0)
        return fault_set(fault, FAULT_SYSTEM, "cannot create %s: %s", path, strerror(errno));
    *wav = (struct wav){.fd = fd, .rate = rate, .channels = channels};
    if (goes_on || write_header(wav, 0))
        return true;
    fault_set(fault, FAULT_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    close(fd);
    return false;
}

void wav_finish(struct wav *wav)
{
    close(wav->fd);
}

void wav_begin(struct wav *wav)
{
    flock(wav->fd, LOCK_EX);
    wav->length = MAX(lseek(wav->fd, 0, SEEK_END) - offset_of(wav, 0), 0) / frame_bytes(wav);
}

void wav_end(struct wav *wav)
{
    flock(wav->fd, LOCK_UN);
}

static void add_present_samples(const struct wav *wav, float *samples, int64_t frames)
{
    float piece[PIECE_SAMPLES];
    int64_t count = MIN(frames, wav->length - wav->place) * wav->channels;
    for (int64_t first = 0; first < count; first += PIECE_SAMPLES) {
        ssize_t size = pread(wav->fd, piece, (size_t)MIN(count - first, PIECE_SAMPLES) * sizeof(float),
                             offset_of(wav, wav->place) + first * (off_t)sizeof(float));
        for (ssize_t i = 0; i < size / (ssize_t)sizeof(float); i++)
            samples[first + i] += piece[i];
    }
}

/* Returns how many whole frames were written. If that is not all, errno says why. */
static int64_t write_frames(const struct wav *wav, const float *samples, int64_t frames)
{
    int64_t done = 0, bytes = frames * frame_bytes(wav);
    for (ssize_t size = 1; done < bytes && size > 0; done += MAX(size, 0))
        size = pwrite(wav->fd, (const char *)samples + done, (size_t)(bytes - done),
                      offset_of(wav, wav->place) + done);
    return done / frame_bytes(wav);
}

static bool set_length(const struct wav *wav, int64_t frames)
{
    return ftruncate(wav->fd, offset_of(wav, frames)) == 0;
}

bool wav_add(struct wav *wav, float *samples, int64_t frames, struct fault *fault)
{
    int64_t room = (UINT32_MAX - HEADER_ROOM_BYTES) / frame_bytes(wav) - wav->place;
    int64_t wanted = MAX(MIN(frames, room), 0), done = wanted;
    if (wanted && samples) {
        add_present_samples(wav, samples, wanted);
        done = write_frames(wav, samples, wanted);
    } else if (wanted && wav->place + wanted > wav->length && !set_length(wav, wav->place + wanted)) {
        done = 0;
    }
    wav->place += done;
    if (done)
        wav->length = MAX(wav->length, wav->place);
    if (done < wanted) {
        fault_set(fault, FAULT_SYSTEM, "%s", strerror(errno));
        set_length(wav, wav->length);
        return false;
    }
    return done == frames || fault_set(fault, FAULT_QUOTA, "a WAV file holds at most 4 GiB");
}

void wav_count(struct wav *wav, bool cuts)
{
    uint32_t counted;
    if (pread(wav->fd, &counted, sizeof counted, offsetof(struct header, frames)) != sizeof counted)
        counted = 0;
    int64_t frames = MIN(MAX(counted, wav->place), wav->length);
    write_header(wav, frames);
    if (cuts)
        set_length(wav, frames);
}
