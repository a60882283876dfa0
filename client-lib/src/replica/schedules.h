/* Tells a daemon what is scheduled for the game's voices, and takes its `beat` and `cue` events. Under the
 * library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

/* Call it before the voices are sent. It deals with what has fallen due for those that the daemon does not
 * have yet, and with what a daemon of level 1 cannot do. */
void schedules_catch_up(const struct batch *batch);
/* The voice, which has a schedule, is being started. This adds what its start waits for to the message. */
void schedules_add_to_start(struct record *record, struct voice_args *start);
/* Call it after the voices have been sent, and before their crossfades are. */
void send_schedules(struct batch *batch);

/* These take a voice that has been sent and has a schedule, and an event with its time on the game's clock.
 * The second returns false for an anchor from before the voice was given a new start. */
void schedules_take_beat(struct backlog *backlog, struct voice *voice, struct beat_args *beat, bool was_held);
bool schedules_take_anchor(const struct record *record, const struct anchor_args *anchor);
