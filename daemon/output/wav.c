#include "daemon/output/wav.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_ROOM_BYTES = 4096 };

bool wav_init(struct wav *wav, const char *path, int rate, int channels, struct fault *fault)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a reader. */
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (fd < 0)
        return fault_set(fault, FAULT_SYSTEM, "cannot create %s: %s", path, strerror(errno));
    SF_INFO info = {.samplerate = rate,
                    .channels = channels,
                    .format = (channels > 2 ? SF_FORMAT_WAVEX : SF_FORMAT_WAV) | SF_FORMAT_FLOAT};
    /* libsndfile now owns the descriptor, and closes it even on failure. */
    SNDFILE *file = sf_open_fd(fd, SFM_WRITE, &info, SF_TRUE);
    if (!file)
        return fault_set(fault, FAULT_SYSTEM, "cannot write %s: %s", path, sf_strerror(NULL));
    /* The peak chunk is left out because it holds the time of day, and the same mix should give the same
     * bytes. */
    sf_command(file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    int speakers[] = {SF_CHANNEL_MAP_LEFT,      SF_CHANNEL_MAP_RIGHT,     SF_CHANNEL_MAP_CENTER,
                      SF_CHANNEL_MAP_LFE,       SF_CHANNEL_MAP_REAR_LEFT, SF_CHANNEL_MAP_REAR_RIGHT,
                      SF_CHANNEL_MAP_SIDE_LEFT, SF_CHANNEL_MAP_SIDE_RIGHT};
    sf_command(file, SFC_SET_CHANNEL_MAP_INFO, speakers, channels * (int)sizeof(int));
    *wav = (struct wav){
        .file = file, .most_frames = (UINT32_MAX - HEADER_ROOM_BYTES) / (channels * (int64_t)sizeof(float))};
    wav_update_header(wav);
    return true;
}

void wav_finish(struct wav *wav)
{
    sf_close(wav->file);
}

static bool set_length(struct wav *wav, sf_count_t frames)
{
    return sf_command(wav->file, SFC_FILE_TRUNCATE, &frames, sizeof frames) == 0;
}

bool wav_append(struct wav *wav, const float *samples, int64_t frames, struct fault *fault)
{
    int64_t room = wav->most_frames - wav->frames, wanted = frames < room ? frames : room, done = 0;
    if (wanted && samples)
        done = sf_writef_float(wav->file, samples, wanted);
    else if (wanted && set_length(wav, wav->frames + wanted))
        done = wanted;
    wav->frames += done;
    if (done < wanted) {
        fault_set(fault, FAULT_SYSTEM, "%s", strerror(errno));
        set_length(wav, wav->frames);
        return false;
    }
    return done == frames || fault_set(fault, FAULT_QUOTA, "a WAV file holds at most 4 GiB");
}

void wav_update_header(struct wav *wav)
{
    sf_command(wav->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
}
