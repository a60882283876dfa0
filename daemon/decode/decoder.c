#include "daemon/decode/decoder.h"

#include "daemon/decode/codec.h"
#include "daemon/decode/decoder_internal.h"
#include "daemon/decode/samples.h"
#include "protocol/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCRATCH_SAMPLES = 4096,
    TAIL_FRAMES = 4096, /* decoded to prove a length */
};

struct decoder {
    struct media_input input;
    const struct codec *codec; /* NULL while the track is closed, after it failed to reopen */
    struct track track;

    /* These outlive a reopening of the track. */
    struct format format;
    struct loop loop;
    int sample_bytes;
    int64_t claimed_frames;
    bool measured;
    const char *flaw;
    char warning[FAULT_MESSAGE_BYTES];

    int64_t position;
    bool proven; /* the position has been reached by decoding: a seek may succeed beyond the true end */
    bool ended;
};

/* Fits the loop to the length, and words the warning. */
static void review(struct decoder *decoder)
{
    char flaw[128] = "", loop[128] = "", text[FAULT_MESSAGE_BYTES];
    if (decoder->format.frames < decoder->claimed_frames)
        snprintf(flaw, sizeof flaw,
                 "it is truncated or damaged, and only %" PRId64 " of its %" PRId64 " frames play",
                 decoder->format.frames, decoder->claimed_frames);
    else if (decoder->flaw)
        snprintf(flaw, sizeof flaw, "%s", decoder->flaw);
    if (decoder->format.frames > 0 || decoder->measured)
        loop_fit(&decoder->loop, &decoder->format, loop, sizeof loop);
    text[0] = '\0';
    if (flaw[0] || loop[0])
        snprintf(text, sizeof text, NAME_PREFIX "%s%s%s", decoder->input.name, flaw,
                 flaw[0] && loop[0] ? "; " : "", loop);
    text_copy(decoder->warning, sizeof decoder->warning, text, strlen(text));
}

struct decoder *decoder_open(const struct media_input *input, struct fault *fault)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", input->name);
        return NULL;
    }
    decoder->input = *input;
    decoder->codec = track_open(&decoder->track, input, fault);
    if (!decoder->codec) {
        free(decoder);
        return NULL;
    }
    decoder->format = decoder->track.format;
    decoder->loop = decoder->track.loop;
    decoder->sample_bytes = decoder->track.sample_bytes;
    decoder->claimed_frames = decoder->format.frames;
    decoder->flaw = decoder->track.flaw;
    decoder->proven = true;
    review(decoder);
    return decoder;
}

static void close_track(struct decoder *decoder)
{
    if (decoder->codec)
        decoder->codec->close(&decoder->track);
    decoder->codec = NULL;
}

void decoder_close(struct decoder *decoder)
{
    if (!decoder)
        return;
    close_track(decoder);
    free(decoder);
}

/* The way back to frame 0 that works for every codec, whatever state a failed seek has left it in. */
static bool reopen(struct decoder *decoder, struct fault *fault)
{
    close_track(decoder);
    decoder->codec = track_open(&decoder->track, &decoder->input, fault);
    const struct format *now = &decoder->track.format;
    if (decoder->codec && (now->rate != decoder->format.rate || now->channels != decoder->format.channels)) {
        close_track(decoder);
        byte_range_refuse(&decoder->track.range, fault, "it was overwritten while it was open");
    }
    decoder->position = 0;
    decoder->proven = true;
    decoder->ended = !decoder->codec;
    return decoder->codec != NULL;
}

/* Wherever decoding runs out is the true length, be it in a measurement, a load or a file that has shrunk. */
static void reach_end(struct decoder *decoder)
{
    decoder->ended = true;
    if (decoder->track.flaw)
        decoder->flaw = decoder->track.flaw;
    if (decoder->proven) {
        if (decoder->measured && decoder->claimed_frames < decoder->format.frames)
            decoder->claimed_frames = decoder->format.frames;
        decoder->format.frames = decoder->position;
        decoder->measured = true;
    } else if (decoder->measured) {
        decoder->flaw = FLAW_TRUNCATED;
    }
    review(decoder);
}

static int64_t decode(struct decoder *decoder, float *samples, int64_t frames)
{
    if (decoder->measured && frames > decoder->format.frames - decoder->position)
        frames = decoder->format.frames - decoder->position;
    int64_t done = 0;
    while (done < frames && !decoder->ended) {
        float *next = samples + done * decoder->format.channels;
        int64_t got = decoder->codec->read(&decoder->track, next, frames - done);
        done += got;
        decoder->position += got;
        if (got > 0)
            decoder->proven = true;
        else
            reach_end(decoder);
    }
    return done;
}

static bool skip_to(struct decoder *decoder, int64_t frame)
{
    float scratch[SCRATCH_SAMPLES];
    int64_t room = SCRATCH_SAMPLES / decoder->format.channels;
    while (decoder->position < frame) {
        int64_t left = frame - decoder->position;
        if (decode(decoder, scratch, left < room ? left : room) == 0)
            return false;
    }
    return true;
}

/* Has the codec seek, to the frame less its preroll. */
static bool jump_before(struct decoder *decoder, int64_t frame)
{
    int64_t from = frame - decoder->track.preroll_frames;
    if (!decoder->codec || from < 0 || !decoder->codec->seek(&decoder->track, from))
        return false;
    decoder->position = from;
    decoder->proven = from == 0;
    decoder->ended = false;
    return true;
}

static bool seek(struct decoder *decoder, int64_t frame, struct fault *fault)
{
    int64_t ahead = frame - decoder->position;
    bool near = !decoder->ended && ahead >= 0 && ahead <= decoder->track.preroll_frames;
    return (near || jump_before(decoder, frame) || reopen(decoder, fault)) && skip_to(decoder, frame);
}

bool decoder_seek(struct decoder *decoder, int64_t frame)
{
    if (frame < 0 || (decoder->measured && frame > decoder->format.frames))
        return false;
    if (decoder->measured && frame == decoder->format.frames) {
        /* Codecs disagree on whether the end can be sought. */
        decoder->position = frame;
        decoder->ended = true;
        return true;
    }
    struct fault ignored;
    return seek(decoder, frame, &ignored);
}

/* Decodes only the tail when that is where the header puts it, and otherwise everything. */
static bool find_end(struct decoder *decoder, struct fault *fault)
{
    if (jump_before(decoder, decoder->claimed_frames - TAIL_FRAMES))
        skip_to(decoder, INT64_MAX);
    if (!decoder->measured) {
        if (!reopen(decoder, fault))
            return false;
        skip_to(decoder, INT64_MAX);
    }
    return true;
}

bool decoder_measure(struct decoder *decoder, struct fault *fault)
{
    if (!decoder->measured && !find_end(decoder, fault))
        return false;
    if (decoder->format.frames == 0)
        return decoder_refuse_silence(decoder, fault);
    return seek(decoder, 0, fault);
}

int64_t decoder_read(struct decoder *decoder, float *samples, int64_t frames)
{
    int64_t got = decode(decoder, samples, frames);
    samples_clamp(samples, (size_t)(got * decoder->format.channels));
    return got;
}

const struct format *decoder_format(const struct decoder *decoder)
{
    return &decoder->format;
}

const char *decoder_warning(const struct decoder *decoder)
{
    return decoder->warning;
}

const char *decoder_name(const struct decoder *decoder)
{
    return decoder->input.name;
}

int decoder_sample_bytes(const struct decoder *decoder)
{
    return decoder->sample_bytes;
}

bool decoder_refuse_silence(const struct decoder *decoder, struct fault *fault)
{
    bool flawed = decoder->flaw || decoder->claimed_frames > 0;
    return byte_range_refuse(
        &decoder->track.range, fault, "the %s file %s", container_name(decoder->track.container),
        flawed ? "is truncated or damaged before its first frame" : "is empty (0 frames)");
}
