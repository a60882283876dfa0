/* A source is what plays a real voice. It keeps the voice's place and gains as they are heard. Unless the
 * direct sum or the bed plays it, it borrows an OpenAL source from a loopback device, and keeps a copy of its
 * properties, so that OpenAL is told only what has changed. The mixer's files share this record, and other
 * folders hold only pointers to it. Audio thread, or the thread that renders its device. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/openal.h"
#include "daemon/base/seam.h"
#include "daemon/mixer/bed/bed.h"
#include "daemon/mixer/mix_matrix.h"
#include "daemon/mixer/resamplers.h"
#include "daemon/mixer/shaping/antialias.h"
#include "daemon/mixer/shaping/cutoffs.h"
#include "daemon/mixer/static_buffers.h"
#include "daemon/scene/records/voice.h"

/* OpenAL Soft 1.19 rounds a source's step to this unit, and so drifts by as much as 13 ms a minute. A source
 * that is a frame out runs one unit faster or slower until it is right again. That keeps the parts of a piece
 * of music in phase. */
#define STEP_UNIT (1.0 / 4096)

/* This is enough chunks for a whole fade at the highest pitch. Most sources only ever fill two or three. */
enum { SOURCE_BUFFERS = 24 };

/* No version of OpenAL Soft gives a source more sends than this. */
enum { MAX_SOURCE_SENDS = 6 };

/* The settings that all the sources of a device share. */
struct source_setup {
    /* A source copies the filter that it is given, so one of each type is enough. They are 0 without EFX. */
    ALuint lowpass, bandpass;
    /* The mix's rate reaches above the filters' corner at 5 kHz. If not, OpenAL Soft 1.19's are unstable. */
    bool has_treble;
    int sends;
    struct resamplers resamplers;
};

/* The chunks that are queued on a source. `start` and `end` are places on the voice's timeline. */
struct queue {
    int64_t start, end;
    int lengths[SOURCE_BUFFERS];
    int first, count;
    ALuint idle[SOURCE_BUFFERS]; /* This is a stack, so that the same few buffers are used again and again. */
    int idle_count;
};

/* The gains on the way to the output or to an effect, as in struct sound_send. */
struct filter {
    float gain, gain_hf, gain_lf;
    float slew; /* While `gain` is on the move, it changes by this much in each block. */
};

/* What OpenAL was last told about one of a source's outputs. The gain is a fraction of the source's. */
struct applied_filter {
    ALuint slot;
    float gain, gain_hf, gain_lf;
};

/* One send of an OpenAL source. source_sends.h decides what it carries. */
struct source_send {
    ALuint slot;
    int effect;          /* The slot plays this effect of the voice's world. */
    struct filter level; /* This moves toward the voice's send to that effect. */
    float weight;        /* The slot gets this much of it. */
    struct applied_filter applied;
};

/* How a source is to sound, apart from its filters. */
struct source_state {
    struct vec3 direction;
    float pitch, gain, spread, width;
    int resampler;
};

/* Who plays a source's samples. source_begin takes a source out of IDLE, and only source_clear puts it back.
 * So a voice that needs the other path goes through IDLE. */
enum source_path { SOURCE_IDLE, SOURCE_OPENAL, SOURCE_DIRECT_SUM };

/* A source on the path SOURCE_OPENAL goes round these states, as tier.h decides. */
enum tier_state { TIER_FULL, TIER_SINKING, TIER_BED, TIER_RISING };

struct tier {
    enum tier_state state;
    bool wants_bed;
    /* During a change of tier, OpenAL gets this fade and the bed gets the opposite. They are given as the
     * source's `ramp_start` and `ramp_frames` are. */
    double fade_start, fade_frames;
    /* The bed has reached `place` at this `step`, and is `lead` frames ahead of the voice. */
    double place, step, lead;
    float pan, matrix[2][BED_CHANNELS]; /* The bed pans a 2D sound with these. */
    bool has_cutoffs;                   /* One of the source's `bed_cutoffs` is on. */
    int64_t read_end;                   /* The bed has read the frames before this place. */
    int64_t filter_start;               /* Its cut-offs have been on since this place. */
};

/* The bed reads fewer than this many frames a second time, in the next block. */
enum { REREAD_FRAMES = 128 };

/* A filter must get each frame once, so the bed's cut-offs remember what they made of the latest ones. */
struct bed_cutoffs {
    struct cutoffs filters;
    float latest[REREAD_FRAMES][BED_CHANNELS]; /* This is a ring, indexed by place. */
};

struct openal_source {
    ALuint id, buffers[SOURCE_BUFFERS];
    int channels; /* Its buffers were last filled with this many. */
};

struct source {
    struct list link;
    struct openal_source openal; /* This is valid only on the path SOURCE_OPENAL, unless in TIER_BED. */
    /* Each queued chunk has its static buffer here, or NULL if it is in one of `openal`'s own. */
    struct static_buffer *queued_static[SOURCE_BUFFERS];
    struct bed_voice bed; /* This and the next are valid only outside TIER_FULL. */
    struct bed_cutoffs bed_cutoffs;

    /* source_clear clears everything from here on. */
    struct queue queue;
    struct source_state state;
    enum source_path path;
    struct loopback *loopback; /* It plays on this device, or is about to begin there. */
    bool positioned, virtual_speakers, is_wide;
    bool has_twin;    /* `openal` plays only the left of a wide sound, and `twin` plays the right. */
    bool has_cutoffs; /* One of `cutoffs` is on. */
    bool has_filters; /* Its sound has had `has_filters`, so changes of tone are smoothed. */
    uint8_t used_sends, applied_sends; /* These have a bit for each of `sends` that has a slot, or had one. */
    struct mix_matrix matrix;
    float pan;
    float growth;         /* This is its sound's. */
    double ramp_start;    /* A fade that is written into the samples starts at this place. */
    double ramp_frames;   /* This is that fade's length, and is negative for a fade out. */
    struct filter direct; /* This moves toward the voice's direct sound. */
    struct applied_filter applied_direct;
    double measured_lead;  /* It was this many frames ahead of its voice's place when last read. */
    double lead;           /* The scene is told this, which may include the next block's drift. */
    int correction;        /* This is -1 or 1 while the source runs slow or fast to undo its drift. */
    struct seam_fade join; /* It fades in so, against another daemon. All zero is no such fade. */
    int32_t repeat;
    int tail_blocks;
    float tail_fade; /* A released source loses this much gain in each block. */
    struct tier tier;
    /* These are last, because most sources touch little of their memory. */
    struct antialias antialias;
    struct source_send sends[MAX_SOURCE_SENDS];
    struct cutoffs cutoffs;
    struct openal_source twin;
};

/* These give the OpenAL sources that a source drives together. */
static inline int source_sides(const struct source *source)
{
    return source->has_twin ? 2 : 1;
}

static inline ALuint source_id(const struct source *source, int side)
{
    return side ? source->twin.id : source->openal.id;
}

/* Returns whether the voice's frames must go through the source's `cutoffs`. */
static inline bool source_needs_cutoffs(const struct source *source, const struct sound *sound)
{
    return source->has_cutoffs || cutoffs_are_wanted(sound);
}

/* Every source passes through here between two voices, so nothing of one voice can reach the next. */
void source_clear(struct source *source);
/* Returns how many channels a source plays for this voice. */
int source_channels(const struct voice *voice, const struct mixer_config *config);
/* Sets an idle source to play a voice that is at `place`, from the whole frame `start`. */
void source_begin(struct source *source, enum source_path path, const struct voice *voice,
                  const struct mixer_config *config, double place, double start);
/* Moves one of the source's filters one block's way toward the target. */
void source_slew_filter(const struct source *source, struct filter *filter, const struct filter *target,
                        int fade_blocks);
/* Does that for the source's direct sound. */
void source_slew(struct source *source, const struct sound *sound, int fade_blocks);
/* Returns whether the tone of a filter is to change so much that a crossfade to a new source is the better
 * way. */
bool source_tone_jumps(const struct source *source, const struct sound *sound, double place);

/* The rest needs the context of the source's device. */

/* Makes a new OpenAL source in `openal`. Returns false when OpenAL has no more sources or buffers. */
bool source_generate(struct source *source, const struct source_setup *setup);
/* Starts to use `openal`, which must be new or have been detached. */
void source_attach(struct source *source, const struct source_setup *setup);
/* Stops `openal`, and gives every property the value that it has on a new one. The source keeps its own
 * gains and sends. */
void source_detach(struct source *source, const struct source_setup *setup);

/* Tells OpenAL about each property that differs from the last call. */
void source_apply(struct source *source, const struct source_state *state);
/* Does the same for `direct` and `sends`. A filter's gain cannot be above 1, so the `gain` of the source must
 * be the largest of theirs, and each filter gets a fraction of it. */
void source_apply_filters(struct source *source, const struct source_setup *setup, float gain);

/* For a source with a twin, `samples` has all the frames of the left, and then all those of the right. */
void source_queue(struct source *source, const float *samples, int frames, int rate);
/* Queues a static buffer on a source with no twin. Unless `samples` is NULL, it fills the buffer first. */
void source_queue_static(struct source *source, struct static_buffer *buffer, const float *samples,
                         int frames, int rate);
/* Takes back the buffers of the chunks that end before `place`, which the source must have reached. */
void source_unqueue(struct source *source, double place);
/* Returns the place on the timeline that OpenAL is playing. */
double source_place(const struct source *source);
