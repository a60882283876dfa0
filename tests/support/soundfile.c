#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* libsndfile writes only the comments that it knows. Each wanted one goes in as one of these, whose keys are
 * all five letters long, and is then overwritten. */
static const int stand_ins[SOUNDFILE_MAX_COMMENTS] = {SF_STR_TITLE, SF_STR_ALBUM, SF_STR_GENRE};
enum { KEY_BYTES = sizeof "TITLE=" - 1, COMMENT_BYTES = 256, STEP_SAMPLES = 4096 };

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "soundfile: %s\n", what);
    abort();
}

static struct soundfile with_defaults(struct soundfile sound)
{
    sound.format = sound.format ? sound.format : SOUNDFILE_WAV;
    sound.rate = sound.rate ? sound.rate : 48000;
    sound.channels = sound.channels ? sound.channels : 1;
    sound.frames = sound.frames ? sound.frames : sound.rate;
    sound.hz = sound.hz ? sound.hz : 440;
    sound.peak = sound.peak ? sound.peak : 0.5;
    return sound;
}

static char *stand_in_value(const struct soundfile *sound, int index, char value[COMMENT_BYTES])
{
    size_t length = strlen(sound->comments[index]);
    require(length > KEY_BYTES && length < COMMENT_BYTES, "a comment is too short or too long");
    memset(value, '~', length - KEY_BYTES);
    value[0] = (char)('{' + index);
    value[length - KEY_BYTES] = '\0';
    return value;
}

static void write_metadata(SNDFILE *file, const struct soundfile *sound)
{
    char value[COMMENT_BYTES];
    for (int i = 0; i < SOUNDFILE_MAX_COMMENTS && sound->comments[i]; i++)
        require(sf_set_string(file, stand_ins[i], stand_in_value(sound, i, value)) == 0, "no comments here");
    SF_INSTRUMENT instrument = {.loop_count = 1,
                                .loops = {{SF_LOOP_FORWARD, sound->loop_start, sound->loop_end, 0}}};
    if (sound->loop_end)
        require(sf_command(file, SFC_SET_INSTRUMENT, &instrument, sizeof instrument), "no loop here");
    if (sound->channel_map)
        require(sf_command(file, SFC_SET_CHANNEL_MAP_INFO, (void *)sound->channel_map,
                           sound->channels * (int)sizeof(int)),
                "the format cannot hold this channel map");
}

static void write_samples(SNDFILE *file, const struct soundfile *sound)
{
    float step[STEP_SAMPLES];
    int64_t room = STEP_SAMPLES / sound->channels;
    for (int64_t first = 0; first < sound->frames; first += room) {
        int64_t frames = sound->frames - first < room ? sound->frames - first : room;
        for (int64_t i = 0; i < frames * sound->channels; i++) {
            int64_t frame = first + i / sound->channels;
            step[i] = sound->samples ? sound->samples[first * sound->channels + i]
                                     : sound->peak * sin(2 * M_PI * sound->hz * frame / sound->rate);
        }
        require(sf_writef_float(file, step, frames) == frames, sf_strerror(file));
    }
}

static void redo_ogg_checksums(uint8_t *page, const uint8_t *end)
{
    enum { CHECKSUM_AT = 22, SEGMENTS_AT = 26, HEADER_BYTES = 27 };
    while (page < end) {
        size_t size = HEADER_BYTES + page[SEGMENTS_AT];
        for (int i = 0; i < page[SEGMENTS_AT]; i++)
            size += page[HEADER_BYTES + i];
        memset(page + CHECKSUM_AT, 0, 4);
        uint32_t checksum = 0;
        for (size_t i = 0; i < size; i++) {
            checksum ^= (uint32_t)page[i] << 24;
            for (int bit = 0; bit < 8; bit++)
                checksum = checksum << 1 ^ (checksum >> 31 ? 0x04c11db7 : 0);
        }
        for (int i = 0; i < 4; i++)
            page[CHECKSUM_AT + i] = (uint8_t)(checksum >> 8 * i);
        page += size;
    }
}

static void replace_stand_ins(int fd, const struct soundfile *sound)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(bytes != MAP_FAILED, "cannot map the file");
    for (int i = 0; i < SOUNDFILE_MAX_COMMENTS && sound->comments[i]; i++) {
        char value[1 + COMMENT_BYTES] = "=";
        stand_in_value(sound, i, value + 1);
        uint8_t *equals = memmem(bytes, size, value, strlen(value));
        require(equals, "a comment was not written");
        memcpy(equals + 1 - KEY_BYTES, sound->comments[i], KEY_BYTES + strlen(value + 1));
    }
    if ((sound->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG)
        redo_ogg_checksums(bytes, bytes + size);
    munmap(bytes, size);
}

static int write_to(int fd, struct soundfile sound)
{
    require(fd >= 0, "cannot create the file");
    SF_INFO info = {.format = sound.format, .samplerate = sound.rate, .channels = sound.channels};
    SNDFILE *file = sf_open_fd(fd, SFM_WRITE, &info, SF_FALSE);
    require(file, sf_strerror(NULL));
    /* This also makes full scale a power of two, so that a 16-bit sample comes back as it went in. */
    sf_command(file, SFC_SET_CLIPPING, NULL, SF_TRUE);
    write_metadata(file, &sound);
    write_samples(file, &sound);
    require(sf_close(file) == 0, "cannot finish the file");
    if (sound.comments[0])
        replace_stand_ins(fd, &sound);
    lseek(fd, 0, SEEK_SET);
    return fd;
}

void soundfile_save(const struct soundfile *sound, const char *path)
{
    close(write_to(open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), with_defaults(*sound)));
}

int soundfile_open(const struct soundfile *sound)
{
    return write_to(memfd_create("soundfile", MFD_CLOEXEC), with_defaults(*sound));
}

struct soundfile_bytes soundfile_encode(const struct soundfile *sound)
{
    int fd = soundfile_open(sound);
    off_t size = lseek(fd, 0, SEEK_END);
    uint8_t *data = malloc((size_t)size);
    require(data && pread(fd, data, (size_t)size, 0) == size, "cannot read the file back");
    close(fd);
    return (struct soundfile_bytes){data, (size_t)size};
}

/* libvorbisenc leaks a table each time that it encodes 5.1. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:vorbis_encode_setup_init\n";
}
