/* The data of the game's voices. voices.c starts and ends them, voice_changes.c changes them, playhead.c and
 * anchors.c keep their place, and crossfades.c replaces one by another. Under the library's lock. */
#pragma once

#include "client-lib/src/model/loaded/clips.h"
#include "client-lib/src/model/loaded/curves.h"
#include "client-lib/src/model/records/feed.h"
#include "client-lib/src/model/records/mix.h"
#include "client-lib/src/model/records/motions.h"

/* Who keeps a voice's time. anchors.c makes both transitions. */
enum voice_phase {
    VOICE_UNSENT,    /* no daemon has had it yet, so the library keeps its time */
    VOICE_IN_DAEMON, /* a daemon plays it, and corrects the library's playhead with anchors */
    VOICE_ORPHANED,  /* its daemon has gone, so the library keeps its time until the next one has it */
};

/* Where a voice is in its sound: it was `offset_s` into the sound at the time `at_s`. */
struct playhead {
    double offset_s, at_s;
    double speed;  /* in a daemon, it is taken to run at this speed until an anchor says otherwise */
    double factor; /* with no daemon, it runs at this times its pitch; the factor is what doppler was doing */
    double start_delay_s; /* while it is paused: how far ahead its start lay when the pause began, or 0 */
    bool is_paused;
    bool is_waiting; /* it stands still until its data, its leader or a source lets it go */
    bool is_timed;   /* it has an exact time to start */
};

/* The fade-out of a voice, while that waits for the start of the voice that replaces it. */
struct crossfade {
    struct voice *to; /* NULL for none */
    uint64_t last_to; /* the id of the voice that it last crossfaded to, even if that has begun; or 0 */
    double length_s;
    unsigned serial; /* counts this voice's crossfades, so that a replica can tell a new one from the last */
    struct list link;
};

/* Whoever wants a voice to go on for ever, such as a key in the set of loops. It is told, once, when the
 * voice ends or begins to fade out, and before that whenever the voice's properties change. */
struct voice_keeper {
    void (*lose_voice)(struct voice_keeper *keeper, const struct voice *voice, enum end_reason reason);
    void (*voice_changed)(struct voice_keeper *keeper, uint64_t changes);
};

/* A frame finds its voices cold, so the members are in the order of how often they are needed. The end of a
 * voice reads only those before `playhead`, and an anchor little beyond `fades`. */
struct voice {
    struct object object;
    enum voice_kind kind;
    int incoming_crossfades; /* how many voices wait to crossfade to this one */
    struct clip *clip, *set; /* `set` is the variation set that the clip was drawn from, if any */
    struct feed *feed;
    struct schedule *schedule; /* NULL unless it has had a tempo or a cue */
    struct curve *curve;
    struct voice_keeper *keeper;
    struct list link;
    struct list kind_link; /* in the list of fed streams, or of one-shots */
    struct list followers, follower_link;
    struct crossfade crossfade;

    struct playhead playhead;
    enum voice_phase phase;
    enum voice_state reported_state; /* from its last anchor */
    struct fade fade_in, fade_out;
    bool is_stopping;
    double made_s;
    struct asset *asset;  /* its clip's, or a file stream's own */
    struct voice *leader; /* the voice at whose end this one starts */
    uint64_t fading;      /* the properties whose fades may not be over */

    struct fade fades[VOICE_FADES];
    struct voice_args args; /* its position and velocity may be out of date: see motions.h */
};

struct voices {
    struct context *context;
    struct mix *mix;
    struct clips *clips;
    struct curves *curves;
    struct motions motions;
    struct list all;         /* the oldest first */
    struct list one_shots;   /* the oldest first */
    struct list fed;         /* the fed streams */
    struct list crossfades;  /* those that wait for their new voice */
    struct list schedules;   /* the oldest first */
    struct list spare;       /* the memory of ended voices, so that a play usually allocates nothing */
    int count, stream_count; /* of all voices, and of file streams */
    struct voice_args defaults;
};

/* Returns NULL for a voice that has ended. */
static inline struct voice *voices_find(const struct voices *voices, uint64_t id)
{
    return objects_find(&voices->context->objects, id, OBJECT_VOICE);
}

static inline double voices_now(const struct voices *voices)
{
    return game_clock_now(&voices->context->clock);
}

static inline void voice_note_change(const struct voices *voices, const struct voice *voice, uint64_t changes)
{
    objects_note_change(&voices->context->objects, &voice->object, changes);
}

/* The clip or set that the game named when it played the voice, or NULL for a stream. */
static inline struct clip *voice_named_clip(const struct voice *voice)
{
    return voice->set ? voice->set : voice->clip;
}

static inline bool voice_has_failed(const struct voice *voice)
{
    return voice->asset && voice->asset->state == ASSET_FAILED;
}
