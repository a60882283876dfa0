/* EFX's effect objects. Their parameters, ranges and defaults come from the protocol's tables. Under the
 * library's lock. */
#pragma once

#include "client-lib/openal/efx/objects.h"
#include "protocol/wire/effects.h"

/* All zero is AL_EFFECT_NULL. */
struct effect_object {
    ALenum type; /* AL_EFFECT_REVERB and AL_EFFECT_EAXREVERB are both a reverb to Foley. */
    struct effect effect;
};

/* Puts the effect into one of Foley's slots. */
void effect_object_send(const struct effect_object *object, foley *audio, int slot, float gain,
                        bool auto_send);
