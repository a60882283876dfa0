/* The audio thread's part in a handover. The new daemon stands by with every voice virtual. At the agreed
 * time it gives its voices sources, and the old daemon takes the sources from its own. The fades of those
 * sources are the crossfade. They come before the effects, so the old daemon's tails ring on.
 *
 * One daemon can be the new one of a handover, and later the old one of others. Each function names its
 * thread. After a change, the loop thread must call engine_wake. */
#pragma once

#include "daemon/engine/config.h"
#include "daemon/engine/overlap.h"
#include "daemon/mixer/mixer.h"

struct crossover;

/* Where a daemon's time begins. A new daemon goes on with the old one's clock and blocks. */
struct origin {
    double start_s;    /* This is the mix clock's time at frame 0. */
    int64_t now;       /* This is the first frame of the first block. */
    int silent_frames; /* The output first gets this many, which stand for those that the old daemon holds. */
    double offset_s;   /* This is the mix clock minus CLOCK_MONOTONIC. */
};

/* Loop thread. crossover_open returns NULL when memory has run out. */
struct crossover *crossover_open(const struct engine_config *config);
void crossover_close(struct crossover *crossover);
struct origin crossover_origin(const struct crossover *crossover);

/* Loop thread of the old daemon. */

/* Has the audio thread keep the overlap up to date. Returns its descriptor, which stays the crossover's, or
 * -1 if there can be none. */
int crossover_lead(struct crossover *crossover);
bool crossover_has_published(const struct crossover *crossover);
/* The new daemon has all the sound of this world. Call it before crossover_plan. */
void crossover_add_follower(struct crossover *crossover, uint64_t world);
/* Chooses the time at which this daemon falls silent, and returns it. */
double crossover_plan(struct crossover *crossover);
/* This daemon plays on, or plays again. */
void crossover_cancel(struct crossover *crossover);
/* It is silent for good, but for its tails. On the manual clock it renders those at once. */
void crossover_retire(struct crossover *crossover);
bool crossover_has_rung_out(const struct crossover *crossover);

/* Loop thread of the new daemon. */

/* Whether the audio thread runs, and the mixer is open or not worth waiting for. */
bool crossover_is_running(const struct crossover *crossover);
/* It is heard from the block that contains this time, or at once if that has passed. */
void crossover_begin_at(struct crossover *crossover, double time_s);
bool crossover_has_crossed(const struct crossover *crossover);

/* Audio thread. */

/* Returns NULL unless a handover is under way. */
struct overlap *crossover_overlap(const struct crossover *crossover);
bool crossover_is_standing_by(const struct crossover *crossover);
/* Returns how long after the scene's time the crossfade begins, or infinity if none has been agreed. */
double crossover_wait_s(const struct crossover *crossover, const struct scene *scene);
/* Returns how many frames to skip, so that this daemon's blocks begin where the old one's do. */
int crossover_frames_out_of_step(const struct crossover *crossover, const struct scene *scene);

/* These take the place of scene_prepare, and follow scene_assign and scene_advance. `mixer` may be NULL. */
void crossover_prepare(struct crossover *crossover, struct scene *scene);
void crossover_finish_assigning(struct crossover *crossover, struct scene *scene, struct mixer *mixer);
void crossover_finish_block(struct crossover *crossover, const struct scene *scene, const struct mixer *mixer,
                            int ahead_frames, double offset_s);
/* Returns how the source that a voice is releasing must end. */
enum release_mode crossover_release_mode(const struct crossover *crossover, const struct voice *voice,
                                         enum release_mode mode);

/* What the loop thread has asked for that the manual clock must do while its time stands still. */
enum crossover_chore { CHORE_NONE, CHORE_PUBLISH, CHORE_BEGIN, CHORE_RING_OUT };
enum crossover_chore crossover_chore(const struct crossover *crossover);
/* For CHORE_RING_OUT, it renders until the first of these holds, and calls the second once all is written. */
bool crossover_tail_is_over(const struct crossover *crossover);
void crossover_note_rung_out(struct crossover *crossover);
