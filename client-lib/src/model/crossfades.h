/* Crossfades from one voice to another. If the new voice has not started yet, the crossfade waits for it. A
 * daemon begins a waiting crossfade by itself, on the exact sample. The library keeps it too, so that it can
 * begin it in an outage, or tell the next daemon. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* Either voice may be NULL. Returns true if nothing is to be waited for, and the caller must stop `from` now.
 */
bool crossfade_make(struct voices *voices, struct voice *from, struct voice *to, double length_s);

/* Whether the voice has begun to fade out, by a stop or by a crossfade. */
bool crossfade_is_fading_out(const struct voices *voices, const struct voice *voice);
/* The voice is to crossfade to another one after all. Returns the voice that it had chosen before, unless
 * that has ended, or others still wait for it. */
struct voice *crossfade_give_up(struct voices *voices, struct voice *from);

/* The voice's crossfade is called off, unless it has begun. */
void crossfade_cancel(struct voices *voices, struct voice *from);
/* The voice will never start, so those that it was to replace play on. */
void crossfades_cancel_incoming(struct voices *voices, struct voice *to);
/* The daemon has not accepted the voice, so it must be told of the crossfades to it again. */
void crossfades_repeat_incoming(struct voices *voices, const struct voice *to);

/* For an outage: begins those whose new voice has started by now. */
void crossfades_pass_time(struct voices *voices, double now_s);
/* The voice is about to be freed. The voices that it was to replace begin their fades. */
void crossfades_lose_voice(struct voices *voices, struct voice *voice);
