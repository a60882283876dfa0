/* Crossfades whose new voice has not started yet. A daemon begins them by itself, on the exact sample; the
 * library keeps them so that it can begin them in an outage, or tell the next daemon. */
#pragma once

#include "client-lib/src/api/instance.h"

/* Either voice may be NULL. */
void crossfade_make(foley *audio, struct voice *from, struct voice *to, double length_s);

/* In an outage: begins those whose new voice has started by now. */
void crossfades_pass_time(foley *audio, double now_s);
/* The voice is about to be freed. Those that it was to replace begin their fades. */
void crossfades_lose_voice(foley *audio, struct voice *voice);
