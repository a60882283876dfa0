/* EFX's filter objects. */
#include "client-lib/openal/efx/objects.h"

/* EFX allows a gain of 1, but OpenAL Soft 1.19 allows this much. */
#define MOST_GAIN 4

#define FILTERS (&context->device->efx.filters)

static const struct {
    ALenum type, parameter;
    size_t offset;
    float most;
} parameters[] = {
    {AL_FILTER_LOWPASS, AL_LOWPASS_GAIN, offsetof(struct filter, gain), MOST_GAIN},
    {AL_FILTER_LOWPASS, AL_LOWPASS_GAINHF, offsetof(struct filter, gain_hf), 1},
    {AL_FILTER_HIGHPASS, AL_HIGHPASS_GAIN, offsetof(struct filter, gain), MOST_GAIN},
    {AL_FILTER_HIGHPASS, AL_HIGHPASS_GAINLF, offsetof(struct filter, gain_lf), 1},
    {AL_FILTER_BANDPASS, AL_BANDPASS_GAIN, offsetof(struct filter, gain), MOST_GAIN},
    {AL_FILTER_BANDPASS, AL_BANDPASS_GAINLF, offsetof(struct filter, gain_lf), 1},
    {AL_FILTER_BANDPASS, AL_BANDPASS_GAINHF, offsetof(struct filter, gain_hf), 1},
};

static ALenum access_type(struct filter *filter, struct access access)
{
    const ALint *type = access.given;
    if (!type)
        *(ALint *)access.wanted = filter->type;
    else if (*type >= AL_FILTER_NULL && *type <= AL_FILTER_BANDPASS)
        *filter = (struct filter){*type, 1, 1, 1};
    else
        return AL_INVALID_VALUE;
    return AL_NO_ERROR;
}

static ALenum access_filter(struct context *context, void *object, struct access access)
{
    (void)context;
    struct filter *filter = object;
    if (access.is_integer)
        return access.parameter == AL_FILTER_TYPE ? access_type(filter, access) : AL_INVALID_ENUM;
    for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++)
        if (parameters[i].type == filter->type && parameters[i].parameter == access.parameter)
            return access_float(access, (float *)((char *)filter + parameters[i].offset), parameters[i].most);
    return AL_INVALID_ENUM;
}

DEFINE_ACCESSORS(Filter, FILTERS, access_filter)

void own_alGenFilters(struct context *context, ALsizei count, ALuint *names)
{
    objects_generate(context, FILTERS, count, names, &(struct filter){0}, sizeof(struct filter));
}

void own_alDeleteFilters(struct context *context, ALsizei count, const ALuint *names)
{
    if (objects_check(context, FILTERS, count, names))
        objects_delete(FILTERS, count, names);
}

ALboolean own_alIsFilter(struct context *context, ALuint name)
{
    return !name || names_find(FILTERS, name);
}
