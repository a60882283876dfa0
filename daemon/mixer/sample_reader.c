#include "daemon/mixer/sample_reader.h"

#include "daemon/media/pcm.h"
#include "daemon/media/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { METER_FRAMES = 256, DECLICK_MS = 3 };
/* A stream keeps this much out of the queue, to fade out with if it runs dry. */
enum { STREAM_RESERVE_MS = 20 };

struct sample_reader {
    int chunk_frames;
    float *raw, *remixed; /* These hold a chunk before and after the source's mix matrix. */
    struct static_buffers static_buffers;
};

struct sample_reader *sample_reader_open(int chunk_frames)
{
    struct sample_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    size_t samples = (size_t)chunk_frames * MAX_SPEAKERS;
    *reader = (struct sample_reader){.chunk_frames = chunk_frames,
                                     .raw = calloc(samples, sizeof(float)),
                                     .remixed = calloc(samples, sizeof(float))};
    if (reader->raw && reader->remixed)
        return reader;
    sample_reader_close(reader);
    return NULL;
}

void sample_reader_close(struct sample_reader *reader)
{
    if (!reader)
        return;
    free(reader->raw);
    free(reader->remixed);
    free(reader);
}

/* Reads frames up to the next jump in the timeline, or the end of what a stream has. Returns how many. */
static int64_t read_run(const struct voice *voice, int64_t place, int64_t frames, float *samples)
{
    int64_t run;
    if (voice->media.pcm) {
        int64_t frame = timeline_frame(&voice->timeline, place, &run);
        run = MIN(run, frames);
        pcm_read(voice->media.pcm, frame, run, samples);
    } else {
        run = MAX(MIN(voice->supplied - place, frames), 0);
        ring_read(voice->media.ring, place, run, samples);
    }
    return run;
}

/* A fed stream that has run out would click, so its last frame is drawn out into a short ramp down to zero.
 * `beyond` is how far the samples, which are silent, start after that frame. */
static void add_declick(const struct voice *voice, int64_t beyond, int64_t frames, float *samples)
{
    int channels = voice->media.format->channels, length = voice->media.format->rate * DECLICK_MS / 1000;
    float last[MAX_SPEAKERS];
    ring_read(voice->media.ring, voice->supplied - 1, 1, last);
    for (int64_t frame = 0; frame < MIN(frames, length - beyond); frame++)
        for (int channel = 0; channel < channels; channel++)
            *samples++ = last[channel] * (float)(length - beyond - frame) / (float)length;
}

/* A voice is silent before its first place and after its last. */
static void read_frames(const struct voice *voice, int64_t place, int64_t frames, float *samples)
{
    size_t channels = (size_t)voice->media.format->channels;
    int64_t done = MIN(MAX((int64_t)voice->first_place - place, 0), frames);
    memset(samples, 0, (size_t)done * channels * sizeof(float));
    for (int64_t run = 1; done < frames && run > 0; done += run)
        run = read_run(voice, place + done, frames - done, samples + (size_t)done * channels);
    memset(samples + (size_t)done * channels, 0, (size_t)(frames - done) * channels * sizeof(float));
    if (done < frames && voice->kind == KIND_FED_STREAM && voice->supply == SUPPLY_OPEN && voice->supplied)
        add_declick(voice, place + done - voice->supplied + 1, frames - done,
                    samples + (size_t)done * channels);
}

/* Returns whether a fade, given as in struct source, changes any frame from `place` on. */
static bool fade_reaches(double start, double length, int64_t place)
{
    return length < 0 || (length > 0 && (double)place - start < length);
}

static bool is_ramping(const struct source *source)
{
    return fade_reaches(source->ramp_start, source->ramp_frames, source->queue.end);
}

static bool is_panning(const struct source *source, const struct voice *voice)
{
    return !source->positioned && voice->sound.pan != source->pan;
}

static bool is_steady(const struct source *source, const struct voice *voice)
{
    return !is_ramping(source) && !is_panning(source, voice) &&
           !source_needs_cutoffs(source, &voice->sound) && !voice->sound.cut;
}

static void fade(double start, double length, int64_t place, int frames, int channels, float *samples)
{
    if (!fade_reaches(start, length, place))
        return;
    double first = ((double)place - start) / length + (length < 0), slope = 1 / length;
    for (int frame = 0; frame < frames; frame++) {
        float level = (float)MIN(MAX(first + frame * slope, 0), 1);
        for (int channel = 0; channel < channels; channel++)
            samples[frame * channels + channel] *= level;
    }
}

/* In a handover, the fade in has the steps of the old daemon's fade out, so that the two add up to 1. */
static void apply_ramp(const struct source *source, int64_t place, int frames, int channels, float *samples)
{
    const struct seam_fade *join = &source->join;
    double start = source->ramp_start, length = source->ramp_frames;
    if (!join->frames || length < 0 || !fade_reaches(start, length, place)) {
        fade(start, length, place, frames, channels, samples);
        return;
    }
    for (int frame = 0; frame < frames; frame++) {
        double steps = MIN(MAX(((double)(place + frame) - start) / length, 0), 1) * join->steps,
               whole = floor(steps);
        float level = (float)((whole + MIN((steps - whole) / (double)join->rise, 1)) / join->steps);
        for (int channel = 0; channel < channels; channel++)
            samples[frame * channels + channel] *= level;
    }
}

static void apply_cut(const struct voice *voice, int64_t place, int frames, int channels, float *samples)
{
    const struct cut *cut = voice->sound.cut;
    if (!cut || isinf(cut->start_frame) || voice->step <= 0)
        return;
    double ahead = (double)place - voice->place - voice->source->lead;
    for (int frame = 0; frame < frames; frame++) {
        float gain = cut_gain(cut, (double)voice->place_at + (ahead + frame) / voice->step);
        for (int channel = 0; channel < channels; channel++)
            samples[frame * channels + channel] *= gain;
    }
}

static float *remix_chunk(struct sample_reader *reader, struct source *source, const struct voice *voice,
                          int frames)
{
    if (is_panning(source, voice)) {
        struct mix_matrix before = source->matrix;
        /* A jump in pan is spread over the time of a whole chunk, even when a stream's chunks are shorter. */
        float most = 2 * (float)frames / (float)reader->chunk_frames, change = voice->sound.pan - source->pan;
        source->pan = fabsf(change) <= most ? voice->sound.pan : source->pan + copysignf(most, change);
        mix_matrix_init(&source->matrix, voice->media.format, before.outputs, source->pan);
        mix_matrix_blend(&before, &source->matrix, reader->raw, frames, reader->remixed);
    } else if (source->matrix.identity) {
        return reader->raw;
    } else {
        mix_matrix_apply(&source->matrix, reader->raw, frames, reader->remixed);
    }
    return reader->remixed;
}

const float *sample_reader_chunk(struct sample_reader *reader, struct source *source,
                                 const struct voice *voice, int frames)
{
    read_frames(voice, source->queue.end, frames, reader->raw);
    antialias_apply(&source->antialias, reader->raw, frames, voice->media.format->channels);
    if (source_needs_cutoffs(source, &voice->sound))
        source->has_cutoffs = cutoffs_apply(&source->cutoffs, voice, reader->raw, frames);
    float *samples = remix_chunk(reader, source, voice, frames);
    int channels = source->matrix.outputs;
    apply_ramp(source, source->queue.end, frames, channels, samples);
    fade(source->tier.fade_start, source->tier.fade_frames, source->queue.end, frames, channels, samples);
    apply_cut(voice, source->queue.end, frames, channels, samples);
    return samples;
}

const float *sample_reader_steady_chunk(struct sample_reader *reader, const struct source *source,
                                        const struct voice *voice, int frames)
{
    if (!is_steady(source, voice))
        return NULL;
    read_frames(voice, source->queue.end, frames, reader->raw);
    return reader->raw;
}

static void apply_bed_cutoffs(const struct voice *voice, int64_t place, int frames, float *samples)
{
    struct tier *tier = &voice->source->tier;
    struct bed_cutoffs *cutoffs = &voice->source->bed_cutoffs;
    int channels = voice->media.format->channels;
    int64_t end = place + frames, fresh = MIN(MAX(tier->read_end, place), end);
    for (int64_t at = MAX(tier->filter_start, place); at < fresh; at++)
        for (int channel = 0; channel < channels; channel++)
            samples[(at - place) * channels + channel] =
                cutoffs->latest[(uint64_t)at % REREAD_FRAMES][channel];
    tier->has_cutoffs =
        cutoffs_apply(&cutoffs->filters, voice, samples + (fresh - place) * channels, (int)(end - fresh));
    for (int64_t at = MAX(end - REREAD_FRAMES, fresh); at < end; at++)
        for (int channel = 0; channel < channels; channel++)
            cutoffs->latest[(uint64_t)at % REREAD_FRAMES][channel] =
                samples[(at - place) * channels + channel];
}

void sample_reader_for_bed(const struct voice *voice, int64_t place, int frames, float *samples)
{
    struct source *source = voice->source;
    int channels = voice->media.format->channels;
    read_frames(voice, place, frames, samples);
    bool filters = source->tier.has_cutoffs || cutoffs_are_wanted(&voice->sound);
    if (filters)
        apply_bed_cutoffs(voice, place, frames, samples);
    source->tier.read_end = MAX(source->tier.read_end, place + frames);
    source->tier.filter_start = filters ? source->tier.filter_start : source->tier.read_end;
    apply_ramp(source, place, frames, channels, samples);
    fade(source->tier.fade_start, -source->tier.fade_frames, place, frames, channels, samples);
    apply_cut(voice, place, frames, channels, samples);
}

static bool has_whole_chunk(const struct sample_reader *reader, const struct source *source,
                            const struct voice *voice)
{
    if (voice->sound.cut)
        return false;
    if (voice->media.pcm)
        return !voice->media.progress;
    return voice->supplied - source->queue.end >=
           reader->chunk_frames + voice->media.format->rate * STREAM_RESERVE_MS / 1000;
}

/* Returns whether the source's filters may have to change within the time of a whole chunk. */
static bool is_retuning(const struct source *source, const struct voice *voice)
{
    return !antialias_is_open(&source->antialias) || (source_needs_cutoffs(source, &voice->sound) &&
                                                      cutoffs_are_moving(&source->cutoffs, &voice->sound));
}

/* Puts a chunk's left before its right. Each is halved, so that in one spot they add up to the mono mix. */
static const float *split_sides(struct sample_reader *reader, const float *samples, int frames)
{
    float *split = samples == reader->raw ? reader->remixed : reader->raw;
    for (ptrdiff_t frame = 0; frame < frames; frame++) {
        split[frame] = samples[2 * frame] / 2;
        split[frames + frame] = samples[2 * frame + 1] / 2;
    }
    return split;
}

/* Returns whether the source would play its next frames just as they are in the sound. */
static bool adds_nothing(const struct source *source, const struct voice *voice)
{
    return is_steady(source, voice) && source->matrix.identity && !source->has_twin &&
           antialias_is_open(&source->antialias) && source->tier.fade_frames == 0;
}

/* Queues the next chunk from a static buffer if it can, and returns whether it did. */
static bool queue_static(struct sample_reader *reader, struct source *source, const struct voice *voice)
{
    const struct pcm *pcm = voice->media.pcm;
    int64_t place = source->queue.end, frames = reader->chunk_frames;
    if (!pcm || voice->media.progress || pcm->channels > 2 || voice->timeline.repeat != 1 ||
        voice->timeline.frames > STATIC_CHUNKS_A_CLIP * frames || place % frames ||
        (double)place < voice->first_place || !adds_nothing(source, voice))
        return false;
    bool must_fill;
    struct static_buffer *buffer =
        static_buffers_find(&reader->static_buffers, pcm, place / frames, &must_fill);
    if (!buffer)
        return false;
    if (must_fill)
        read_frames(voice, place, frames, reader->raw);
    source_queue_static(source, buffer, must_fill ? reader->raw : NULL, (int)frames,
                        voice->media.format->rate);
    return true;
}

void sample_reader_fill(struct sample_reader *reader, struct source *source, const struct voice *voice,
                        double until)
{
    struct queue *queue = &source->queue;
    while ((double)queue->end < until && queue->count < SOURCE_BUFFERS) {
        if (queue_static(reader, source, voice))
            continue;
        int frames = reader->chunk_frames;
        if (!has_whole_chunk(reader, source, voice) || is_retuning(source, voice))
            frames = (int)MIN(ceil(until) - (double)queue->end, frames);
        const float *samples = sample_reader_chunk(reader, source, voice, frames);
        source_queue(source, source->has_twin ? split_sides(reader, samples, frames) : samples, frames,
                     voice->media.format->rate);
    }
}

void sample_reader_prefetch(const struct voice *voice, int64_t now, int block_frames)
{
    if (!voice->media.pcm)
        return;
    int64_t run, place = MAX((int64_t)voice_place(voice, now) - INTERPOLATOR_REACH, 0);
    int64_t frame = timeline_frame(&voice->timeline, place, &run);
    pcm_prefetch(voice->media.pcm, frame,
                 MIN(run, (int64_t)(block_frames * voice->step) + 3 * INTERPOLATOR_REACH));
}

float sample_reader_peak(const struct voice *voice, double place)
{
    float samples[METER_FRAMES * MAX_SPEAKERS], peak = 0;
    read_frames(voice, (int64_t)ceil(place), METER_FRAMES, samples);
    for (int i = 0; i < METER_FRAMES * voice->media.format->channels; i++)
        peak = MAX(peak, fabsf(samples[i]));
    return peak;
}
