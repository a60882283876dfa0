#include "daemon/decode/decoder.h"

#include "daemon/decode/converter.h"
#include "daemon/decode/part.h"
#include "daemon/decode/samples.h"
#include "protocol/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    SCRATCH_SAMPLES = 4096,
    MAX_PADDING_S = 10, /* the most silence that makes up an estimated length */
};

/* Where one part of the file lies: its first byte in the input, and its frames in the whole sound. */
struct extent {
    int64_t offset, first_frame, end_frame;
};

struct decoder {
    struct format format;
    enum length_kind length_kind;
    struct loop loop;
    int sample_bytes;
    const char *flaw;
    struct extent *extents;
    size_t extent_count;

    const struct extent *current; /* the one that `part` has open */
    struct part part;
    struct converter *converter; /* NULL unless the part's format differs from the sound's */
    int64_t position;

    struct fault failure;
    char warning[FAULT_MESSAGE_BYTES];
};

static bool add_extent(struct decoder *decoder, const struct part *part, int64_t offset, struct fault *fault)
{
    struct extent *extents = reallocarray(decoder->extents, decoder->extent_count + 1, sizeof *extents);
    if (!extents)
        return byte_range_no_memory(&part->range, fault);
    int64_t first = decoder->format.frames;
    int64_t frames = part->format.frames * decoder->format.rate / part->format.rate;
    decoder->format.frames = MIN(first + frames, MAX_FRAMES);
    extents[decoder->extent_count++] = (struct extent){offset, first, decoder->format.frames};
    decoder->current = decoder->extents = extents;
    decoder->sample_bytes = MAX(decoder->sample_bytes, part->sample_bytes);
    decoder->flaw = part->flaw ? part->flaw : decoder->flaw;
    if (!part->length_is_exact)
        decoder->length_kind = LENGTH_ESTIMATED;
    return true;
}

/* The first part gives the sound its format and its loop, and stays open. Each later part is opened only to
 * learn its length. The first thing that is not a sound, which is usually a tag, ends the list. */
static bool list_parts(struct decoder *decoder, struct fault *fault)
{
    decoder->format = decoder->part.format;
    decoder->format.frames = 0;
    decoder->loop = decoder->part.loop;
    struct part later = {.range = decoder->part.range};
    struct fault refusal = {0};
    bool added = add_extent(decoder, &decoder->part, 0, fault);
    for (int64_t offset = decoder->part.next_offset; added && offset > 0; offset = later.next_offset) {
        if (!part_open(&later, offset, &refusal)) {
            if (later.container != CONTAINER_MPEG)
                decoder->flaw = FLAW_DAMAGED;
            break;
        }
        added = add_extent(decoder, &later, offset, fault);
        part_close(&later);
    }
    if (refusal.code == FAULT_NO_MEMORY)
        return byte_range_no_memory(&later.range, fault);
    if (added && (decoder->format.frames == 0 || later.range.failed))
        return byte_range_refuse(&later.range, fault, "the %s file %s", decoder->part.format_name,
                                 decoder->flaw ? "is truncated or damaged before its first frame"
                                               : "is empty (0 frames)");
    return added;
}

struct decoder *decoder_open(const struct media_input *input, struct fault *fault)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", input->name);
        return NULL;
    }
    if (!byte_range_init(&decoder->part.range, input, fault) || !part_open(&decoder->part, 0, fault) ||
        !list_parts(decoder, fault)) {
        decoder_close(decoder);
        return NULL;
    }
    loop_fit(&decoder->loop, &decoder->format, decoder->warning, sizeof decoder->warning);
    return decoder;
}

void decoder_close(struct decoder *decoder)
{
    if (!decoder)
        return;
    converter_close(decoder->converter);
    part_close(&decoder->part);
    free(decoder->extents);
    free(decoder);
}

/* Moves to the start of a part, or to a later frame from which decoding reaches `frame` with the right
 * samples. Opening the part again is the way back for a codec that cannot seek. */
static bool move_before(struct decoder *decoder, const struct extent *extent, int64_t frame)
{
    struct part *part = &decoder->part;
    converter_close(decoder->converter);
    decoder->converter = NULL;
    bool entering = extent != decoder->current;
    decoder->current = extent;
    if (entering && !part_open(part, extent->offset, &decoder->failure))
        return false;
    int rate = decoder->format.rate;
    int64_t from = MAX(frame - extent->first_frame - part->preroll_frames * rate / part->format.rate, 0);
    /* Frames at two rates line up at each whole second, and a resampler needs some frames to settle. */
    if (part->format.rate != rate)
        from = MAX(from / rate - 1, 0) * rate;
    if ((from > 0 || !entering) && !part->codec->seek(part, from * part->format.rate / rate)) {
        from = 0;
        if (!part_open(part, extent->offset, &decoder->failure))
            return false;
    }
    decoder->position = extent->first_frame + from;
    return !converter_is_needed(&part->format, &decoder->format) ||
           (decoder->converter = converter_open(part, &decoder->format)) ||
           byte_range_no_memory(&part->range, &decoder->failure);
}

/* Deals with a part that has run out of frames before its length, because some were lost to damage. Returns
 * how many frames of silence it has put in their place. An estimate that is far off is lowered instead,
 * because a small file can claim to last for years. */
static int64_t make_up_length(struct decoder *decoder, float *samples, int64_t frames, int64_t missing)
{
    decoder->flaw = FLAW_DAMAGED;
    if (decoder->part.length_is_exact || missing <= MAX_PADDING_S * (int64_t)decoder->format.rate) {
        memset(samples, 0, (size_t)(frames * decoder->format.channels) * sizeof *samples);
        return frames;
    }
    decoder->format.frames = decoder->position;
    loop_fit(&decoder->loop, &decoder->format, decoder->warning, sizeof decoder->warning);
    if (decoder->position == 0)
        byte_range_refuse(&decoder->part.range, &decoder->failure, "it is damaged before its first frame");
    return 0;
}

/* Returns 0 at the end and after a failure. */
static int64_t read_some(struct decoder *decoder, float *samples, int64_t frames)
{
    struct part *part = &decoder->part;
    if (decoder->failure.code || decoder->position == decoder->format.frames)
        return 0;
    while (decoder->position == decoder->current->end_frame)
        if (!move_before(decoder, decoder->current + 1, decoder->position))
            return 0;
    int64_t left = MIN(decoder->current->end_frame, decoder->format.frames) - decoder->position;
    frames = MIN(frames, left);
    int64_t got = decoder->converter ? converter_read(decoder->converter, samples, frames)
                                     : part->codec->read(part, samples, frames);
    if (part->range.failed)
        return byte_range_refuse(&part->range, &decoder->failure, "it cannot be read");
    if (got == 0)
        got = make_up_length(decoder, samples, frames, left);
    decoder->flaw = decoder->flaw ? decoder->flaw : part->flaw;
    decoder->position += got;
    return got;
}

int64_t decoder_read(struct decoder *decoder, float *samples, int64_t frames)
{
    int64_t done = 0, got = 1;
    while (done < frames && got > 0) {
        got = read_some(decoder, samples + done * decoder->format.channels, frames - done);
        done += got;
    }
    samples_clamp(samples, (size_t)(done * decoder->format.channels));
    return done;
}

bool decoder_seek(struct decoder *decoder, int64_t frame)
{
    if (decoder->failure.code || frame < 0 || frame > decoder->format.frames)
        return false;
    if (frame == decoder->format.frames) { /* codecs disagree on whether they can seek to the end */
        decoder->position = frame;
        return true;
    }
    const struct extent *extent = decoder->extents;
    while (frame >= extent->end_frame)
        extent++;
    int64_t ahead = frame - decoder->position;
    if ((ahead < 0 || ahead > decoder->part.preroll_frames) && !move_before(decoder, extent, frame))
        return false;
    float scratch[SCRATCH_SAMPLES];
    int64_t room = SCRATCH_SAMPLES / decoder->format.channels;
    while (decoder->position < frame)
        if (read_some(decoder, scratch, MIN(room, frame - decoder->position)) == 0)
            return false;
    return true;
}

bool decoder_failed(const struct decoder *decoder, struct fault *fault)
{
    if (decoder->failure.code)
        *fault = decoder->failure;
    return decoder->failure.code != FAULT_NONE;
}

const char *decoder_warning(struct decoder *decoder)
{
    const char *flaw = decoder->flaw ? decoder->flaw : "";
    char loop[128], text[FAULT_MESSAGE_BYTES] = "";
    loop_fit(&decoder->loop, &decoder->format, loop, sizeof loop);
    if (flaw[0] || loop[0])
        snprintf(text, sizeof text, NAME_PREFIX "%s%s%s", decoder_name(decoder), flaw,
                 flaw[0] && loop[0] ? "; " : "", loop);
    text_copy(decoder->warning, sizeof decoder->warning, text, strlen(text));
    return decoder->warning;
}

const struct format *decoder_format(const struct decoder *decoder)
{
    return &decoder->format;
}

enum length_kind decoder_length_kind(const struct decoder *decoder)
{
    return decoder->length_kind;
}

int decoder_sample_bytes(const struct decoder *decoder)
{
    return decoder->sample_bytes;
}

const char *decoder_name(const struct decoder *decoder)
{
    return decoder->part.range.input.name;
}
