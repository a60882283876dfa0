#include "daemon/mixer/effect_tuning.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* OpenAL's filters become unstable at half the rate. */
#define HIGHEST_FRACTION_OF_RATE 0.49
/* A wider band makes the arithmetic of OpenAL's distortion overflow. */
#define WIDEST_BAND_BY_CENTRE 20
/* A parameter that creeps moves by no more than this at a time. */
#define CREEP_STEP 0.005f
#define LOG_90_DB (-10.36)
/* The filters and the windows of any effect have emptied after this long. */
#define SHORT_RING_S 0.1
#define RESONANT_RING_S 1.0

static void set_parameter(ALuint scratch, const struct field *field, const void *parameters, int rate)
{
    double value = field_number(field, parameters, 0);
    if (field->traits & HERTZ)
        value = MIN(value, MAX(HIGHEST_FRACTION_OF_RATE * rate, field->min));
    if (field->type == FIELD_VEC3)
        alEffectfv(scratch, field->efx, field_of(field, parameters));
    else if (field->type == FIELD_FLOAT)
        alEffectf(scratch, field->efx, (float)value);
    else
        alEffecti(scratch, field->efx, (ALint)value);
}

/* A mistake in these versions of OpenAL Soft makes its compressor silent. */
static bool compressor_is_silent(void)
{
    const char *version = alGetString(AL_VERSION);
    return strverscmp(version, "1.1 ALSOFT 1.23.0") >= 0 && strverscmp(version, "1.1 ALSOFT 1.25.3") < 0;
}

void effect_tune(ALuint slot, ALuint scratch, const struct effect *effect, int rate)
{
    /* A flat equalizer at least lets the sound through. */
    struct effect flat;
    if (effect->args.type == EFFECT_COMPRESSOR && compressor_is_silent()) {
        effect_init(&flat, 0, EFFECT_EQUALIZER);
        effect = &flat;
    }
    const struct table *table = effect_parameter_table(effect);
    const struct distortion_args *distortion = &effect->parameters.distortion;
    alEffecti(scratch, AL_EFFECT_TYPE, effect_kinds[effect->args.type].efx);
    for (const struct field *field = table->fields; field < table->fields + table->count; field++)
        if (field->efx)
            set_parameter(scratch, field, &effect->parameters, rate);
    if (effect->args.type == EFFECT_DISTORTION)
        alEffectf(scratch, AL_DISTORTION_EQBANDWIDTH,
                  MIN(distortion->eqbandwidth, WIDEST_BAND_BY_CENTRE * distortion->eqcenter));
    alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, (ALint)scratch);
}

static double feedback_ring_s(float round_s, float feedback)
{
    double loss = log(MAX(fabs((double)feedback), 1e-9));
    double rounds = 1 + LOG_90_DB / MIN(loss, -1e-9);
    return MIN(SHORT_RING_S + rounds * MAX((double)round_s, 1e-3), LONGEST_RING_S);
}

double effect_ring_s(const struct effect *effect)
{
    const union effect_parameters *is = &effect->parameters;
    switch (effect->args.type) {
    case EFFECT_REVERB: /* The half second covers the longest delays that EFX allows. */
        return 0.5 + 1.5 * (double)(is->reverb.decay_time *
                                    MAX(MAX(is->reverb.decay_hf_ratio, is->reverb.decay_lf_ratio), 1));
    case EFFECT_ECHO:
        return feedback_ring_s(is->echo.delay + is->echo.lrdelay, is->echo.feedback);
    case EFFECT_CHORUS:
        return feedback_ring_s(is->chorus.delay, is->chorus.feedback);
    case EFFECT_FLANGER:
        return feedback_ring_s(is->flanger.delay, is->flanger.feedback);
    case EFFECT_EQUALIZER:
    case EFFECT_AUTOWAH:
        return RESONANT_RING_S;
    default:
        return SHORT_RING_S;
    }
}

bool effect_gain_ramps(enum effect_type type)
{
    return type != EFFECT_DISTORTION && type != EFFECT_COMPRESSOR;
}

/* A reverb keeps the tail of the old room while the voices move to the new one, so it never glides. */
static bool glides(const struct effect *effect, int parameter)
{
    return effect->args.type != EFFECT_REVERB &&
           !(effect_parameter_table(effect)->fields[parameter].traits & JUMPS);
}

bool effect_needs_crossfade(const struct effect *from, const struct effect *to)
{
    if (from->args.type != to->args.type)
        return true;
    for (uint64_t different = effect_differences(from, to); different;)
        if (!glides(from, mask_take(&different)))
            return true;
    return false;
}

/* Gains and frequencies are heard by their ratios. */
static float between(const struct field *field, float from, float to, float fraction)
{
    float value = from > 0 && to > 0 ? from * powf(to / from, fraction) : from + (to - from) * fraction;
    value = fraction < 1 ? MIN(MAX(value, MIN(from, to)), MAX(from, to)) : to;
    return field->traits & CREEPS ? MIN(MAX(value, from - CREEP_STEP), from + CREEP_STEP) : value;
}

bool effect_glide(struct effect *effect, const struct effect *target, float fraction)
{
    const struct table *table = effect_parameter_table(effect);
    bool moved = false;
    for (uint64_t different = effect_differences(effect, target); different;) {
        int number = mask_take(&different);
        if (!glides(effect, number))
            continue;
        moved = true;
        if (table->fields[number].type == FIELD_FLOAT)
            table_set_float(table, &effect->parameters, number,
                            between(&table->fields[number], table_float(table, &effect->parameters, number),
                                    table_float(table, &target->parameters, number), fraction));
        else
            table_copy(table, &effect->parameters, &target->parameters, BIT(number));
    }
    return moved;
}
