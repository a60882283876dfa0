/* The record of what is scheduled for a voice, and of what waits for its beats. Only a voice that has had a
 * tempo or a cue has one. A cue is a start, a stop or a fade that is yet to happen. It waits either for a
 * time, or for the next beat or bar of another voice, which is its conductor. cues.c makes and cancels cues,
 * and metronome.c follows beats. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* When something is to happen. Times are on the game's clock. */
struct moment {
    struct voice *conductor; /* NULL for a time */
    enum quantize quantize;
    double at_s;
};

struct cue {
    uint64_t serial; /* 0 while the slot is free */
    struct voice *voice, *conductor;
    struct list link; /* in its conductor's `waiting` */
    enum quantize quantize;
    double made_s;
    double due_s; /* see cue_time_s */
    enum fade_property property;
    float value;
    double fade_s;
};

struct schedule {
    struct voice *voice;
    struct list link; /* in the list of all schedules */
    struct cue cues[CUE_SLOTS];

    /* Each cue, cancellation and new start takes the next serial, by which a replica knows what it has sent.
     */
    uint64_t serial;
    uint64_t start_serial, stop_cancel_serial, fades_cancel_serial; /* of the last of each, or 0 */
    /* The daemon is to cancel the start. That may come too late, so the voice waits for its answer. */
    bool is_start_cancelled;

    /* A pause postpones the cues that wait for a time. The pauses before `paused_s` came to `lag_s`. */
    double lag_s, paused_s;
    double cued_fades_s[PROPERTY_PAN + 1]; /* when a cue last began a fade of each property */

    struct list waiting; /* the cues that wait for this voice's beats */
    double told_until_s; /* the game has had the beats before this offset */
};

/* Checks a new voice's `sync`, and allocates its schedule. The caller must free that or pass it on to
 * schedule_begin, which comes before the voice's playhead is placed. */
struct schedule *schedule_make(const struct voices *voices, const struct voice_args *args);
void schedule_begin(struct voices *voices, struct voice *voice, struct schedule *schedule);
/* Gives a voice a schedule unless it has one. `offset_s` is where the voice is. */
bool schedule_ensure(struct voices *voices, struct voice *voice, double offset_s);
/* The voice ends at `time_s`, and what waits for its beats happens then. */
void schedule_end(struct voices *voices, struct voice *voice, double time_s);

/* Refuses a conductor that has no tempo. */
bool conductor_check(const struct voice *conductor);

/* Replaces the cue in a slot, and returns it for the caller to fill in the rest. */
struct cue *schedule_put(struct voices *voices, struct voice *voice, int slot, struct moment moment);
void cue_drop(struct cue *cue);
/* When a cue that waits for a time is due, if no pause comes or goes on. */
double cue_time_s(const struct voices *voices, const struct cue *cue, double now_s);
/* Makes the voice start at an exact time, instead of waiting for a beat. */
void schedule_start_at(struct voices *voices, struct voice *voice, double time_s);
/* What waits for the voice's beats no longer does, and happens at `time_s`. */
void schedule_release_waiting(struct voices *voices, struct schedule *schedule, double time_s);

/* The voice has been put at this offset, and a beat that lies there counts. */
void schedule_count_beats_from(struct schedule *schedule, double offset_s);
/* The voice has just been paused or resumed. */
void schedule_note_pause(struct schedule *schedule, bool is_paused, double now_s);

/* The voice on whose beat this one starts, or NULL. */
static inline struct voice *voice_conductor(const struct voice *voice)
{
    return voice->schedule ? voice->schedule->cues[CUE_START].conductor : NULL;
}

/* The voice whose end or beat this one's start waits for, or NULL. */
static inline struct voice *voice_awaited(const struct voice *voice)
{
    return voice->leader ? voice->leader : voice_conductor(voice);
}
