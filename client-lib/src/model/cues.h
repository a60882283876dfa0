/* Schedules stops, fades and crossfades, cancels them, and makes them happen. A daemon does the last by
 * itself and says so, and the library follows. With no daemon, metronome.c says when the time has come.
 * schedule.h defines the terms. The arguments have been checked. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/schedule.h"

/* Does voice_change for a mask that includes the voice's tempo. */
bool cues_change_voice(struct voices *voices, struct voice *voice, const struct voice_args *args,
                       uint64_t mask, double fade_s);

/* A voice has one scheduled stop, so this replaces an earlier one. */
bool cues_add_stop(struct voices *voices, struct voice *voice, double fade_s, struct moment moment);
bool cues_add_fade(struct voices *voices, struct voice *voice, const struct schedule_args *fade,
                   struct moment moment);
/* Holds the voice where it is, and lets it start from there at the moment, which lies ahead. */
bool cues_restart(struct voices *voices, struct voice *voice, struct moment moment);

/* Returns true if a crossfade would leave neither voice, because the new one has ended or is on its way out.
 * If it was waiting to crossfade to `from`, then `from` is cancelled, and may have ended afterwards. */
bool cues_avert_crossfade(struct voices *voices, struct voice *from, uint64_t to_id);
/* Either voice may be NULL. */
void cues_crossfade(struct voices *voices, struct voice *from, struct voice *to, double fade_s);
/* Does the same, but if `from` has crossfaded to another voice before, that one gives way too. */
void cues_crossfade_instead(struct voices *voices, struct voice *from, struct voice *to, double fade_s);

/* The voice may have ended afterwards. */
void cues_cancel(struct voices *voices, struct voice *voice, const struct cancel_args *cancel);

/* Makes a cue happen as of `time_s`, and has the daemon told. */
void cue_fire(struct voices *voices, struct cue *cue, double time_s);
/* The daemon has made a cue happen. `event->at` is on the game's clock. */
void cues_take_event(struct voices *voices, struct voice *voice, const struct cue_args *event);
/* An anchor says where the voice, which has a schedule, is. That shows whether its start has come. */
void cues_take_anchor(struct voice *voice, const struct anchor_args *anchor);
