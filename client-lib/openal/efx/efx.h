/* The places at which the rest of the library calls EFX, OpenAL's effects extension. Its own functions, such
 * as own_alGenEffects, are declared by EFX_FUNCTIONS in base/functions.h. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/source.h"

/* The ALC extensions that these files provide, each followed by a space. */
#define EFX_EXTENSIONS "ALC_EXT_EFX "

/* Takes the ALC_MAX_AUXILIARY_SENDS that the game has asked for, or -1 if it has not asked. */
void efx_set_sends(struct device *device, int wanted);

/* Sets AL_DIRECT_FILTER, which has one value, or AL_AUXILIARY_SEND_FILTER, which has three. */
void efx_set_source(struct context *context, struct source *source, ALenum property, const ALuint *values);

/* Fills in the filters and sends of a source's sound, after sound_mapping.c has filled in the rest. */
void efx_map_source(const struct context *context, const struct source *source, foley_sound *sound);

/* Gives libfoley the slots that have changed. It is called after context_note_change with CHANGED_EFX. */
void efx_send(struct context *context);

/* Each is called just before its record is freed. A context's sources go first, and its device last. */
void efx_finish_source(struct context *context, struct source *source);
void efx_finish_context(struct context *context);
void efx_finish_device(struct device *device);
