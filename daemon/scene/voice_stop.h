/* Takes a voice's source away, fades a voice out, or ends it, and starts whatever was waiting for that. Audio
 * thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Makes the voice virtual. It does nothing to one that is virtual already. */
void voice_release_source(struct scene *scene, struct voice *voice, enum release_mode mode);

/* The voice ends when the fade is over. If it already has a fade out, the one that ends first is kept. */
void voice_fade_out(const struct scene *scene, struct voice *voice, double start_s, double length_s);
/* Arranges the same fade for the moment at which `replacement` starts, or is stopped before that. */
void voice_await_replacement(struct voice *voice, struct voice *replacement, double length_s);
/* Undoes that, if the fade has not begun. */
void voice_forget_replacement(struct voice *voice);
/* Starts the fades of the voices that await this one as their replacement. If the allowance runs out, this
 * and the next function leave some in the list, and queue an update of this voice. */
void voice_fade_out_replaced(struct scene *scene, struct voice *voice, double start_s);

/* Lets the voices that follow this one start: at `start_frame` if `timed`, and otherwise as soon as they
 * can. */
void voice_schedule_followers(struct scene *scene, struct voice *voice, bool timed, double start_frame);

/* Removes the voice from its world and reports its end. `cause` is a string literal, or NULL. A real voice
 * plays on until its world is live, and an end is not reported until all that wait for it have been woken. In
 * those cases the voice's next update must call voice_finish_end. */
void voice_end(struct scene *scene, struct voice *voice, enum end_reason reason, const char *cause);
void voice_finish_end(struct scene *scene, struct voice *voice);
