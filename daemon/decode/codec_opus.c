/* One link of Ogg Opus, through libopusfile. It applies the output gain that the header asks for. */
#include "daemon/decode/ogg.h"
#include "daemon/decode/part.h"
#include "daemon/decode/speakers.h"

#include <limits.h>
#include <opusfile.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    OPUS_RATE = 48000,
    /* An Opus decoder only converges on the samples of an unbroken decode. The 80 ms that libopusfile allows
     * for that leave an error that can be heard at a loop's seam. */
    PREROLL_FRAMES = OPUS_RATE / 2,
};

struct opus {
    OggOpusFile *file;
    bool starts_before_zero;
};

static int on_read(void *context, unsigned char *bytes, int count)
{
    struct part *part = context;
    size_t got = ((struct opus *)part->state)->starts_before_zero
                     ? ogg_read_with_later_timestamps(&part->range, part->ogg_serial, bytes, (size_t)count)
                     : byte_range_read(&part->range, bytes, (size_t)count);
    return part->range.failed ? -1 : (int)got;
}

static int on_seek(void *part, opus_int64 offset, int whence)
{
    return byte_range_seek(&((struct part *)part)->range, offset, whence) < 0 ? -1 : 0;
}

static opus_int64 on_tell(void *part)
{
    return ((struct part *)part)->range.cursor;
}

/* libopusfile refuses the mapping families whose channels are not speakers: 2 (ambisonics) and 255 (unnamed).
 * They decode just as family 1 does, so the library is shown a first page that says 1. */
static void patch_mapping_family(struct byte_range *range)
{
    enum { HEADER_BYTES = 28, FAMILY_AT = 18 };
    uint8_t bytes[BYTE_RANGE_PATCH_BYTES] = {0}, *body = bytes + HEADER_BYTES;
    size_t got = byte_range_peek(range, 0, bytes, sizeof bytes), size = HEADER_BYTES + (size_t)body[-1];
    if (size > got || memcmp(body, "OpusHead", 8) != 0 || (body[FAMILY_AT] != 2 && body[FAMILY_AT] != 255))
        return;
    body[FAMILY_AT] = 1;
    ogg_page_checksum_set(&(ogg_page){bytes, HEADER_BYTES, body, body[-1]});
    byte_range_patch(range, 0, bytes, size);
}

static bool opus_open(struct part *part, struct fault *fault)
{
    static const OpusFileCallbacks callbacks = {.read = on_read, .seek = on_seek, .tell = on_tell};
    struct opus *opus = part->state;
    patch_mapping_family(&part->range);
    int error = 0;
    opus->file = op_open_callbacks(part, &callbacks, NULL, 0, &error);
    if (error == OP_EBADTIMESTAMP) {
        opus->starts_before_zero = true;
        byte_range_seek(&part->range, 0, SEEK_SET);
        opus->file = op_open_callbacks(part, &callbacks, NULL, 0, NULL);
    }
    if (!opus->file)
        return part_refuse_headers(part, fault);
    if (!part_set_format(part, OPUS_RATE, op_channel_count(opus->file, 0), fault))
        return false;
    speakers_vorbis(&part->format);
    part->format.frames = op_pcm_total(opus->file, 0);
    part->preroll_frames = PREROLL_FRAMES;
    const OpusTags *list = op_tags(opus->file, 0);
    for (int i = 0; i < list->comments; i++)
        tags_add_comment(&part->tags, list->user_comments[i], (size_t)list->comment_lengths[i]);
    return true;
}

static void opus_close(struct part *part)
{
    op_free(((struct opus *)part->state)->file);
}

static int64_t opus_read(struct part *part, float *samples, int64_t frames)
{
    struct opus *opus = part->state;
    int room = (int)MIN(frames * part->format.channels, INT_MAX), link, got;
    while ((got = op_read_float(opus->file, samples, room, &link)) == OP_HOLE || got == OP_EBADPACKET)
        part->flaw = FLAW_DAMAGED;
    return got > 0 && link == 0 ? got : 0;
}

static bool opus_seek(struct part *part, int64_t frame)
{
    return op_pcm_seek(((struct opus *)part->state)->file, frame) == 0;
}

const struct codec codec_opus = {sizeof(struct opus), opus_open, opus_close, opus_read, opus_seek};
