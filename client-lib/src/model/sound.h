/* Turns the game's foley_sound into a voice's properties. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* The properties of a foley_sound that foley_set_sound can change. */
#define SOUND_LIVE_FIELDS \
    (FIELDS_WITH(SOUND_FIELDS, VOICE, LIVE) | BIT(VOICE_position) | BIT(VOICE_curve) | BIT(VOICE_sends))

/* Checks the sound. Afterwards, the properties that are present are those that differ from their defaults. */
bool sound_read(const struct voices *voices, const foley_sound *sound, struct voice_args *args);
/* Adds those of the sends that are in use to `args`, which must have none yet. It does not check them. */
void sound_read_sends(const foley_send *sends, size_t count, struct voice_args *args);
