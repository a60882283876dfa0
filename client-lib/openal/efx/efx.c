/* The library does not advertise EFX, so these do nothing or fail. */
#include "client-lib/openal/efx/efx.h"

#include "client-lib/openal/base/functions.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REFUSE_DO(type, name, count, ...)                                                    \
    void own_##name(AFTER_##count(struct context *context, PARAMETERS_##count(__VA_ARGS__))) \
    {                                                                                        \
        context_fail(context, AL_INVALID_OPERATION);                                         \
    }
#define REFUSE_GET(type, name, count, ...)                                                   \
    type own_##name(AFTER_##count(struct context *context, PARAMETERS_##count(__VA_ARGS__))) \
    {                                                                                        \
        return AL_FALSE;                                                                     \
    }
EFX_FUNCTIONS(REFUSE_DO, REFUSE_GET)

void efx_set_sends(struct device *device, int wanted)
{
}

void efx_set_source(struct context *context, struct source *source, ALenum property, const ALuint *values)
{
    if (values[0])
        context_fail(context, AL_INVALID_VALUE);
}

void efx_map_source(const struct context *context, const struct source *source, foley_sound *sound)
{
}

void efx_send(struct context *context)
{
}

void efx_finish_source(struct context *context, struct source *source)
{
}

void efx_finish_context(struct context *context)
{
}

void efx_finish_device(struct device *device)
{
}
