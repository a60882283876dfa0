/* Works out how a voice moves and sounds from now on, and when it must be looked at again. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Sets the voice's step and, if it is real, its sound. Sends the client an anchor if the last one has gone
 * wrong, and schedules the next voice_update. */
void voice_refresh(struct scene *scene, struct voice *voice);

/* Starts the voice's fade in, and the fade out of the voices that it replaces. Only the first call counts. */
void voice_start_fade_in(struct scene *scene, struct voice *voice, double start_s);
