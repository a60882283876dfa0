#include "daemon/media/codec.h"

#include "daemon/media/ogg.h"

#include <inttypes.h>
#include <string.h>

bool track_set_format(struct track *track, int64_t rate, int channels, struct fault *fault)
{
    if (channels < 1 || channels > MAX_SPEAKERS)
        return window_refuse(&track->window, fault, "it has %d channels, and only 1 to %d can be played",
                             channels, MAX_SPEAKERS);
    if (rate < MIN_RATE || rate > MAX_RATE)
        return window_refuse(&track->window, fault,
                             "its rate is %" PRId64 " Hz, and only %d to %d Hz can be played", rate, MIN_RATE,
                             MAX_RATE);
    track->format.rate = (int)rate;
    track->format.channels = channels;
    format_default_speakers(&track->format);
    return true;
}

static const struct codec *choose_for_raw(struct track *track, const struct media_input *input,
                                          struct fault *fault)
{
    track->container = CONTAINER_RAW;
    track->sample_bytes = input->encoding == ENCODING_S16 ? 2 : 4;
    return track_set_format(track, input->rate, input->channels, fault) ? &codec_raw : NULL;
}

static const struct codec *choose_by_content(struct track *track, struct fault *fault)
{
    if (!sniff(&track->window, &track->container, fault))
        return NULL;
    track->chunks = chunks_inspect(&track->window, track->container);
    bool ogg = track->container == CONTAINER_VORBIS || track->container == CONTAINER_OPUS;
    if (ogg ? ogg_is_truncated(&track->window) : track->chunks.truncated)
        track->flaw = FLAW_TRUNCATED;
    return track->container == CONTAINER_VORBIS ? &codec_vorbis : &codec_sndfile;
}

const struct codec *track_open(struct track *track, const struct media_input *input, struct fault *fault)
{
    memset(track, 0, sizeof *track);
    if (!window_init(&track->window, input, fault))
        return NULL;
    const struct codec *codec = input->encoding == ENCODING_FILE ? choose_by_content(track, fault)
                                                                 : choose_for_raw(track, input, fault);
    if (!codec || codec->open(track, fault))
        return codec;
    if (track->state)
        codec->close(track);
    return NULL;
}
