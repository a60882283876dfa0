/* MP3 and the other layers of MPEG audio, through libmpg123. These have no signature, so anything that is not
 * another format is tried here. A part is one run: MPEG frames of one format, with nothing between them. */
#include "daemon/decode/part.h"

#include <mpg123.h>
#include <stdio.h>
#include <string.h>

enum {
    CONVINCING_RUN = 4, /* MPEG frames; a shorter run turns up by chance in pictures and raw PCM */
    MAX_INFO_BYTES = 2881,
    DECODER_DELAY_FRAMES = 529,
    /* An MPEG frame's data may start many MPEG frames before it (85 at 8 kbit/s), and libmpg123 allows 4. */
    PREROLL_FRAMES = 96 * 576,
};

struct mpeg {
    mpg123_handle *handle;
    int64_t skipped_frames; /* the silence that the encoder and the decoder add at the start */
};

struct run {
    int64_t start, end, count;
    struct mpg123_frameinfo info;
    bool leads; /* the library found no MPEG frame before it */
};

static ssize_t on_read(void *range, void *bytes, size_t count)
{
    return (ssize_t)byte_range_read(range, bytes, count);
}

static off_t on_seek(void *range, off_t offset, int whence)
{
    return byte_range_seek(range, offset, whence);
}

static int channels_of(const struct mpg123_frameinfo *info)
{
    return info->mode == MPG123_M_MONO ? 1 : 2;
}

static bool sync_at(struct byte_range *range, int64_t offset)
{
    uint8_t bytes[2];
    return byte_range_peek(range, offset, bytes, 2) == 2 && bytes[0] == 0xff && bytes[1] >= 0xe0;
}

/* Quiet raw PCM is full of what look like headers of layer I or of the free format (bit rate 0), so a run of
 * those counts only at the very start. So does a run as short as a click, which an Info header may precede.
 */
static bool is_sound(struct part *part, const struct run *run)
{
    bool layer_1 = run->info.layer == 1, free_format = run->info.bitrate == 0;
    bool at_start = run->leads && sync_at(&part->range, part->tag_bytes);
    if (run->count >= CONVINCING_RUN)
        return at_start ? !(layer_1 && free_format) : !(layer_1 || free_format);
    return at_start && !layer_1 && run->start - part->tag_bytes <= MAX_INFO_BYTES;
}

/* Steps from header to header, without decoding. Returns a run with a count of 0 if there is no sound. */
static struct run find_run(struct part *part, mpg123_handle *handle)
{
    struct run run = {0};
    struct mpg123_frameinfo info;
    int64_t search_end = part->tag_bytes + mpg123_framepos(handle) + MAX_JUNK_BYTES;
    int result;
    while (((result = mpg123_framebyframe_next(handle)) == MPG123_OK || result == MPG123_NEW_FORMAT) &&
           mpg123_info(handle, &info) == MPG123_OK) {
        int64_t offset = mpg123_framepos(handle);
        if (offset != run.end || info.rate != run.info.rate || info.layer != run.info.layer ||
            channels_of(&info) != channels_of(&run.info)) {
            if (is_sound(part, &run) || offset > search_end)
                break;
            run = (struct run){.start = offset, .info = info, .leads = run.count == 0};
        }
        run.end = offset + info.framesize;
        run.count++;
    }
    if (!is_sound(part, &run))
        return (struct run){0};
    if (result != MPG123_OK && result != MPG123_NEW_FORMAT && sync_at(&part->range, run.end))
        part->flaw = FLAW_TRUNCATED;
    return run;
}

static void take_tags(struct part *part, mpg123_handle *handle)
{
    mpg123_id3v2 *tag = NULL;
    mpg123_id3(handle, NULL, &tag);
    for (size_t i = 0; tag && i < tag->extras; i++) {
        const char *key = tag->extra[i].description.p, *value = tag->extra[i].text.p;
        if (key && value)
            tags_add(&part->tags, key, strlen(key), value, strlen(value));
    }
}

/* An encoder's Info header gives the number of MPEG frames, and the silence that it added at each end. Files
 * that were joined keep the silence where they meet, as they do in other players. */
static void trim(struct part *part, struct mpeg *mpeg, int64_t count, bool last)
{
    long delay = -1, padding = -1;
    mpg123_getstate(mpeg->handle, MPG123_ENC_DELAY, &delay, NULL);
    mpg123_getstate(mpeg->handle, MPG123_ENC_PADDING, &padding, NULL);
    part->format.frames = count * mpg123_spf(mpeg->handle);
    if (delay < 0 || !part->first)
        return;
    int64_t claimed = mpg123_framelength(mpeg->handle);
    mpeg->skipped_frames = delay + DECODER_DELAY_FRAMES;
    part->format.frames -= mpeg->skipped_frames;
    if (last && count == claimed && padding > DECODER_DELAY_FRAMES)
        part->format.frames -= padding - DECODER_DELAY_FRAMES;
    if (count < claimed && !part->flaw)
        part->flaw = FLAW_DAMAGED;
}

static bool mpeg_seek(struct part *part, int64_t frame)
{
    struct mpeg *mpeg = part->state;
    return mpg123_seek(mpeg->handle, frame + mpeg->skipped_frames, SEEK_SET) == frame + mpeg->skipped_frames;
}

static bool mpeg_open(struct part *part, struct fault *fault)
{
    struct mpeg *mpeg = part->state;
    struct byte_range *range = &part->range;
    mpg123_handle *handle = mpeg->handle = mpg123_new(NULL, NULL);
    if (!handle)
        return byte_range_no_memory(range, fault);
    mpg123_param(handle, MPG123_FLAGS, MPG123_QUIET | MPG123_FORCE_FLOAT, 0);
    mpg123_param(handle, MPG123_RESYNC_LIMIT, MAX_JUNK_BYTES, 0);
    mpg123_replace_reader_handle(handle, on_read, on_seek, NULL);
    struct run run =
        mpg123_open_handle(handle, range) == MPG123_OK ? find_run(part, handle) : (struct run){0};
    if (run.count == 0)
        return part->chunks.wav_codec ? part_refuse_headers(part, fault) : refuse_unknown(range, fault);
    take_tags(part, handle);
    bool last = find_run(part, handle).count == 0;

    /* The library starts again with only the run. It steps over an Info header that it finds first, so one
     * may lie before a run that leads, and may be the first MPEG frame of any other. */
    int64_t start = run.leads ? 0 : run.start;
    byte_range_narrow(range, start, run.end - start);
    if (mpg123_open_handle(handle, range) != MPG123_OK ||
        mpg123_getformat(handle, NULL, NULL, NULL) != MPG123_OK)
        return part_refuse_headers(part, fault);
    trim(part, mpeg, run.count - (start + mpg123_framepos(handle) > run.start), last);
    part->length_is_exact = true;
    part->preroll_frames = PREROLL_FRAMES;
    return part_set_format(part, run.info.rate, channels_of(&run.info), fault) &&
           (part->format.frames <= 0 || mpeg_seek(part, 0) || part_refuse_headers(part, fault));
}

static void mpeg_close(struct part *part)
{
    mpg123_delete(((struct mpeg *)part->state)->handle);
}

static int64_t mpeg_read(struct part *part, float *samples, int64_t frames)
{
    size_t frame_bytes = (size_t)part->format.channels * sizeof *samples, got = 0;
    mpg123_read(((struct mpeg *)part->state)->handle, samples, (size_t)frames * frame_bytes, &got);
    return (int64_t)(got / frame_bytes);
}

const struct codec codec_mpeg = {sizeof(struct mpeg), mpeg_open, mpeg_close, mpeg_read, mpeg_seek};
