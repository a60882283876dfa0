/* An OpenAL source with its buffers, and what was last said to it. Audio thread. */
#pragma once

#include "daemon/base/openal.h"
#include "daemon/mixer/antialias.h"
#include "daemon/mixer/mix_matrix.h"
#include "daemon/mixer/resamplers.h"
#include "daemon/mixer/reverb_law.h"
#include "daemon/scene/voice.h"

/* Enough pieces for a whole fade at the highest pitch. Most sources only ever fill two or three. */
enum { SOURCE_BUFFERS = 24 };

/* What every source of a mixer has in common. */
struct source_setup {
    ALuint filter; /* copied by the source that it is given to; 0 without EFX */
    int sends;
    struct resamplers resamplers;
    enum reverb_law reverb_law;
};

/* The pieces that are queued, as places on the voice's timeline. */
struct queue {
    int64_t start, end;
    int lengths[SOURCE_BUFFERS];
    int first, count;
    ALuint idle[SOURCE_BUFFERS]; /* a stack, so that the same few are used over and over */
    int idle_count;
};

struct send {
    ALuint slot;
    float gain, gain_hf;
};

/* What a source is to sound like. The filters' gains are fractions of `gain`. */
struct source_state {
    struct vec3 direction;
    float pitch, gain;
    int resampler;
    struct send direct, sends[2];
};

struct source {
    ALuint id, buffers[SOURCE_BUFFERS];
    struct list link;

    /* From here on, everything belongs to one use. */
    struct queue queue;
    struct source_state state;
    bool playing, positioned;
    bool bypassed; /* it has not been through OpenAL in this use */
    struct fold fold;
    float pan;
    int32_t repeat;
    double ramp_start;    /* of a fade that is in the samples */
    double ramp_frames;   /* negative if it falls */
    float dry, wet, slew; /* on their way to the voice's */
    double lead;          /* over the voice's own place, when last read */
    int nudge;
    int tail_blocks;
    float tail_fade;            /* gain lost in a block */
    struct antialias antialias; /* last, since few sources ever touch its memory */
};

/* Fails when the driver has no more. */
bool source_init(struct source *source);
void source_finish(struct source *source);

/* The one place where a source changes owner: it stops, and every property becomes as on a new one. */
void source_reset(struct source *source, const struct source_setup *setup);

/* Tells OpenAL whatever differs from the last state. */
void source_apply(struct source *source, const struct source_setup *setup, const struct source_state *state);

void source_queue(struct source *source, const float *samples, int frames, int rate);
/* Takes back the pieces that end at or before a place that the source has reached. */
void source_unqueue(struct source *source, double place);
/* Where on the timeline it plays. */
double source_place(const struct source *source);
