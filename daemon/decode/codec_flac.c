/* FLAC, alone or inside Ogg, through libFLAC. The library decodes a block at a time into a callback. */
#include "daemon/decode/part.h"

#include <FLAC/stream_decoder.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct flac {
    FLAC__StreamDecoder *decoder;
    FLAC__StreamMetadata_StreamInfo info;
    int64_t first_number; /* FLAC numbers its frames, and a file cut from a longer one does not start at 0 */
    bool lost_sync;       /* since the last block */

    float *block;
    size_t block_capacity; /* samples */
    int64_t block_number;  /* of its first frame */
    int64_t block_frames, block_used;
};

static FLAC__StreamDecoderReadStatus on_read(const FLAC__StreamDecoder *decoder, FLAC__byte *bytes,
                                             size_t *count, void *part)
{
    (void)decoder;
    *count = byte_range_read(&((struct part *)part)->range, bytes, *count);
    return *count ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
                  : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderSeekStatus on_seek(const FLAC__StreamDecoder *decoder, FLAC__uint64 offset,
                                             void *part)
{
    (void)decoder;
    return byte_range_seek(&((struct part *)part)->range, (int64_t)offset, SEEK_SET) < 0
               ? FLAC__STREAM_DECODER_SEEK_STATUS_ERROR
               : FLAC__STREAM_DECODER_SEEK_STATUS_OK;
}

static FLAC__StreamDecoderTellStatus on_tell(const FLAC__StreamDecoder *decoder, FLAC__uint64 *offset,
                                             void *part)
{
    (void)decoder;
    *offset = (FLAC__uint64)((struct part *)part)->range.cursor;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderLengthStatus on_length(const FLAC__StreamDecoder *decoder, FLAC__uint64 *length,
                                                 void *part)
{
    (void)decoder;
    *length = (FLAC__uint64)((struct part *)part)->range.length;
    return FLAC__STREAM_DECODER_LENGTH_STATUS_OK;
}

/* libFLAC asks this with bytes still buffered, so the end is left for on_read to report. */
static FLAC__bool on_eof(const FLAC__StreamDecoder *decoder, void *part)
{
    (void)decoder;
    return ((struct part *)part)->range.failed;
}

static void on_error(const FLAC__StreamDecoder *decoder, FLAC__StreamDecoderErrorStatus status, void *part)
{
    (void)decoder, (void)status;
    ((struct flac *)((struct part *)part)->state)->lost_sync = true;
}

static void on_metadata(const FLAC__StreamDecoder *decoder, const FLAC__StreamMetadata *block, void *context)
{
    (void)decoder;
    struct part *part = context;
    const FLAC__StreamMetadata_VorbisComment *list = &block->data.vorbis_comment;
    if (block->type == FLAC__METADATA_TYPE_STREAMINFO)
        ((struct flac *)part->state)->info = block->data.stream_info;
    for (uint32_t i = 0; block->type == FLAC__METADATA_TYPE_VORBIS_COMMENT && i < list->num_comments; i++)
        tags_add_comment(&part->tags, (const char *)list->comments[i].entry, list->comments[i].length);
}

static FLAC__StreamDecoderWriteStatus on_block(const FLAC__StreamDecoder *decoder, const FLAC__Frame *frame,
                                               const FLAC__int32 *const planes[], void *context)
{
    (void)decoder;
    struct part *part = context;
    struct flac *flac = part->state;
    size_t channels = frame->header.channels, frames = frame->header.blocksize;
    if (frames * channels > flac->block_capacity) {
        free(flac->block);
        flac->block = malloc(frames * channels * sizeof *flac->block);
        flac->block_capacity = flac->block ? frames * channels : 0;
    }
    if (!flac->block || channels != (size_t)part->format.channels)
        return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    float scale = ldexpf(1, 1 - (int)frame->header.bits_per_sample);
    for (size_t channel = 0; channel < channels; channel++)
        for (size_t i = 0; i < frames; i++)
            flac->block[i * channels + channel] = (float)planes[channel][i] * scale;
    flac->block_number = (int64_t)frame->header.number.sample_number;
    flac->block_frames = (int64_t)frames;
    flac->block_used = 0;
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static bool next_block(struct flac *flac)
{
    flac->block_frames = flac->block_used = 0;
    flac->lost_sync = false;
    while (flac->block_frames == 0 && FLAC__stream_decoder_process_single(flac->decoder) &&
           FLAC__stream_decoder_get_state(flac->decoder) < FLAC__STREAM_DECODER_END_OF_STREAM)
        continue;
    return flac->block_frames > 0;
}

/* Returns the number after that of the last frame. The header cannot be trusted for this: an encoder that
 * writes to a pipe leaves 0 there, and a truncated file claims too much. */
static int64_t find_end_number(struct part *part)
{
    struct flac *flac = part->state;
    int64_t end = 0, offset = part->range.length;
    for (int64_t back = 8192; end == 0 && offset > 0 && back <= 64 * MAX_JUNK_BYTES; back *= 2) {
        offset = MAX(part->range.length - back, 0);
        FLAC__stream_decoder_flush(flac->decoder);
        byte_range_seek(&part->range, offset, SEEK_SET);
        while (next_block(flac))
            end = flac->block_number + flac->block_frames;
    }
    return end;
}

/* A file that is not as its header describes it may be several files end to end. */
static int64_t measure(struct part *part)
{
    static const char header[] = {'f', 'L', 'a', 'C', 0, 0, 0, FLAC__STREAM_METADATA_STREAMINFO_LENGTH};
    struct byte_range *range = &part->range;
    const FLAC__StreamMetadata_StreamInfo *info = &((struct flac *)part->state)->info;
    int64_t claimed = (int64_t)info->total_samples, end = find_end_number(part);
    if (end == claimed && range->length / (claimed / MAX(info->min_blocksize, 1) + 1) <= info->max_framesize)
        return end;
    int64_t next = byte_range_find(range, 1, range->length, header, sizeof header);
    if (next < 0 || part->container != CONTAINER_FLAC)
        return end;
    byte_range_narrow(range, 0, next);
    return find_end_number(part);
}

static bool read_first_block(struct flac *flac)
{
    return FLAC__stream_decoder_reset(flac->decoder) && next_block(flac);
}

static bool flac_open(struct part *part, struct fault *fault)
{
    struct flac *flac = part->state;
    if (!(flac->decoder = FLAC__stream_decoder_new()))
        return byte_range_no_memory(&part->range, fault);
    FLAC__stream_decoder_set_metadata_respond(flac->decoder, FLAC__METADATA_TYPE_VORBIS_COMMENT);
    FLAC__stream_decoder_set_ogg_serial_number(flac->decoder, (int32_t)part->ogg_serial);
    if ((part->container == CONTAINER_FLAC
             ? FLAC__stream_decoder_init_stream
             : FLAC__stream_decoder_init_ogg_stream)(flac->decoder, on_read, on_seek, on_tell, on_length,
                                                     on_eof, on_block, on_metadata, on_error, part) ||
        !FLAC__stream_decoder_process_until_end_of_metadata(flac->decoder) || flac->info.channels == 0)
        return part_refuse_headers(part, fault);
    if (!part_set_format(part, flac->info.sample_rate, (int)flac->info.channels, fault))
        return false;
    part->sample_bytes = (int)(flac->info.bits_per_sample + 7) / 8;
    int64_t end = measure(part);
    if (read_first_block(flac)) {
        flac->first_number = flac->block_number;
        part->format.frames = end - flac->first_number;
    }
    if (end < (int64_t)flac->info.total_samples)
        part->flaw = FLAW_TRUNCATED;
    return true;
}

static void flac_close(struct part *part)
{
    struct flac *flac = part->state;
    if (flac->decoder)
        FLAC__stream_decoder_delete(flac->decoder);
    free(flac->block);
}

static int64_t flac_read(struct part *part, float *samples, int64_t frames)
{
    struct flac *flac = part->state;
    if (flac->block_used == flac->block_frames) {
        if (!next_block(flac))
            return 0;
        if (flac->lost_sync)
            part->flaw = FLAW_DAMAGED;
    }
    frames = MIN(frames, flac->block_frames - flac->block_used);
    memcpy(samples, flac->block + flac->block_used * part->format.channels,
           (size_t)(frames * part->format.channels) * sizeof *samples);
    flac->block_used += frames;
    return frames;
}

/* The library hands the callback the rest of the block, from the frame that was asked for. */
static bool flac_seek(struct part *part, int64_t frame)
{
    struct flac *flac = part->state;
    return frame == 0 ? read_first_block(flac)
                      : FLAC__stream_decoder_seek_absolute(flac->decoder,
                                                           (FLAC__uint64)(flac->first_number + frame));
}

const struct codec codec_flac = {sizeof(struct flac), flac_open, flac_close, flac_read, flac_seek};
