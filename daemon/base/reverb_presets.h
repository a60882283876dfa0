/* Reverb presets, from AL/efx-presets.h. Any thread. */
#pragma once

#include "protocol/wire/properties.h"

/* Applies a `reverb` message to a client's reverb, which then has all 13 parameters unless it is off. Any
 * parameter turns a reverb that is off into the generic one. */
void reverb_preset_apply(struct reverb_args *reverb, const struct reverb_args *change);
