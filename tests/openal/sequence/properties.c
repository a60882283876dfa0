#include "tests/openal/sequence/properties.h"

/* A getter must leave this in the places that it has no value for. */
enum { UNTOUCHED = 77 };

#define NAMED(name) name, #name

static const struct property properties[] = {
    {OF_SOURCE, NAMED(AL_PITCH), 1, 0.5, 2, CHANGES_SPEED},
    {OF_SOURCE, NAMED(AL_GAIN), 1, 0, 2, 0},
    {OF_SOURCE, NAMED(AL_MIN_GAIN), 1, 0, 1, 0},
    {OF_SOURCE, NAMED(AL_MAX_GAIN), 1, 0, 1, 0},
    {OF_SOURCE, NAMED(AL_REFERENCE_DISTANCE), 1, 0, 10, 0},
    {OF_SOURCE, NAMED(AL_MAX_DISTANCE), 1, 0, 100, 0},
    {OF_SOURCE, NAMED(AL_ROLLOFF_FACTOR), 1, 0, 3, 0},
    {OF_SOURCE, NAMED(AL_CONE_INNER_ANGLE), 1, 0, 360, 0},
    {OF_SOURCE, NAMED(AL_CONE_OUTER_ANGLE), 1, 0, 360, 0},
    {OF_SOURCE, NAMED(AL_CONE_OUTER_GAIN), 1, 0, 1, 0},
    {OF_SOURCE, NAMED(AL_CONE_OUTER_GAINHF), 1, 0, 1, 0},
    {OF_SOURCE, NAMED(AL_AIR_ABSORPTION_FACTOR), 1, 0, 10, 0},
    {OF_SOURCE, NAMED(AL_ROOM_ROLLOFF_FACTOR), 1, 0, 1, 0},
    {OF_SOURCE, NAMED(AL_DOPPLER_FACTOR), 1, 0, 1, CHANGES_SPEED},
    {OF_SOURCE, NAMED(AL_POSITION), 3, -20, 20, CHANGES_SPEED},
    {OF_SOURCE, NAMED(AL_VELOCITY), 3, -15, 15, CHANGES_SPEED},
    {OF_SOURCE, NAMED(AL_DIRECTION), 3, -1, 1, 0},
    {OF_SOURCE, NAMED(AL_ORIENTATION), 6, -1, 1, 0},
    {OF_SOURCE, NAMED(AL_SOURCE_RELATIVE), 1, 0, 1, WHOLE},
    {OF_SOURCE, NAMED(AL_LOOPING), 1, 0, 1, WHOLE},
    {OF_SOURCE, NAMED(AL_DIRECT_CHANNELS_SOFT), 1, 0, 1, WHOLE | CHANGES_SPEED},
    {OF_SOURCE, NAMED(AL_SOURCE_SPATIALIZE_SOFT), 1, 0, 2, WHOLE},
    {OF_SOURCE, NAMED(AL_DIRECT_FILTER_GAINHF_AUTO), 1, 0, 1, WHOLE},
    {OF_SOURCE, NAMED(AL_AUXILIARY_SEND_FILTER_GAIN_AUTO), 1, 0, 1, WHOLE},
    {OF_SOURCE, NAMED(AL_AUXILIARY_SEND_FILTER_GAINHF_AUTO), 1, 0, 1, WHOLE},
    {OF_SOURCE, NAMED(AL_DISTANCE_MODEL), 1, AL_INVERSE_DISTANCE, AL_EXPONENT_DISTANCE_CLAMPED, WHOLE},
    {OF_SOURCE, NAMED(AL_SEC_OFFSET), 1, 0, 0.3, OFFSET},
    {OF_SOURCE, NAMED(AL_SAMPLE_OFFSET), 1, 0, 8000, OFFSET},
    {OF_SOURCE, NAMED(AL_BYTE_OFFSET), 1, 0, 16000, OFFSET},
    {OF_SOURCE, NAMED(AL_SOURCE_STATE), 1, AL_INITIAL, AL_STOPPED, WHOLE | READ_ONLY},
    {OF_SOURCE, NAMED(AL_SOURCE_TYPE), 1, AL_STATIC, AL_STREAMING, WHOLE | READ_ONLY},
    {OF_SOURCE, NAMED(AL_BUFFERS_QUEUED), 1, 0, 2, WHOLE | READ_ONLY},
    {OF_SOURCE, NAMED(AL_BUFFERS_PROCESSED), 1, 0, 2, WHOLE | READ_ONLY},
    {OF_SOURCE, NAMED(AL_FREQUENCY), 1, 0, 1, FOREIGN},
    {OF_SOURCE, NAMED(AL_NONE), 1, 0, 1, FOREIGN},

    {OF_BUFFER, NAMED(AL_FREQUENCY), 1, 8000, 48000, WHOLE | READ_ONLY},
    {OF_BUFFER, NAMED(AL_BITS), 1, 8, 16, WHOLE | READ_ONLY},
    {OF_BUFFER, NAMED(AL_CHANNELS), 1, 1, 2, WHOLE | READ_ONLY},
    {OF_BUFFER, NAMED(AL_SIZE), 1, 0, 100, WHOLE | READ_ONLY},
    {OF_BUFFER, NAMED(AL_LOOP_POINTS_SOFT), 2, 0, 4000, WHOLE},
    {OF_BUFFER, NAMED(AL_PACK_BLOCK_ALIGNMENT_SOFT), 1, 0, 64, WHOLE},
    {OF_BUFFER, NAMED(AL_GAIN), 1, 0, 1, FOREIGN},

    {OF_LISTENER, NAMED(AL_GAIN), 1, 0, 2, 0},
    {OF_LISTENER, NAMED(AL_METERS_PER_UNIT), 1, 0.1, 3, 0},
    {OF_LISTENER, NAMED(AL_POSITION), 3, -20, 20, CHANGES_SPEED},
    {OF_LISTENER, NAMED(AL_VELOCITY), 3, -15, 15, CHANGES_SPEED},
    {OF_LISTENER, NAMED(AL_ORIENTATION), 6, -1, 1, CHANGES_SPEED},
    {OF_LISTENER, NAMED(AL_PITCH), 1, 0, 1, FOREIGN},

    {OF_CONTEXT, NAMED(AL_DOPPLER_FACTOR), 1, 0, 2, CHANGES_SPEED},
    {OF_CONTEXT, NAMED(AL_DOPPLER_VELOCITY), 1, 1, 2, CHANGES_SPEED},
    {OF_CONTEXT, NAMED(AL_SPEED_OF_SOUND), 1, 300, 1500, CHANGES_SPEED},
    {OF_CONTEXT, NAMED(AL_DISTANCE_MODEL), 1, AL_INVERSE_DISTANCE, AL_EXPONENT_DISTANCE_CLAMPED, WHOLE},
    {OF_CONTEXT, NAMED(AL_DEFERRED_UPDATES_SOFT), 1, 0, 1, WHOLE | READ_ONLY},
    {OF_CONTEXT, NAMED(AL_GAIN), 1, 0, 1, FOREIGN},
};

const struct property *find_property(enum object_kind kind, ALenum name)
{
    const struct property *property = properties;
    while (property->kind != kind || property->name != name)
        property++;
    return property;
}

const struct property *random_property(struct run *run, enum object_kind kind)
{
    const struct property *property;
    do
        property = &RANDOM_ITEM(run, properties);
    while (property->kind != kind);
    return property;
}

bool has_right_arity(const struct call *call)
{
    return call->arity == VECTOR || call->property->count == (call->arity == ONE_VALUE ? 1 : 3);
}

/* One of these macros makes the call of one type in any arity. Their last arguments are the three functions,
 * and then the arguments that come before the values. */
#define SET(type, one, three, vector, ...)                           \
    do {                                                             \
        type values[MOST_VALUES];                                    \
        for (int i = 0; i < MOST_VALUES; i++)                        \
            values[i] = (type)call->values[i];                       \
        if (call->arity == ONE_VALUE)                                \
            one(__VA_ARGS__, values[0]);                             \
        else if (call->arity == THREE_VALUES)                        \
            three(__VA_ARGS__, values[0], values[1], values[2]);     \
        else                                                         \
            vector(__VA_ARGS__, call->null_pointer ? NULL : values); \
    } while (0)

#define GET(type, one, three, vector, ...)                                     \
    do {                                                                       \
        type values[MOST_VALUES], *first = call->null_pointer ? NULL : values; \
        for (int i = 0; i < MOST_VALUES; i++)                                  \
            values[i] = UNTOUCHED;                                             \
        if (call->arity == THREE_VALUES)                                       \
            three(__VA_ARGS__, first, values + 1, values + 2);                 \
        else                                                                   \
            (call->arity == ONE_VALUE ? one : vector)(__VA_ARGS__, first);     \
        for (int i = 0; i < MOST_VALUES; i++)                                  \
            if (values[i] != UNTOUCHED || (i == 0 && call->tolerance > 0))     \
                answer_with(side, (double)values[i]);                          \
    } while (0)

#define ACCESS(type, object, letter, suffix, ...)                                              \
    do {                                                                                       \
        const struct openal *al = side->al;                                                    \
        if (call->sets)                                                                        \
            SET(type, al->al##object##letter##suffix, al->al##object##3##letter##suffix,       \
                al->al##object##letter##v##suffix, __VA_ARGS__);                               \
        else                                                                                   \
            GET(type, al->alGet##object##letter##suffix, al->alGet##object##3##letter##suffix, \
                al->alGet##object##letter##v##suffix, __VA_ARGS__);                            \
    } while (0)

static void access_source(struct side *side, const struct call *call)
{
    ALuint source = side->sources[call->object];
    if (call->type == AS_FLOAT)
        ACCESS(ALfloat, Source, f, , source, call->property->name);
    else if (call->type == AS_INT)
        ACCESS(ALint, Source, i, , source, call->property->name);
    else if (call->type == AS_DOUBLE)
        ACCESS(ALdouble, Source, d, SOFT, source, call->property->name);
    else
        ACCESS(ALint64SOFT, Source, i64, SOFT, source, call->property->name);
}

static void access_buffer(struct side *side, const struct call *call)
{
    if (call->type == AS_FLOAT)
        ACCESS(ALfloat, Buffer, f, , side->buffers[call->object], call->property->name);
    else
        ACCESS(ALint, Buffer, i, , side->buffers[call->object], call->property->name);
}

static void access_listener(struct side *side, const struct call *call)
{
    if (call->type == AS_FLOAT)
        ACCESS(ALfloat, Listener, f, , call->property->name);
    else
        ACCESS(ALint, Listener, i, , call->property->name);
}

#define GET_STATE(type, function)                                            \
    do {                                                                     \
        type value = UNTOUCHED;                                              \
        if (call->arity == VECTOR)                                           \
            side->al->function##v(name, call->null_pointer ? NULL : &value); \
        else                                                                 \
            value = side->al->function(name);                                \
        if (!(call->property->flags & FOREIGN))                              \
            answer_with(side, value);                                        \
    } while (0)

static void get_context_state(struct side *side, const struct call *call)
{
    ALenum name = call->property->name;
    if (call->type == AS_FLOAT)
        GET_STATE(ALfloat, alGetFloat);
    else if (call->type == AS_INT)
        GET_STATE(ALint, alGetInteger);
    else if (call->type == AS_DOUBLE)
        GET_STATE(ALdouble, alGetDouble);
    else
        GET_STATE(ALboolean, alGetBoolean);
}

static void access_context(struct side *side, const struct call *call)
{
    ALenum name = call->property->name;
    if (!call->sets)
        get_context_state(side, call);
    else if (name == AL_DOPPLER_FACTOR)
        side->al->alDopplerFactor((ALfloat)call->values[0]);
    else if (name == AL_DOPPLER_VELOCITY)
        side->al->alDopplerVelocity((ALfloat)call->values[0]);
    else if (name == AL_SPEED_OF_SOUND)
        side->al->alSpeedOfSound((ALfloat)call->values[0]);
    else
        side->al->alDistanceModel((ALenum)call->values[0]);
}

static void describe(char *text, size_t size, const struct call *call)
{
    static const char *const kinds[] = {"Source", "Buffer", "Listener", "State"}, *const letters[] = {
                                                                                      "f", "i", "d", "i64",
                                                                                      "Boolean"};
    FILE *out = fmemopen(text, size, "w");
    fprintf(out, "al%s%s%s%s%s(", call->sets ? "" : "Get", kinds[call->kind],
            call->arity == THREE_VALUES ? "3" : "", letters[call->type], call->arity == VECTOR ? "v" : "");
    if (call->kind == OF_SOURCE || call->kind == OF_BUFFER)
        fprintf(out, "%c%d, ", call->kind == OF_SOURCE ? 's' : 'b', call->object);
    fputs(call->property->text, out);
    int count = call->arity == VECTOR ? call->property->count : call->arity == THREE_VALUES ? 3 : 1;
    for (int i = 0; call->sets && !call->null_pointer && i < count; i++)
        fprintf(out, ", %.9g", call->values[i]);
    fputs(call->null_pointer ? ", NULL)" : ")", out);
    fclose(out);
}

enum verdict access_property(struct run *run, struct call *call)
{
    static void (*const accessors[])(struct side *, const struct call *) = {access_source, access_buffer,
                                                                            access_listener, access_context};
    char text[200];
    call->function = call->sets ? "set" : "get";
    call->kind = call->property->kind;
    describe(text, sizeof text, call);
    return ON_BOTH(run, call, accessors[call->kind](side, call), "%s", text);
}
