#include "daemon/base/reverb_presets.h"

#include <AL/efx-presets.h>

/* The same list gives the presets their numbers, which start at PRESET_GENERIC. */
static const EFXEAXREVERBPROPERTIES presets[] = {
#define X(name, word) EFX_REVERB_PRESET_##name,
    REVERB_PRESETS(X)
#undef X
};

void reverb_preset_expand(struct eax_reverb_args *reverb, int32_t preset)
{
    const EFXEAXREVERBPROPERTIES *values = &presets[preset - PRESET_GENERIC];
    table_init(&eax_reverb_table, reverb);
    reverb->preset = preset;
    reverb->density = values->flDensity;
    reverb->diffusion = values->flDiffusion;
    reverb->reverb_gain = values->flGain;
    reverb->gain_hf = values->flGainHF;
    reverb->decay_time = values->flDecayTime;
    reverb->decay_hf_ratio = values->flDecayHFRatio;
    reverb->reflections_gain = values->flReflectionsGain;
    reverb->reflections_delay = values->flReflectionsDelay;
    reverb->late_reverb_gain = values->flLateReverbGain;
    reverb->late_reverb_delay = values->flLateReverbDelay;
    reverb->air_absorption_gain_hf = values->flAirAbsorptionGainHF;
    reverb->room_rolloff_factor = values->flRoomRolloffFactor;
    reverb->decay_hf_limit = values->iDecayHFLimit;
}
