#include "client-lib/openal/api/context_state.h"

#include "client-lib/openal/api/lookup.h"
#include "client-lib/openal/base/functions.h"
#include "client-lib/openal/base/numbers.h"
#include "client-lib/openal/playback/sender.h"

#include <math.h>

#define EXTENSIONS                                                                                          \
    "AL_EXT_ALAW AL_EXT_DOUBLE AL_EXT_EXPONENT_DISTANCE AL_EXT_FLOAT32 AL_EXT_IMA4 AL_EXT_LINEAR_DISTANCE " \
    "AL_EXT_MCFORMATS AL_EXT_MULAW AL_EXT_MULAW_MCFORMATS AL_EXT_OFFSET AL_EXT_source_distance_model "      \
    "AL_LOKI_quadriphonic AL_SOFT_block_alignment AL_SOFT_deferred_updates AL_SOFT_direct_channels "        \
    "AL_SOFT_gain_clamp_ex AL_SOFT_loop_points AL_SOFT_MSADPCM AL_SOFT_source_latency "                     \
    "AL_SOFT_source_length AL_SOFT_source_spatialize"

/* The largest gain that a voice may have. */
#define GAIN_LIMIT 100

bool is_distance_model(double value)
{
    return value == AL_NONE || (value >= AL_INVERSE_DISTANCE && value <= AL_EXPONENT_DISTANCE_CLAMPED);
}

static bool check_capability(struct context *context, ALenum capability)
{
    return capability == AL_SOURCE_DISTANCE_MODEL || context_fail(context, AL_INVALID_VALUE);
}

static void set_capability(struct context *context, ALenum capability, bool is_enabled)
{
    if (!check_capability(context, capability) || context->sources_have_own_model == is_enabled)
        return;
    context->sources_have_own_model = is_enabled;
    context_note_change(context, CHANGED_ALL_SOURCES);
}

void own_alEnable(struct context *context, ALenum capability)
{
    set_capability(context, capability, true);
}

void own_alDisable(struct context *context, ALenum capability)
{
    set_capability(context, capability, false);
}

ALboolean own_alIsEnabled(struct context *context, ALenum capability)
{
    return check_capability(context, capability) && context->sources_have_own_model;
}

void own_alDistanceModel(struct context *context, ALenum model)
{
    if (!is_distance_model(model)) {
        context_fail(context, AL_INVALID_VALUE);
    } else if (context->distance_model != model) {
        context->distance_model = model;
        context_note_change(context, CHANGED_ALL_SOURCES);
    }
}

static void set_doppler(struct context *context, float *field, float value, bool is_in_range)
{
    if (!is_in_range || !isfinite(value)) {
        context_fail(context, AL_INVALID_VALUE);
    } else if (*field != value) {
        *field = value;
        context_note_change(context, CHANGED_LISTENER);
    }
}

void own_alDopplerFactor(struct context *context, ALfloat factor)
{
    set_doppler(context, &context->doppler_factor, factor, factor >= 0);
}

void own_alDopplerVelocity(struct context *context, ALfloat velocity)
{
    set_doppler(context, &context->doppler_velocity, velocity, velocity >= 0);
}

void own_alSpeedOfSound(struct context *context, ALfloat speed)
{
    set_doppler(context, &context->speed_of_sound, speed, speed > 0);
}

void own_alDeferUpdatesSOFT(struct context *context)
{
    sender_set_deferring(context, true);
}

void own_alProcessUpdatesSOFT(struct context *context)
{
    sender_set_deferring(context, false);
}

static bool find_number(struct context *context, ALenum property, double *value)
{
    const struct {
        ALenum property;
        double value;
    } numbers[] = {{AL_DOPPLER_FACTOR, (double)context->doppler_factor},
                   {AL_DOPPLER_VELOCITY, (double)context->doppler_velocity},
                   {AL_SPEED_OF_SOUND, (double)context->speed_of_sound},
                   {AL_DISTANCE_MODEL, context->distance_model},
                   {AL_DEFERRED_UPDATES_SOFT, context->is_deferring},
                   {AL_GAIN_LIMIT_SOFT, GAIN_LIMIT}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (numbers[i].property == property) {
            *value = numbers[i].value;
            return true;
        }
    }
    return context_fail(context, AL_INVALID_VALUE);
}

static void get_number(struct context *context, ALenum property, const struct numbers *numbers)
{
    double value;
    if (numbers_are_missing(numbers))
        context_fail(context, AL_INVALID_VALUE);
    else if (find_number(context, property, &value))
        numbers_write(numbers, 1, &value);
}

/* clang-format off */
#define DEFINE_GETTERS(T, returning, writing) \
    void writing(struct context *context, ALenum property, T *value) \
    { \
        get_number(context, property, NUMBERS(T, 1, value)); \
    } \
    T returning(struct context *context, ALenum property) \
    { \
        T value = 0; \
        writing(context, property, &value); \
        return value; \
    }

DEFINE_GETTERS(ALint, own_alGetInteger, own_alGetIntegerv)
DEFINE_GETTERS(ALfloat, own_alGetFloat, own_alGetFloatv)
DEFINE_GETTERS(ALdouble, own_alGetDouble, own_alGetDoublev)
DEFINE_GETTERS(ALint64SOFT, own_alGetInteger64SOFT, own_alGetInteger64vSOFT)
/* clang-format on */

ALboolean own_alGetBoolean(struct context *context, ALenum property)
{
    return own_alGetDouble(context, property) != 0;
}

void own_alGetBooleanv(struct context *context, ALenum property, ALboolean *value)
{
    double number;
    if (!value)
        context_fail(context, AL_INVALID_VALUE);
    else if (find_number(context, property, &number))
        *value = number != 0;
}

const ALchar *own_alGetString(struct context *context, ALenum property)
{
    static const struct {
        ALenum property;
        const char *text;
    } strings[] = {{AL_VENDOR, "Foley"},
                   {AL_RENDERER, "Foley"},
                   {AL_VERSION, "1.1 Foley " FOLEY_RELEASE},
                   {AL_EXTENSIONS, EXTENSIONS},
                   {AL_NO_ERROR, "No Error"},
                   {AL_INVALID_NAME, "Invalid Name"},
                   {AL_INVALID_ENUM, "Invalid Enum"},
                   {AL_INVALID_VALUE, "Invalid Value"},
                   {AL_INVALID_OPERATION, "Invalid Operation"},
                   {AL_OUT_OF_MEMORY, "Out of Memory"}};
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++)
        if (strings[i].property == property)
            return strings[i].text;
    context_fail(context, AL_INVALID_VALUE);
    return NULL;
}

ALboolean own_alIsExtensionPresent(struct context *context, const ALchar *name)
{
    return name ? lookup_extension(EXTENSIONS, name) : context_fail(context, AL_INVALID_VALUE);
}
