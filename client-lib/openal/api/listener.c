/* The functions that set and get the listener's properties. */
#include "client-lib/openal/base/functions.h"
#include "client-lib/openal/base/numbers.h"
#include "client-lib/openal/records/context.h"

#include <float.h>

static const struct listener_property {
    ALenum id;
    int count;
    size_t offset;
    float least;
} properties[] = {
    {AL_POSITION, 3, offsetof(struct listener, position), -FLT_MAX},
    {AL_ORIENTATION, 6, offsetof(struct listener, orientation), -FLT_MAX},
    {AL_VELOCITY, 3, offsetof(struct listener, velocity), -FLT_MAX},
    {AL_GAIN, 1, offsetof(struct listener, gain), 0},
    {AL_METERS_PER_UNIT, 1, offsetof(struct listener, metres_per_unit), FLT_MIN},
};

/* As in OpenAL Soft, only the vectors may be given as integers. */
static const struct listener_property *find_property(struct context *context, ALenum id,
                                                     const struct numbers *numbers)
{
    if (numbers_are_missing(numbers)) {
        context_fail(context, AL_INVALID_VALUE);
        return NULL;
    }
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
        const struct listener_property *property = &properties[i];
        if (property->id == id && numbers_fit(numbers, property->count) &&
            (property->count > 1 || !numbers_are_whole(numbers)))
            return property;
    }
    context_fail(context, AL_INVALID_ENUM);
    return NULL;
}

static float *field_of(struct context *context, const struct listener_property *property)
{
    return (float *)(void *)((char *)&context->listener + property->offset);
}

static void set_listener(struct context *context, ALenum id, const struct numbers *numbers)
{
    const struct listener_property *property = find_property(context, id, numbers);
    if (!property)
        return;
    double values[MAX_NUMBERS];
    numbers_read(numbers, property->count, values);
    if (!values_are_within(values, property->count, property->least, FLT_MAX))
        context_fail(context, AL_INVALID_VALUE);
    else if (values_store(values, property->count, field_of(context, property)))
        context_note_change(context, CHANGED_LISTENER);
}

static void get_listener(struct context *context, ALenum id, const struct numbers *numbers)
{
    const struct listener_property *property = find_property(context, id, numbers);
    if (!property)
        return;
    double values[MAX_NUMBERS];
    values_load(values, property->count, field_of(context, property));
    numbers_write(numbers, property->count, values);
}

DEFINE_ACCESSORS(Listener, UNNAMED, ALfloat, f, , set_listener, get_listener)
DEFINE_ACCESSORS(Listener, UNNAMED, ALint, i, , set_listener, get_listener)
