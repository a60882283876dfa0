#include "daemon/decode/codec.h"

#include "daemon/decode/mpeg.h"
#include "daemon/decode/ogg.h"

#include <inttypes.h>
#include <string.h>

bool track_set_format(struct track *track, int64_t rate, int channels, struct fault *fault)
{
    if (channels < 1 || channels > MAX_SPEAKERS)
        return byte_range_refuse(&track->range, fault, "it has %d channels, and only 1 to %d can be played",
                                 channels, MAX_SPEAKERS);
    if (rate < MIN_RATE || rate > MAX_RATE)
        return byte_range_refuse(&track->range, fault,
                                 "its rate is %" PRId64 " Hz, and only %d to %d Hz can be played", rate,
                                 MIN_RATE, MAX_RATE);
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

static const char *ogg_flaw(struct track *track)
{
    struct ogg_page first, final;
    if (!ogg_page_at(&track->range, 0, &first) || !ogg_final_page(&track->range, &final))
        return NULL;
    if (track->container == CONTAINER_OPUS && final.stream != first.stream)
        return FLAW_CHAINED;
    return final.last && final.end <= track->range.length ? NULL : FLAW_TRUNCATED;
}

static const struct codec *choose_by_content(struct track *track, struct fault *fault)
{
    if (!sniff(&track->range, &track->container, fault))
        return NULL;
    track->chunks = chunks_inspect(&track->range, track->container);
    if (track->container == CONTAINER_VORBIS || track->container == CONTAINER_OPUS)
        track->flaw = ogg_flaw(track);
    else if (track->container == CONTAINER_MPEG ? mpeg_is_truncated(&track->range) : track->chunks.truncated)
        track->flaw = FLAW_TRUNCATED;
    if (track->chunks.wav_codec == WAV_MP3 || track->chunks.wav_codec == WAV_MPEG) {
        byte_range_narrow(&track->range, track->chunks.data_offset, track->chunks.data_bytes);
        track->container = CONTAINER_MPEG;
    }
    return track->container == CONTAINER_VORBIS ? &codec_vorbis : &codec_sndfile;
}

const struct codec *track_open(struct track *track, const struct media_input *input, struct fault *fault)
{
    memset(track, 0, sizeof *track);
    if (!byte_range_init(&track->range, input, fault))
        return NULL;
    const struct codec *codec = input->encoding == ENCODING_FILE ? choose_by_content(track, fault)
                                                                 : choose_for_raw(track, input, fault);
    if (!codec || codec->open(track, fault))
        return codec;
    if (track->state)
        codec->close(track);
    return NULL;
}
