/* Says in Foley's terms what a source and the listener say in OpenAL's. OpenAL allows wider ranges than Foley
 * does, and libfoley refuses a whole struct for one bad field, so every value is brought into range here.
 * Under the library's lock. */
#pragma once

#include "client-lib/openal/records/source.h"

/* The source must have a buffer. The fields that only a start uses, such as `clip`, get their defaults. */
foley_sound sound_mapping_source(const struct context *context, const struct source *source);

/* The `pitch` of that sound. */
float sound_mapping_pitch(const struct source *source);

/* Gives the source's voice its position and velocity. This is cheaper than foley_set_sound. */
void sound_mapping_move(const struct context *context, const struct source *source);

/* Gives libfoley the listener, and with it the listener's gain. */
void sound_mapping_send_listener(const struct context *context);
