#include "daemon/decode/part.h"

#include "daemon/decode/ogg.h"
#include "daemon/decode/speakers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

bool part_set_format(struct part *part, int64_t rate, int channels, struct fault *fault)
{
    if (channels < 1 || channels > MAX_SPEAKERS)
        return byte_range_refuse(&part->range, fault, "it has %d channels, and only 1 to %d can be played",
                                 channels, MAX_SPEAKERS);
    if (rate < MIN_RATE || rate > MAX_RATE)
        return byte_range_refuse(&part->range, fault,
                                 "its rate is %" PRId64 " Hz, and only %d to %d Hz can be played", rate,
                                 MIN_RATE, MAX_RATE);
    part->format.rate = (int)rate;
    part->format.channels = channels;
    format_default_speakers(&part->format);
    return true;
}

bool part_refuse_headers(const struct part *part, struct fault *fault)
{
    return byte_range_refuse(&part->range, fault, "the %s file is truncated or damaged in its headers",
                             part->format_name);
}

/* Finds the container, and narrows the range to the bytes that its library should see. */
static bool identify(struct part *part, struct fault *fault)
{
    struct byte_range *range = &part->range;
    int64_t offset;
    if (!sniff(range, &part->container, &offset, fault))
        return false;
    if (part->container == CONTAINER_MPEG) {
        part->tag_bytes = offset; /* libmpg123 reads the tags */
        return true;
    }
    byte_range_narrow(range, offset, range->length - offset);
    if (part->container == CONTAINER_OGG) {
        struct ogg_link link;
        if (!ogg_find_link(range, &link, fault))
            return false;
        part->container = link.container;
        part->ogg_serial = link.serial;
        part->flaw = link.truncated ? FLAW_TRUNCATED : NULL;
        part->next_offset = range->start + link.end;
        byte_range_narrow(range, 0, link.sound_end);
        return true;
    }
    part->chunks = chunks_inspect(range, part->container);
    part->flaw = part->chunks.truncated ? FLAW_TRUNCATED : NULL;
    if (part->chunks.wav_codec == WAV_MP3 || part->chunks.wav_codec == WAV_MPEG) {
        byte_range_narrow(range, part->chunks.data_offset, part->chunks.data_bytes);
        part->container = CONTAINER_MPEG;
    }
    return true;
}

bool part_open(struct part *part, int64_t offset, struct fault *fault)
{
    static const struct codec *const codecs[CONTAINER_COUNT] = {
        [CONTAINER_FLAC] = &codec_flac, [CONTAINER_OGG_FLAC] = &codec_flac, [CONTAINER_MPEG] = &codec_mpeg,
        [CONTAINER_OPUS] = &codec_opus, [CONTAINER_VORBIS] = &codec_vorbis,
    };
    part_close(part);
    *part = (struct part){
        .range = part->range, .container = CONTAINER_RAW, .first = offset == 0, .sample_bytes = 2};
    struct byte_range *range = &part->range;
    byte_range_narrow(range, offset - range->start, range->input.length - offset);
    if (range->input.encoding == ENCODING_FILE && !identify(part, fault))
        return false;
    part->format_name = container_name(part->container);
    part->codec = codecs[part->container] ? codecs[part->container] : &codec_sndfile;
    if (!(part->state = calloc(1, part->codec->state_bytes)))
        return byte_range_no_memory(range, fault);
    if (!part->codec->open(part, fault) || (range->failed && !part_refuse_headers(part, fault))) {
        part_close(part);
        return false;
    }
    part->format.frames = MIN(MAX(part->format.frames, 0), MAX_FRAMES);
    if (!part->loop.named)
        part->loop = tags_loop(&part->tags, part->format.rate);
    speakers_from_mask(&part->format, part->tags.channel_mask);
    int64_t end = MAX(part->next_offset, range->start + range->length);
    part->next_offset = end > offset && end < range->input.length ? end : 0;
    return true;
}

void part_close(struct part *part)
{
    if (part->state)
        part->codec->close(part);
    free(part->state);
    part->state = NULL;
}
