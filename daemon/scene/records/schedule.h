/* The record of what is scheduled for a voice, and of what waits for its beats. Only a voice that has had a
 * tempo or a cue has one. The loop thread makes and frees it. In between, only the audio thread touches it.
 *
 * A cue is a start, a stop or a fade that is yet to happen. It waits either for a time, or for the next beat
 * or bar of another voice, which is its conductor. */
#pragma once

#include "protocol/base/list.h"
#include "protocol/wire/messages.h"

#include <math.h>

struct voice;

/* What a client has asked for. */
struct cue_plan {
    uint64_t id;     /* The client's name for a fade, or 0. */
    uint64_t serial; /* Of two cues of one voice, the later has the higher number. */
    uint64_t sync;   /* This is the conductor's id, or 0 for a cue that waits for `at_s`. */
    enum quantize quantize;
    enum fade_property property;
    float value;
    double at_s, fade_s;
};

struct cue {
    struct cue_plan plan; /* While the cue waits for a time, `at_s` leaves out the schedule's `lag_s`. */
    struct voice *voice;
    struct list link; /* This is in its conductor's `waiting`, or in one of the lists of struct world_cues. */
};

/* A fade out that the mixer writes into a voice's samples, so that it begins on an exact frame of the mix. */
struct cut {
    double start_frame; /* This is infinite until there is such a fade. */
    double frames;
    enum fade_shape shape;
};

/* Returns the cut's gain at a frame of the mix. */
static inline float cut_gain(const struct cut *cut, double frame)
{
    if (frame <= cut->start_frame)
        return 1;
    double left = 1 - (frame - cut->start_frame) / cut->frames;
    if (left <= 0)
        return 0;
    return cut->shape == SHAPE_POWER ? sinf((float)(left * M_PI_2)) : (float)left;
}

/* What the loop thread is told of a beat, or of a stop or fade that has begun. */
struct cue_report {
    int slot; /* This is REPORTED_BEAT for a beat. */
    union {
        struct cue_plan plan; /* Its `at_s` says when it began. */
        struct {
            int64_t bar, seeks;
            int32_t beat;
            double at_s, offset_s;
        };
    };
};

enum { REPORTED_BEAT = CUE_SLOTS };

struct schedule {
    struct voice *voice;
    struct list link; /* This is in the world's `visited` or `unvisited`, while it has work to do. */

    struct cue cues[CUE_SLOTS];
    uint64_t pending, unreported; /* These have a bit for each slot, and the second has one for a beat. */
    /* A pause postpones the cues that wait for a time. They have been postponed by `lag_s` up to
     * `lag_known_s`.
     */
    double lag_s, lag_known_s;
    bool is_paused;
    struct cut cut;

    struct list waiting[QUANTIZE_COUNT]; /* These cues wait for this voice's next beat, and its next bar. */
    int64_t asked_at;                    /* The newest of them came at this frame of the mix. */
    /* The beats before this offset are over. It is NaN after a start or a seek, and the beats from the mix's
     * frame `counts_from` on are then the first to count. */
    double cursor_s;
    int64_t counts_from;
    struct cue_report beat;
};

/* The schedules of one world. In each block every one of them is visited once. */
struct world_cues {
    struct list visited, unvisited;
    /* The last visit found that these cues' beat or bar has come, at these frames of the mix. */
    struct list due;
    double due_frames[QUANTIZE_COUNT];
    struct schedule *conductor; /* This is whose beat it is, or NULL if that voice has ended since. */
    struct list released;       /* These have no conductor any more, and so happen at once. */
    int64_t next_due;           /* No schedule needs a visit before this frame. */
};

/* Loop thread. */
void world_cues_init(struct world_cues *cues);
void schedule_init(struct schedule *schedule, struct voice *voice);

/* Forgets the cues in a mask of slots. */
void schedule_drop_cues(struct schedule *schedule, uint64_t slots);
/* Lets all that waits for the schedule's beats happen at once. */
void schedule_release_waiting(struct schedule *schedule, struct world_cues *cues);
/* The schedule's voice has ended. */
void schedule_end(struct schedule *schedule, struct world_cues *cues);

/* Takes one thing that is `unreported`, of which there must be some. */
void schedule_take_report(struct schedule *schedule, struct cue_report *report);

/* `schedule` may be NULL. */
static inline bool schedule_has_cue(const struct schedule *schedule, int slot)
{
    return schedule && (schedule->pending & BIT(slot));
}
