/* The functions that set and get a source's properties. Most properties are only stored, and a table
 * describes those. The others are computed, or do something when they are set. */
#include "client-lib/openal/api/context_state.h"
#include "client-lib/openal/base/functions.h"
#include "client-lib/openal/base/numbers.h"
#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/playback/transport.h"

#include <float.h>
#include <math.h>

enum property_kind {
    STORED_FLOATS,
    STORED_INTEGER,
    LOOPING,
    OFFSET,
    BUFFER,
    EFX_OBJECTS, /* it cannot be read */
    READ_ONLY
};

struct source_property {
    ALenum id;
    enum property_kind kind;
    int count;
    float least, most;
    size_t offset; /* in struct source_settings */
};

#define FLOATS(id, field, count, least, most)                                          \
    {                                                                                  \
        id, STORED_FLOATS, count, least, most, offsetof(struct source_settings, field) \
    }
#define INTEGER(id, field, most)                                                \
    {                                                                           \
        id, STORED_INTEGER, 1, 0, most, offsetof(struct source_settings, field) \
    }
#define OTHER(id, kind, count)                  \
    {                                           \
        id, kind, count, -INFINITY, INFINITY, 0 \
    }

/* The table is searched from the top, so those that games use in every frame come first. */
/* clang-format off */
static const struct source_property properties[] = {
    FLOATS(AL_POSITION, position, 3, -FLT_MAX, FLT_MAX),
    FLOATS(AL_VELOCITY, velocity, 3, -FLT_MAX, FLT_MAX),
    OTHER(AL_SOURCE_STATE, READ_ONLY, 1),
    FLOATS(AL_GAIN, gain, 1, 0, FLT_MAX),
    FLOATS(AL_PITCH, pitch, 1, 0, FLT_MAX),
    FLOATS(AL_DIRECTION, direction, 3, -FLT_MAX, FLT_MAX),
    OTHER(AL_BUFFERS_PROCESSED, READ_ONLY, 1),
    OTHER(AL_BUFFERS_QUEUED, READ_ONLY, 1),
    OTHER(AL_BUFFER, BUFFER, 1),
    {AL_LOOPING, LOOPING, 1, 0, 1, offsetof(struct source_settings, is_looping)},
    INTEGER(AL_SOURCE_RELATIVE, is_relative, 1),
    FLOATS(AL_REFERENCE_DISTANCE, reference_distance, 1, 0, FLT_MAX),
    FLOATS(AL_MAX_DISTANCE, max_distance, 1, 0, INFINITY),
    FLOATS(AL_ROLLOFF_FACTOR, rolloff, 1, 0, FLT_MAX),
    FLOATS(AL_MIN_GAIN, min_gain, 1, 0, FLT_MAX),
    FLOATS(AL_MAX_GAIN, max_gain, 1, 0, INFINITY),
    {AL_SEC_OFFSET, OFFSET, 1, 0, FLT_MAX, 0},
    {AL_SAMPLE_OFFSET, OFFSET, 1, 0, FLT_MAX, 0},
    {AL_BYTE_OFFSET, OFFSET, 1, 0, FLT_MAX, 0},
    OTHER(AL_DIRECT_FILTER, EFX_OBJECTS, 1),
    OTHER(AL_AUXILIARY_SEND_FILTER, EFX_OBJECTS, 3),
    FLOATS(AL_CONE_INNER_ANGLE, cone_inner, 1, 0, 360),
    FLOATS(AL_CONE_OUTER_ANGLE, cone_outer, 1, 0, 360),
    FLOATS(AL_CONE_OUTER_GAIN, cone_gain, 1, 0, 1),
    FLOATS(AL_CONE_OUTER_GAINHF, cone_gain_hf, 1, 0, 1),
    FLOATS(AL_AIR_ABSORPTION_FACTOR, air_absorption, 1, 0, 10),
    FLOATS(AL_ROOM_ROLLOFF_FACTOR, room_rolloff, 1, 0, 10),
    FLOATS(AL_DOPPLER_FACTOR, doppler_factor, 1, 0, 1),
    FLOATS(AL_SOURCE_RADIUS, radius, 1, 0, FLT_MAX),
    FLOATS(AL_STEREO_ANGLES, stereo_angles, 2, -FLT_MAX, FLT_MAX),
    FLOATS(AL_ORIENTATION, orientation, 6, -FLT_MAX, FLT_MAX),
    INTEGER(AL_DIRECT_CHANNELS_SOFT, has_direct_channels, 1),
    INTEGER(AL_SOURCE_SPATIALIZE_SOFT, spatialize, AL_AUTO_SOFT),
    INTEGER(AL_DISTANCE_MODEL, distance_model, AL_EXPONENT_DISTANCE_CLAMPED),
    INTEGER(AL_DIRECT_FILTER_GAINHF_AUTO, direct_gain_hf_auto, 1),
    INTEGER(AL_AUXILIARY_SEND_FILTER_GAIN_AUTO, send_gain_auto, 1),
    INTEGER(AL_AUXILIARY_SEND_FILTER_GAINHF_AUTO, send_gain_hf_auto, 1),
    OTHER(AL_SOURCE_TYPE, READ_ONLY, 1),
    OTHER(AL_SEC_LENGTH_SOFT, READ_ONLY, 1),
    OTHER(AL_SAMPLE_LENGTH_SOFT, READ_ONLY, 1),
    OTHER(AL_BYTE_LENGTH_SOFT, READ_ONLY, 1),
    OTHER(AL_SEC_OFFSET_LATENCY_SOFT, READ_ONLY, 2),
    OTHER(AL_SAMPLE_OFFSET_LATENCY_SOFT, READ_ONLY, 2),
};
/* clang-format on */

/* A name cannot be a float, and each form of the latency has only one type that can hold it. */
static bool suits_type(const struct source_property *property, const struct numbers *numbers)
{
    if (property->kind == BUFFER || property->kind == EFX_OBJECTS)
        return numbers_are_whole(numbers);
    if (property->id == AL_SEC_OFFSET_LATENCY_SOFT)
        return numbers->type == NUMBER_ALdouble;
    if (property->id == AL_SAMPLE_OFFSET_LATENCY_SOFT)
        return numbers->type == NUMBER_ALint64SOFT;
    return property->id != AL_STEREO_ANGLES || !numbers_are_whole(numbers);
}

static const struct source_property *find_property(struct context *context, ALenum id,
                                                   const struct numbers *numbers)
{
    const struct source_property *property = properties,
                                 *end = properties + sizeof properties / sizeof *properties;
    while (property < end && property->id != id)
        property++;
    if (numbers_are_missing(numbers))
        context_fail(context, AL_INVALID_VALUE);
    else if (property == end || !numbers_fit(numbers, property->count) || !suits_type(property, numbers))
        context_fail(context, AL_INVALID_ENUM);
    else
        return property;
    return NULL;
}

static void *field_of(struct source *source, const struct source_property *property)
{
    return (char *)&source->settings + property->offset;
}

static void set_buffer(struct context *context, struct source *source, ALuint name)
{
    struct buffer *buffer = names_find(&context->device->buffers, name);
    if (name && !buffer)
        context_fail(context, AL_INVALID_VALUE);
    else
        transport_attach(context, source, buffer);
}

/* A name is unsigned, but comes as an ALint. One that is too large for either becomes a name not in use. */
static ALuint name_of(double value)
{
    return value >= 0 && value <= UINT32_MAX ? (ALuint)value : UINT32_MAX;
}

static void set_objects(struct context *context, struct source *source,
                        const struct source_property *property, const double *values)
{
    ALuint names[MAX_NUMBERS] = {0};
    for (int i = 0; i < property->count; i++)
        names[i] = name_of(values[i]);
    if (property->kind == BUFFER)
        set_buffer(context, source, names[0]);
    else
        efx_set_source(context, source, property->id, names);
}

static void store_integer(struct context *context, struct source *source, int *field, int value)
{
    if (*field != value)
        source_note_change(context, source, CHANGED_SOUND);
    *field = value;
}

static void set_values(struct context *context, struct source *source, const struct source_property *property,
                       const double *values)
{
    bool is_place = property->id == AL_POSITION || property->id == AL_VELOCITY;
    switch (property->kind) {
    case STORED_FLOATS:
        if (values_store(values, property->count, field_of(source, property)))
            source_note_change(context, source, is_place ? CHANGED_PLACE : CHANGED_SOUND);
        break;
    case STORED_INTEGER:
        store_integer(context, source, field_of(source, property), (int)values[0]);
        break;
    case LOOPING:
        transport_set_looping(context, source, (int)values[0]);
        break;
    case OFFSET:
        transport_seek(context, source, property->id, values[0]);
        break;
    case BUFFER:
    case EFX_OBJECTS:
        set_objects(context, source, property, values);
        break;
    case READ_ONLY:
        context_fail(context, AL_INVALID_OPERATION);
        break;
    }
}

static void set_source(struct context *context, ALuint name, ALenum id, const struct numbers *numbers)
{
    struct source *source = source_find(context, name);
    const struct source_property *property = source ? find_property(context, id, numbers) : NULL;
    if (!property)
        return;
    double values[MAX_NUMBERS] = {0};
    if (property->kind != READ_ONLY)
        numbers_read(numbers, property->count, values);
    if (property->kind == STORED_INTEGER || property->kind == LOOPING)
        values[0] = trunc(values[0]);
    if (values_are_within(values, property->count, property->least, property->most) &&
        (id != AL_DISTANCE_MODEL || is_distance_model(values[0])))
        set_values(context, source, property, values);
    else
        context_fail(context, AL_INVALID_VALUE);
}

/* For a queue, this is the buffer that is playing. */
static ALuint current_buffer(struct context *context, struct source *source)
{
    int index = source->type == AL_STATIC ? 0 : transport_current_index(context, source);
    const struct buffer *buffer = index < source->queue.count ? source->queue.buffers[index] : NULL;
    return buffer ? buffer->name : 0;
}

static double compute(struct context *context, struct source *source, ALenum id)
{
    switch (id) {
    case AL_SOURCE_STATE:
        return transport_state(context, source);
    case AL_SOURCE_TYPE:
        return source->type;
    case AL_BUFFER:
        return current_buffer(context, source);
    case AL_BUFFERS_QUEUED:
        return source->queue.count;
    case AL_BUFFERS_PROCESSED:
        return transport_processed(context, source);
    case AL_SEC_LENGTH_SOFT:
        return transport_length(source, AL_SEC_OFFSET);
    case AL_SAMPLE_LENGTH_SOFT:
        return transport_length(source, AL_SAMPLE_OFFSET);
    case AL_BYTE_LENGTH_SOFT:
        return transport_length(source, AL_BYTE_OFFSET);
    case AL_SEC_OFFSET_LATENCY_SOFT:
        return transport_offset(context, source, AL_SEC_OFFSET);
    case AL_SAMPLE_OFFSET_LATENCY_SOFT:
        return transport_offset(context, source, AL_SAMPLE_OFFSET) * 0x1p32; /* it has 32 bits of fraction */
    default:
        return transport_offset(context, source, id);
    }
}

static void get_source(struct context *context, ALuint name, ALenum id, const struct numbers *numbers)
{
    struct source *source = source_find(context, name);
    const struct source_property *property = source ? find_property(context, id, numbers) : NULL;
    if (!property)
        return;
    if (property->kind == EFX_OBJECTS) {
        context_fail(context, AL_INVALID_ENUM);
        return;
    }
    double values[MAX_NUMBERS];
    if (property->kind == STORED_FLOATS)
        values_load(values, property->count, field_of(source, property));
    else if (property->kind == STORED_INTEGER || property->kind == LOOPING)
        values[0] = *(int *)field_of(source, property);
    else
        values[0] = compute(context, source, id);
    /* The latency is in nanoseconds beside an offset in samples. */
    if (id == AL_SEC_OFFSET_LATENCY_SOFT || id == AL_SAMPLE_OFFSET_LATENCY_SOFT)
        values[1] = transport_latency_s(context, source) * (numbers_are_whole(numbers) ? 1e9 : 1);
    numbers_write(numbers, property->count, values);
}

DEFINE_ACCESSORS(Source, NAMED, ALfloat, f, , set_source, get_source)
DEFINE_ACCESSORS(Source, NAMED, ALint, i, , set_source, get_source)
DEFINE_ACCESSORS(Source, NAMED, ALdouble, d, SOFT, set_source, get_source)
DEFINE_ACCESSORS(Source, NAMED, ALint64SOFT, i64, SOFT, set_source, get_source)
