#include "daemon/mixer/sample_reader.h"

#include "daemon/media/pcm.h"
#include "daemon/media/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { METER_FRAMES = 256 };

bool feeder_init(struct feeder *feeder, int piece_frames)
{
    size_t samples = (size_t)piece_frames * MAX_SPEAKERS;
    *feeder = (struct feeder){piece_frames, calloc(samples, sizeof(float)), calloc(samples, sizeof(float))};
    return feeder->raw && feeder->folded;
}

void feeder_finish(struct feeder *feeder)
{
    free(feeder->raw);
    free(feeder->folded);
}

/* Reads as many frames as follow each other in the voice's media, and returns how many. */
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

/* Before its first place and after its last, a voice is silent. */
static void read_frames(const struct voice *voice, int64_t place, int64_t frames, float *samples)
{
    size_t channels = (size_t)voice->media.format->channels;
    int64_t done = MIN(MAX((int64_t)voice->first_place - place, 0), frames);
    memset(samples, 0, (size_t)done * channels * sizeof(float));
    for (int64_t run = 1; done < frames && run > 0; done += run)
        run = read_run(voice, place + done, frames - done, samples + (size_t)done * channels);
    memset(samples + (size_t)done * channels, 0, (size_t)(frames - done) * channels * sizeof(float));
}

static bool is_ramping(const struct source *source)
{
    return source->ramp_frames < 0 ||
           (source->ramp_frames > 0 && (double)source->queue.end - source->ramp_start < source->ramp_frames);
}

static bool is_panning(const struct source *source, const struct voice *voice)
{
    return !source->positioned && voice->sound.pan != source->pan;
}

static void ramp(const struct source *source, int frames, float *samples)
{
    double along = (double)source->queue.end - source->ramp_start;
    int channels = source->fold.outputs;
    for (int frame = 0; frame < frames; frame++) {
        double level = (along + frame) / source->ramp_frames + (source->ramp_frames < 0);
        for (int channel = 0; channel < channels; channel++)
            samples[frame * channels + channel] *= (float)MIN(MAX(level, 0), 1);
    }
}

static float *fold_piece(struct feeder *feeder, struct source *source, const struct voice *voice, int frames)
{
    if (is_panning(source, voice)) {
        struct fold before = source->fold;
        /* A jump in pan is spread over a whole piece's time, however short the pieces of a stream are. */
        float most = 2 * (float)frames / (float)feeder->piece_frames, change = voice->sound.pan - source->pan;
        source->pan = fabsf(change) <= most ? voice->sound.pan : source->pan + copysignf(most, change);
        fold_init(&source->fold, voice->media.format, before.outputs, source->pan);
        fold_blend(&before, &source->fold, feeder->raw, frames, feeder->folded);
    } else if (source->fold.identity) {
        return feeder->raw;
    } else {
        fold_apply(&source->fold, feeder->raw, frames, feeder->folded);
    }
    return feeder->folded;
}

const float *feeder_piece(struct feeder *feeder, struct source *source, const struct voice *voice, int frames)
{
    read_frames(voice, source->queue.end, frames, feeder->raw);
    antialias_apply(&source->antialias, feeder->raw, frames, voice->media.format->channels);
    float *samples = fold_piece(feeder, source, voice, frames);
    if (is_ramping(source))
        ramp(source, frames, samples);
    return samples;
}

const float *feeder_steady_piece(struct feeder *feeder, const struct source *source,
                                 const struct voice *voice, int frames)
{
    if (is_ramping(source) || is_panning(source, voice))
        return NULL;
    read_frames(voice, source->queue.end, frames, feeder->raw);
    return feeder->raw;
}

void feeder_fill(struct feeder *feeder, struct source *source, const struct voice *voice, double until)
{
    struct queue *queue = &source->queue;
    while ((double)queue->end < until && queue->idle_count) {
        int frames = feeder->piece_frames;
        if (!voice->media.pcm || !antialias_is_open(&source->antialias))
            frames = (int)MIN(ceil(until) - (double)queue->end, frames);
        source_queue(source, feeder_piece(feeder, source, voice, frames), frames, voice->media.format->rate);
    }
}

float feeder_peak(const struct voice *voice, double place)
{
    float samples[METER_FRAMES * MAX_SPEAKERS], peak = 0;
    read_frames(voice, (int64_t)ceil(place), METER_FRAMES, samples);
    for (int i = 0; i < METER_FRAMES * voice->media.format->channels; i++)
        peak = MAX(peak, fabsf(samples[i]));
    return peak;
}
