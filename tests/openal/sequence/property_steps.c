#include "tests/openal/sequence/properties.h"
#include "tests/openal/sequence/steps.h"
#include "tests/openal/sequence/timing.h"

#include <float.h>

static bool is_integer(enum value_type type)
{
    return type == AS_INT || type == AS_INT64;
}

static enum value_type random_type(struct run *run, const struct property *property)
{
    static const enum value_type of_source[] = {AS_FLOAT, AS_INT, AS_DOUBLE, AS_INT64},
                                 of_context[] = {AS_FLOAT, AS_INT, AS_DOUBLE, AS_BOOLEAN};
    if (one_in(run, 2))
        return property->flags & WHOLE ? AS_INT : AS_FLOAT;
    if (property->kind == OF_SOURCE)
        return RANDOM_ITEM(run, of_source);
    return property->kind == OF_CONTEXT ? RANDOM_ITEM(run, of_context) : of_source[random_below(run, 2)];
}

static enum arity natural_arity(const struct property *property)
{
    return property->count == 1 ? ONE_VALUE : property->count == 3 ? THREE_VALUES : VECTOR;
}

static struct call random_call(struct run *run, const struct property *property, bool sets)
{
    struct call call = {.property = property, .sets = sets, .type = random_type(run, property)};
    call.object = property->kind == OF_BUFFER ? random_buffer(run) : random_source(run);
    call.arity = one_in(run, 8)   ? (enum arity)random_below(run, 3)
                 : one_in(run, 3) ? VECTOR
                                  : natural_arity(property);
    if (property->kind == OF_CONTEXT && (sets || call.arity == THREE_VALUES))
        call.arity = ONE_VALUE;
    if (property->kind == OF_CONTEXT && sets)
        call.type = property->flags & WHOLE ? AS_INT : AS_FLOAT;
    bool takes_pointer = call.arity == VECTOR || (!sets && property->kind != OF_CONTEXT);
    call.null_pointer = one_in(run, 20) && takes_pointer;
    bool is_stale = property->kind == OF_SOURCE
                        ? !source_exists(run, call.object)
                        : property->kind == OF_BUFFER && !buffer_exists(run, call.object);
    bool is_misused = !has_right_arity(&call) || (property->flags & FOREIGN) ||
                      (property->kind != OF_SOURCE && is_integer(call.type) != !!(property->flags & WHOLE));
    call.mistakes = is_stale + call.null_pointer + is_misused + (sets && (property->flags & READ_ONLY));
    return call;
}

static void draw_ordinary_values(struct run *run, struct call *call)
{
    const struct property *property = call->property;
    for (int i = 0; i < MOST_VALUES; i++) {
        double value = random_between(run, property->low, property->high);
        call->values[i] = (property->flags & WHOLE) || is_integer(call->type) ? round(value) : value;
    }
}

/* Converting most of these floats to an integer is undefined in C, so no whole property is given one. */
static double extreme_value(struct run *run, const struct call *call)
{
    static const double floats[] = {NAN,  INFINITY, -INFINITY, FLT_MAX, -FLT_MAX,
                                    1e30, 1e-30,    -0.0,      -0.001,  1.001};
    static const double integers[] = {0, -1, 1, 2, 3, 11, 361, 100000, -100000, 1 << 30};
    bool whole = is_integer(call->type) || (call->property->flags & WHOLE);
    return whole || one_in(run, 3) ? RANDOM_ITEM(run, integers) : RANDOM_ITEM(run, floats);
}

static struct call natural_call(const struct property *property, int object, bool sets)
{
    return (struct call){.property = property,
                         .object = object,
                         .sets = sets,
                         .type = property->flags & WHOLE ? AS_INT : AS_FLOAT,
                         .arity = natural_arity(property)};
}

static enum verdict get(struct run *run, struct call *call)
{
    if (call->property->flags & OFFSET) {
        compare_progress(run, call->object);
        call->tolerance = offset_tolerance(run, call->object, call->property->name);
        call->tolerance = is_integer(call->type) ? ceil(call->tolerance) : call->tolerance;
    }
    return access_property(run, call);
}

static void rewind_source(struct run *run, int source)
{
    ALIKE(run, al->alSourceRewind(side->sources[source]), "alSourceRewind(s%d)", source);
}

/* Sets a value that both sides accept. */
static void restore(struct run *run, const struct call *call)
{
    static const double upright[MOST_VALUES] = {0, 0, -1, 0, 1, 0};
    struct call ordinary = natural_call(call->property, call->object, true);
    draw_ordinary_values(run, &ordinary);
    if (call->property->name == AL_ORIENTATION)
        memcpy(ordinary.values, upright, sizeof upright);
    if (call->property->flags & OFFSET)
        rewind_source(run, call->object);
    else
        access_property(run, &ordinary);
}

static void set_and_read_back(struct run *run, struct call *call, bool is_extreme)
{
    enum verdict verdict = access_property(run, call);
    if (verdict == ACCEPTED && (call->property->flags & OFFSET))
        run->lists[call->object].frames_played = 0;
    struct call reading = natural_call(call->property, call->object, false);
    if (verdict != EXCUSED && !call->mistakes)
        verdict = get(run, &reading);
    if (verdict == EXCUSED || (is_extreme && (call->property->flags & CHANGES_SPEED)))
        restore(run, call);
    /* The drop-in's lead grows with the pitch. Whether it has seen this one depends on its thread. */
    if (call->property->name == AL_PITCH && call->values[0] > call->property->high &&
        real_source_value(run, call->object, AL_SOURCE_TYPE) == AL_STREAMING)
        rewind_source(run, call->object);
}

static void set(struct run *run, const struct property *property)
{
    struct call call = random_call(run, property, true);
    draw_ordinary_values(run, &call);
    bool is_extreme = one_in(run, 4);
    if (is_extreme) {
        int index = random_below(run, property->count);
        call.values[index] = extreme_value(run, &call);
        call.mistakes += call.mistakes > 0;
    }
    /* Doppler's pitch is undefined for a listener whose two directions are not at right angles. */
    set_and_read_back(run, &call, is_extreme || property->name == AL_ORIENTATION);
}

static enum object_kind random_kind(struct run *run)
{
    static const enum object_kind kinds[] = {OF_SOURCE, OF_SOURCE,   OF_SOURCE, OF_SOURCE,
                                             OF_BUFFER, OF_LISTENER, OF_CONTEXT};
    return RANDOM_ITEM(run, kinds);
}

void set_property(struct run *run)
{
    const struct property *property = random_property(run, random_kind(run));
    bool has_no_setter = property->kind == OF_CONTEXT && (property->flags & (READ_ONLY | FOREIGN));
    if (!has_no_setter)
        set(run, property);
}

void get_property(struct run *run)
{
    struct call call = random_call(run, random_property(run, random_kind(run)), false);
    get(run, &call);
}

void set_speed(struct run *run)
{
    static const ALenum names[] = {AL_PITCH, AL_PITCH, AL_POSITION, AL_VELOCITY};
    set(run, find_property(OF_SOURCE, RANDOM_ITEM(run, names)));
}

void set_looping(struct run *run)
{
    set(run, find_property(OF_SOURCE, AL_LOOPING));
}

static const struct property *random_offset(struct run *run)
{
    return find_property(OF_SOURCE, AL_SEC_OFFSET + random_below(run, 3));
}

void set_offset(struct run *run)
{
    struct call call = random_call(run, random_offset(run), true);
    double share = one_in(run, 8) ? random_below(run, 3) : random_between(run, 0, 0.99);
    double offset = share * source_length(run, call.object, call.property->name);
    /* In seconds, rounding would decide whether the very end is in range. */
    offset *= call.property->name == AL_SEC_OFFSET && share == 1 ? 1.01 : 1;
    call.values[0] = is_integer(call.type) || call.property->name != AL_SEC_OFFSET ? floor(offset) : offset;
    set_and_read_back(run, &call, false);
}

void get_offset(struct run *run)
{
    struct call call = random_call(run, random_offset(run), false);
    get(run, &call);
}

void set_loop_points(struct run *run)
{
    static const double shares[][2] = {{0, 1}, {0.25, 1}, {0, 0.5}, {0.3, 0.7}, {0.5, 0.5}, {0.5, 1.5}};
    struct call call = natural_call(find_property(OF_BUFFER, AL_LOOP_POINTS_SOFT), random_buffer(run), true);
    const double *share = RANDOM_ITEM(run, shares);
    for (int i = 0; i < 2; i++)
        call.values[i] = floor(share[i] * buffer_frames(run, call.object));
    set_and_read_back(run, &call, false);
}
