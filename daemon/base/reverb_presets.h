/* Turns the name of a reverb preset into its parameters, which come from AL/efx-presets.h. Any thread. */
#pragma once

#include "protocol/wire/properties.h"

/* Applies a `reverb` message to a client's reverb. Afterwards the reverb has all 13 parameters, unless it is
 * off. If the reverb is off and the message sets a parameter but no preset, the other parameters come from
 * the generic preset. */
void reverb_preset_apply(struct reverb_args *reverb, const struct reverb_args *change);
