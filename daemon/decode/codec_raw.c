/* Raw PCM, whose rate, channels and sample width are set before it is opened. */
#include "daemon/decode/codec.h"
#include "daemon/decode/samples.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t frame_bytes(const struct track *track)
{
    return track->sample_bytes * track->format.channels;
}

static bool raw_open(struct track *track, struct fault *fault)
{
    if (track->range.length % frame_bytes(track) != 0)
        return byte_range_refuse(&track->range, fault,
                                 "its %" PRId64 " bytes are not a whole number of %" PRId64
                                 "-byte frames; check its format and channels",
                                 track->range.length, frame_bytes(track));
    track->format.frames = track->range.length / frame_bytes(track);
    return true;
}

static void raw_close(struct track *track)
{
    (void)track; /* it holds nothing */
}

static int64_t raw_read(struct track *track, float *samples, int64_t frames)
{
    uint8_t bytes[8192];
    int64_t room = (int64_t)sizeof bytes / frame_bytes(track);
    size_t wanted = (size_t)((frames < room ? frames : room) * frame_bytes(track));
    int64_t got = (int64_t)byte_range_read(&track->range, bytes, wanted) / frame_bytes(track);
    pcm_convert_raw(track->sample_bytes == 2 ? ENCODING_S16 : ENCODING_F32, bytes,
                    (size_t)(got * track->format.channels), samples);
    return got;
}

static bool raw_seek(struct track *track, int64_t frame)
{
    return frame <= track->format.frames &&
           byte_range_seek(&track->range, frame * frame_bytes(track), SEEK_SET) >= 0;
}

const struct codec codec_raw = {.open = raw_open, .close = raw_close, .read = raw_read, .seek = raw_seek};
