/* Works out where a voice is in time, and how fast it moves. Audio thread.
 *
 * A voice's place is a straight line against the mix clock, so a voice that only plays on needs no work. */
#pragma once

#include "daemon/scene/records/scene.h"
#include "protocol/rules/beats.h"

#include <math.h>
#include <sys/param.h>

/* A voice whose start is known gets its source one block before the block in which it starts. OpenAL ramps
 * the first block of a source that starts between two frames, and this way the ramp falls on silence. */
enum { START_AHEAD_BLOCKS = 2 };

/* Sets the frame of the mix at which the voice is to start. */
void voice_schedule(const struct scene *scene, struct voice *voice, double start_frame);

/* Returns the step that the voice has while its clock runs, from its pitch, its channel's, and doppler. */
double voice_running_step(const struct scene *scene, const struct voice *voice);
/* Returns how many frames its source has drifted ahead of its place, or 0 for a virtual voice. */
double voice_source_lead(const struct scene *scene, const struct voice *voice);

/* Returns how many seconds into its sound the voice is now. */
double voice_offset_s(const struct scene *scene, const struct voice *voice);
/* Makes the voice repeat without end, or leave its loop after the present round. A real voice keeps its
 * timeline until voice_publish_looping, which is called when its world is live or it loses its source. */
void voice_change_looping(const struct scene *scene, struct voice *voice, bool loop);
void voice_publish_looping(const struct scene *scene, struct voice *voice);

/* Returns the time of its first frame on the mix clock. For a voice without `at`, that is now. */
double voice_start_s(const struct scene *scene, const struct voice *voice);
/* Returns the time on the mix clock at which it will finish if nothing changes. That may be infinite. */
double voice_end_s(const struct scene *scene, const struct voice *voice);

/* Returns where the beats lie of a voice that has a tempo, and whose sound is ready. */
struct beat_grid voice_beat_grid(const struct voice *voice);
/* The voice, which has a schedule, is new, has been moved or has just got its tempo. */
void voice_count_beats_afresh(const struct scene *scene, struct voice *voice);

/* Returns the state that clients are shown. */
enum voice_state voice_state(const struct voice *voice);

/* Moves `place` to the present, which must be done before `step` changes. */
static inline void voice_catch_up(const struct scene *scene, struct voice *voice)
{
    voice->place = voice_place(voice, scene->now);
    voice->place_at = scene->now;
    if (voice->kind == KIND_FED_STREAM)
        voice->place = MIN(voice->place, (double)voice->supplied);
    if (voice->place >= voice->first_place + 1)
        voice->from_start = false;
}

/* Returns the place at which the voice ends. For a fed stream that is infinite until the client ends it. */
static inline double voice_length(const struct voice *voice)
{
    if (voice->kind == KIND_FED_STREAM)
        return voice->supply == SUPPLY_ENDED ? (double)voice->supplied : (double)INFINITY;
    return (double)timeline_length(&voice->timeline);
}

/* The voices of a muted client keep time even if they asked to wait, so that the operator cannot change a
 * game's logic. */
static inline bool voice_waits_for_source(const struct voice *voice)
{
    return !voice->source && voice->args.when_virtual == VIRTUAL_WAIT && world_takes_sources(voice->world);
}
