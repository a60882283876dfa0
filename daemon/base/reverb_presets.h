/* Turns the name of a reverb preset into its parameters, which come from AL/efx-presets.h. Any thread. */
#pragma once

#include "protocol/wire/effects.h"

/* `preset` must not be PRESET_OFF. The parameters that only EAX's reverb has get their defaults. */
void reverb_preset_expand(struct eax_reverb_args *reverb, int32_t preset);
