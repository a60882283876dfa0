#include "daemon/base/reverb_presets.h"

#include <AL/efx-presets.h>

/* The same list gives the presets their numbers, which start at PRESET_GENERIC. */
static const EFXEAXREVERBPROPERTIES presets[] = {
#define X(name, word) EFX_REVERB_PRESET_##name,
    REVERB_PRESETS(X)
#undef X
};

static struct reverb_args expand(int32_t number)
{
    const EFXEAXREVERBPROPERTIES *preset = &presets[number - PRESET_GENERIC];
    return (struct reverb_args){.preset = number,
                                .density = preset->flDensity,
                                .diffusion = preset->flDiffusion,
                                .gain = preset->flGain,
                                .gain_hf = preset->flGainHF,
                                .decay_time = preset->flDecayTime,
                                .decay_hf_ratio = preset->flDecayHFRatio,
                                .reflections_gain = preset->flReflectionsGain,
                                .reflections_delay = preset->flReflectionsDelay,
                                .late_reverb_gain = preset->flLateReverbGain,
                                .late_reverb_delay = preset->flLateReverbDelay,
                                .air_absorption_gain_hf = preset->flAirAbsorptionGainHF,
                                .room_rolloff_factor = preset->flRoomRolloffFactor,
                                .decay_hf_limit = preset->iDecayHFLimit};
}

void reverb_preset_apply(struct reverb_args *reverb, const struct reverb_args *change)
{
    uint64_t parameters = change->present & ~(BIT(REVERB_preset) | BIT(REVERB_fade) | BIT(REVERB_fade_at));
    if (HAS(change, REVERB_preset) && change->preset == PRESET_OFF) {
        reverb->preset = PRESET_OFF; /* The parameters stay, because the reverb still has to fade out. */
    } else {
        if (HAS(change, REVERB_preset) || (parameters && reverb->preset == PRESET_OFF))
            *reverb = expand(HAS(change, REVERB_preset) ? change->preset : PRESET_GENERIC);
        table_copy(&reverb_table, reverb, change, parameters);
    }
    reverb->present = 0;
    reverb->fade = change->fade;
    table_copy(&reverb_table, reverb, change, change->present & BIT(REVERB_fade_at));
}
