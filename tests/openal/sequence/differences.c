#include "tests/openal/sequence/differences.h"

#include "tests/openal/sequence/properties.h"

/* Sets of errors. With OTHER_VALUES, two calls that both succeed may return different values. */
enum { NONE = 1, NAME = 2, ENUM = 4, VALUE = 8, OPERATION = 16, OTHER_VALUES = 32 };

static bool is(const struct call *call, const char *function)
{
    return strcmp(call->function, function) == 0;
}

static bool is_about(const struct call *call, enum object_kind kind, unsigned flags)
{
    return call->property && call->kind == kind && (call->property->flags & flags) == flags;
}

static bool is_fractional(const struct call *call)
{
    return call->type == AS_FLOAT || call->type == AS_DOUBLE;
}

static bool has_two_mistakes(const struct call *call)
{
    return call->mistakes > 1;
}

bool crashes_real_openal(const struct call *call)
{
    return call->null_pointer && call->count > 0;
}

static bool is_whole_property_as_float(const struct call *call)
{
    return is_about(call, OF_SOURCE, WHOLE) && is_fractional(call);
}

static bool is_listener_scalar_as_integer(const struct call *call)
{
    return is_about(call, OF_LISTENER, 0) && call->property->count == 1 && !is_fractional(call);
}

static bool sets_infinity(const struct call *call)
{
    return call->property && call->sets && call->property->count == 1 && call->values[0] == (double)INFINITY;
}

static bool gets_unknown_state(const struct call *call)
{
    return is_about(call, OF_CONTEXT, FOREIGN);
}

static bool attaches_bad_name(const struct call *call)
{
    return is(call, "attach") && call->names[0] != NULL_BUFFER && !buffer_exists(call->run, call->names[0]);
}

static bool gets_buffer_of_queue(const struct call *call)
{
    return is(call, "get attached") &&
           real_source_value(call->run, call->object, AL_SOURCE_TYPE) == AL_STREAMING;
}

static bool queues_buffer_without_data(const struct call *call)
{
    for (int i = 0; is(call, "alSourceQueueBuffers") && i < call->count; i++)
        if (buffer_exists(call->run, call->names[i]) &&
            !real_buffer_value(call->run, call->names[i], AL_FREQUENCY))
            return true;
    return false;
}

static bool sets_wild_offset(const struct call *call)
{
    return is_about(call, OF_SOURCE, OFFSET) && call->sets && (call->values[0] < 0 || call->values[0] > 1e9);
}

static bool sets_steep_room_rolloff(const struct call *call)
{
    return call->sets && call->property->name == AL_ROOM_ROLLOFF_FACTOR && call->values[0] > 1 &&
           call->values[0] <= 10;
}

static bool unqueues_nothing(const struct call *call)
{
    return is(call, "alSourceUnqueueBuffers") && call->count == 0 && !source_exists(call->run, call->object);
}

static bool remixes_direct_channels(const struct call *call)
{
    return call->sets && call->property->name == AL_DIRECT_CHANNELS_SOFT && call->values[0] == 2;
}

static bool gets_model_as_boolean(const struct call *call)
{
    return is_about(call, OF_CONTEXT, 0) && call->property->name == AL_DISTANCE_MODEL &&
           call->type == AS_BOOLEAN;
}

static bool gets_bits_without_data(const struct call *call)
{
    return is_about(call, OF_BUFFER, 0) && !call->sets && call->property->name == AL_BITS &&
           !real_buffer_value(call->run, call->object, AL_FREQUENCY);
}

static bool asks_no_device_about_extension(const struct call *call)
{
    ALCenum name = (ALCenum)call->values[0];
    return is(call, "alcGetIntegerv") && !call->object &&
           (name >= ALC_EFX_MAJOR_VERSION || name == ALC_CONNECTED || name == ALC_HRTF_SOFT);
}

static bool names_extension_in_another_case(const struct call *call)
{
    return is(call, "look up in another case");
}

static bool gets_huge_value_as_integer(const struct call *call)
{
    const struct answer *ours = &call->run->sides[DROP_IN].answer;
    for (int i = 0; is(call, "get") && !is_fractional(call) && i < ours->count; i++)
        if (fabs(ours->values[i]) >= INT32_MAX)
            return true;
    return false;
}

static const struct {
    const char *why;
    bool (*applies)(const struct call *call);
    unsigned allowed;
} differences[] = {
    {"either mistake may be named", has_two_mistakes, NAME | ENUM | VALUE | OPERATION},
    {"OpenAL Soft crashes", crashes_real_openal, NAME | VALUE | OPERATION},
    {"only 1.19 takes these as floats", is_whole_property_as_float, NONE | ENUM | VALUE | OPERATION},
    {"only 1.25 takes these as integers", is_listener_scalar_as_integer, NONE | ENUM | VALUE},
    {"only 1.19 takes infinity", sets_infinity, NONE | VALUE},
    {"1.25 takes a negative offset, and 1.19 a huge one", sets_wild_offset, NONE | VALUE},
    {"only 1.19 takes it above 1", sets_steep_room_rolloff, NONE | VALUE},
    {"only 1.25 takes 2", remixes_direct_channels, NONE | VALUE},
    {"only 1.19 looks at the name", unqueues_nothing, NONE | NAME},
    {"1.19 says whether it is the default", gets_model_as_boolean, NONE | OTHER_VALUES},
    {"a new buffer has 8 bits in 1.19, and 16 in 1.25", gets_bits_without_data, NONE | OTHER_VALUES},
    {"OpenAL Soft overflows", gets_huge_value_as_integer, NONE | OTHER_VALUES},
    {"1.19 calls it a bad enum, and 1.25 answers some", asks_no_device_about_extension, NONE | OTHER_VALUES},
    {"only 1.24 minds the case", names_extension_in_another_case, NONE | OTHER_VALUES},
    {"1.19 gives the wrong error", gets_unknown_state, ENUM | VALUE},
    {"1.25 calls it a bad name", attaches_bad_name, NAME | VALUE},
    {"1.19 gives 0, and 1.25 the current buffer", gets_buffer_of_queue, NONE | OTHER_VALUES},
    {"only 1.19 queues a buffer that was never filled", queues_buffer_without_data, NONE | OPERATION},
};

static unsigned error_bit(ALenum error)
{
    if (error >= AL_INVALID_NAME && error <= AL_INVALID_OPERATION)
        return (unsigned)NAME << (error - AL_INVALID_NAME);
    return error ? ~0u : (unsigned)NONE;
}

const char *known_difference(const struct call *call)
{
    unsigned found = error_bit(call->run->sides[DROP_IN].answer.error);
    if (!crashes_real_openal(call))
        found |= error_bit(call->run->sides[REAL].answer.error);
    if (found == NONE)
        found |= OTHER_VALUES;
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (!(found & ~differences[i].allowed) && differences[i].applies(call))
            return differences[i].why;
    return NULL;
}
