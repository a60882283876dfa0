#include "daemon/mixer/reverb_law.h"

#include "daemon/scene/space.h"

#include <string.h>

#define LOG_60_DB (-6.908f)

enum reverb_law reverb_law_of(const char *openal_version)
{
    return strverscmp(openal_version, "1.1 ALSOFT 1.22") < 0 ? REVERB_LAW_1_19 : REVERB_LAW_1_24;
}

void reverb_law_apply(enum reverb_law law, const struct voice *voice, struct sound *sound)
{
    const struct reverb_args *reverb = &voice->world->reverb;
    struct travel travel = sound->travel;
    /* These are logarithms of the gain over one metre. */
    float decay = LOG_60_DB / (SPEED_OF_SOUND * reverb->decay_time);
    float reverb_air = logf(reverb->air_absorption_gain_hf);
    float gain = expf(decay * travel.metres);
    if (law == REVERB_LAW_1_19) {
        float decay_hf = decay / reverb->decay_hf_ratio;
        if (reverb->decay_hf_limit)
            decay_hf = lesser(decay_hf, reverb_air);
        sound->wet *= gain;
        sound->wet_hf *= expf((AIR_LOG_GAIN_HF * travel.air + lesser(decay_hf - decay, 0)) * travel.metres);
    } else {
        sound->wet *= gain * (1 - travel.falloff) + travel.falloff;
        sound->wet_hf *= expf(reverb_air * travel.air * travel.metres);
    }
}
