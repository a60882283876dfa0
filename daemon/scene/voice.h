/* A voice: a sound with a clock of its own, whether or not it holds a source. The loop thread makes and frees
 * it; from its start to its end only the audio thread touches it. */
#pragma once

#include "daemon/decode/format.h"
#include "protocol/base/list.h"
#include "protocol/rules/channel_tree.h"
#include "protocol/rules/curve.h"
#include "protocol/rules/fade.h"
#include "protocol/rules/timeline.h"
#include "protocol/wire/messages.h"

#define NEVER INT64_MAX

/* The most frames of a sound in a frame of the mix. OpenAL Soft 1.25 goes no faster. */
enum { MAX_STEP = 10 };
/* A resampler reads so many frames ahead of where it plays. */
enum { LOOKAHEAD_FRAMES = 48 };

struct scene;
struct world;

struct falloff {
    const struct curve_point *points;
    size_t count;
};

/* Where a voice's frames come from: a clip's `pcm`, or a stream's `ring`, which for a file is
 * its `file_stream`'s. */
struct voice_media {
    const struct format *format; /* NULL while it is loading */
    const struct pcm *pcm;
    const struct ring *ring;
    struct file_stream *file_stream;
    int64_t capacity; /* of the ring */
};

/* Why a voice can have no source now, whatever its loudness. */
enum hold { HOLD_NONE, HOLD_PAUSED, HOLD_LOADING, HOLD_FOLLOWING, HOLD_SCHEDULED, HOLD_STARVED };

/* How a source leaves its voice. */
enum parting {
    PARTING_FADE,     /* it fades out */
    PARTING_FINISHED, /* the sound is over, and only its filters ring on */
    PARTING_STARVED,  /* it fades across the frames that are left */
};

/* The factors of a voice's gain. */
#define LEVELS(X) \
    X(voice) X(fade) X(channel) X(duck) X(client) X(distance) X(cull) X(cone) X(occlusion) X(obstruction)

struct levels {
#define X(name) float name;
    LEVELS(X)
#undef X
};

/* All that the mixer needs to know of a real voice. */
struct sound {
    struct vec3 direction; /* from the listener, in its frame; zero within its head */
    float dry, dry_hf, wet, wet_hf, pan;
};

struct anchor {
    double offset_s, speed, at_s;
    enum voice_state state;
    int32_t repeat;
    int64_t seeks;
};

enum { VOICE_EVENT_ANCHOR = 1, VOICE_EVENT_PLAYED = 2, VOICE_EVENT_ENDED = 4 };

struct voice_event {
    struct voice *voice;
    unsigned kinds;
    enum end_reason reason;
    const char *cause; /* a literal, or NULL */
    int64_t played;
    struct anchor anchor;
};

struct voice {
    struct voice_args args;
    enum voice_kind kind;
    struct world *world;
    int row;               /* in the world's columns */
    struct source *source; /* while it is real */
    struct list seat_link, followers;
    const struct falloff *falloff;

    /* Its place on the timeline was `place` at the mix's frame `place_at`, and grows by `step` a frame. */
    double place, step;
    int64_t place_at;
    double first_place;     /* it is silent before this, which is how it starts within a block */
    double start_frame;     /* on the mix, while `args` has `at` */
    int64_t start_known_at; /* the frame at which `start_frame` was last up to date with any pause */
    double lead;            /* how far its source is ahead of `place`; the mixer writes this */
    enum hold hold;
    bool placed; /* `offset` and `at` have become `place` */
    bool fresh;  /* its clock waits for its first chance of a source */
    bool whole;  /* nothing of it has passed, so it needs no fade in */
    bool stopping, ended;
    bool awaits_admission; /* it will face the limits on instances when it starts */
    uint64_t chosen;       /* the ranking that last chose it */
    struct sound sound;

    struct voice_media media;
    struct timeline timeline;
    int64_t supplied; /* a stream's ring holds its places up to here */
    int64_t loud_until, played;
    bool supply_ended, supply_broken;

    struct fade fades[VOICE_FADES], fade_out;
    struct fade fade_in; /* its start is the voice's own, and is infinite until that is known */
    /* A crossfade: the voices in `replaced` fade out, each over its `replaced_fade_s`, when this one starts.
     */
    struct list replaced, replaced_link;
    double replaced_fade_s;
    double fading_until_s;

    struct anchor anchor; /* what the client believes */
    int64_t seeks;
    unsigned news;
    enum end_reason reason;
    const char *cause;

    uint64_t serial; /* in order of admission; until then, of arrival */
    struct limit_group *group;
    struct list work_link, news_link, follower_link, group_link, channel_link;
};

/* Loop thread. */
void voice_init(struct voice *voice, struct world *world, enum voice_kind kind,
                const struct voice_args *args);

/* Where it is at a frame of the mix, if nothing changes meanwhile. */
static inline double voice_place(const struct voice *voice, int64_t frame)
{
    return voice->place + (double)(frame - voice->place_at) * voice->step;
}

/* The rest is for the scene's own files. */

/* Asks for voice_update before the next ranking. */
void voice_touch(struct voice *voice);
void voice_schedule(const struct scene *scene, struct voice *voice, double start_frame);
/* The time of its first frame, on the mix clock. Without `at`, that is now. */
double voice_start_s(const struct scene *scene, const struct voice *voice);
/* When it will have played to its end if nothing changes, on the mix clock. That may be never. */
double voice_end_s(const struct scene *scene, const struct voice *voice);
/* Finds out whether it has ended or is held, and writes its row. */
void voice_update(struct scene *scene, struct voice *voice);
/* Sets its speed and, if it is real, its sound; tells the client if it has strayed; books its next update. */
void voice_pace(struct scene *scene, struct voice *voice);
void voice_release(struct scene *scene, struct voice *voice, enum parting parting);
/* The voice ends when the fade is over. Of two fades, the one that ends first holds. */
void voice_fade_out(struct voice *voice, double start_s, double length_s);
/* The same, from the moment at which `replacement` starts, or ends without having started. */
void voice_await_replacement(struct voice *voice, struct voice *replacement, double length_s);
void voice_end(struct scene *scene, struct voice *voice, enum end_reason reason, const char *cause);
void voice_tell(struct scene *scene, struct voice *voice, unsigned news);
/* Seconds into the sound, now. */
double voice_offset_s(const struct scene *scene, const struct voice *voice);
enum voice_state voice_state(const struct voice *voice);
