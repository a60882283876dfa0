#include "client-lib/openal/efx/effects.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define EFFECTS (&context->device->efx.effects)

/* The standard reverb has some of the EAX reverb's parameters, under other numbers. */
#define SAME(name) [AL_REVERB_##name] = AL_EAXREVERB_##name
static const ALenum eax_numbers[] = {SAME(DENSITY),
                                     SAME(DIFFUSION),
                                     SAME(GAIN),
                                     SAME(GAINHF),
                                     SAME(DECAY_TIME),
                                     SAME(DECAY_HFRATIO),
                                     SAME(REFLECTIONS_GAIN),
                                     SAME(REFLECTIONS_DELAY),
                                     SAME(LATE_REVERB_GAIN),
                                     SAME(LATE_REVERB_DELAY),
                                     SAME(AIR_ABSORPTION_GAINHF),
                                     SAME(ROOM_ROLLOFF_FACTOR),
                                     SAME(DECAY_HFLIMIT)};

static const struct field *find_parameter(const struct effect_object *object, ALenum number)
{
    const struct table *table = effect_parameter_table(&object->effect);
    if (object->type == AL_EFFECT_REVERB)
        number = (size_t)number < sizeof eax_numbers / sizeof *eax_numbers ? eax_numbers[number] : 0;
    for (int i = 0; number && i < table->count; i++)
        if (table->fields[i].efx == number)
            return &table->fields[i];
    return NULL;
}

static ALenum set_type(struct effect_object *object, ALint wanted)
{
    for (enum effect_type type = EFFECT_NONE; type < EFFECT_TYPE_COUNT; type++)
        if (effect_kinds[type].efx == (wanted == AL_EFFECT_REVERB ? AL_EFFECT_EAXREVERB : wanted)) {
            object->type = wanted;
            effect_init(&object->effect, 0, type);
            return AL_NO_ERROR;
        }
    return AL_INVALID_VALUE;
}

/* OpenAL Soft lets the ring modulator's frequencies be used as integers too. */
static bool suits(const struct effect_object *object, const struct field *field, struct access access)
{
    if (field->type == FIELD_VEC3)
        return access.is_vector && !access.is_integer;
    if (field->type == FIELD_FLOAT)
        return !access.is_integer || object->type == AL_EFFECT_RING_MODULATOR;
    return access.is_integer;
}

static ALenum access_vector(struct vec3 *vector, struct access access)
{
    const ALfloat *given = access.given;
    if (!given)
        memcpy(access.wanted, vector, sizeof *vector);
    else if (isfinite(given[0]) && isfinite(given[1]) && isfinite(given[2]))
        *vector = (struct vec3){given[0], given[1], given[2]};
    else
        return AL_INVALID_VALUE;
    return AL_NO_ERROR;
}

static ALenum access_number(const struct field *field, void *parameters, struct access access)
{
    struct fault fault;
    if (access.given) {
        double value =
            access.is_integer ? *(const ALint *)access.given : (double)*(const ALfloat *)access.given;
        return field_put_number(field, parameters, 0, value, &fault) ? AL_NO_ERROR : AL_INVALID_VALUE;
    }
    if (access.is_integer)
        *(ALint *)access.wanted = (ALint)field_number(field, parameters, 0);
    else
        *(ALfloat *)access.wanted = (ALfloat)field_number(field, parameters, 0);
    return AL_NO_ERROR;
}

static ALenum access_effect(struct context *context, void *found, struct access access)
{
    (void)context;
    struct effect_object *object = found;
    if (access.parameter == AL_EFFECT_TYPE && access.is_integer) {
        if (access.given)
            return set_type(object, *(const ALint *)access.given);
        *(ALint *)access.wanted = object->type;
        return AL_NO_ERROR;
    }
    const struct field *field = find_parameter(object, access.parameter);
    if (!field || !suits(object, field, access))
        return AL_INVALID_ENUM;
    return field->type == FIELD_VEC3 ? access_vector(field_in(field, &object->effect.parameters), access)
                                     : access_number(field, &object->effect.parameters, access);
}

DEFINE_ACCESSORS(Effect, EFFECTS, access_effect)

void own_alGenEffects(struct context *context, ALsizei count, ALuint *names)
{
    objects_generate(context, EFFECTS, count, names, &(struct effect_object){0},
                     sizeof(struct effect_object));
}

void own_alDeleteEffects(struct context *context, ALsizei count, const ALuint *names)
{
    if (objects_check(context, EFFECTS, count, names))
        objects_delete(EFFECTS, count, names);
}

ALboolean own_alIsEffect(struct context *context, ALuint name)
{
    return !name || names_find(EFFECTS, name);
}

/* The reverb has the most parameters, and each might be a vector. */
enum { MOST_PARAMETERS = 3 * EAX_REVERB_FIELD_COUNT, NAME_BYTES = FIELD_NAME_BYTES + 2 };

void effect_object_send(const struct effect_object *object, foley *audio, int slot, float gain,
                        bool auto_send)
{
    const struct table *table = effect_parameter_table(&object->effect);
    foley_parameter parameters[MOST_PARAMETERS];
    char names[MOST_PARAMETERS][NAME_BYTES];
    foley_effect effect = FOLEY_EFFECT_INIT;
    for (const struct field *field = table->fields; field < table->fields + table->count; field++) {
        bool is_vector = field->type == FIELD_VEC3;
        for (int axis = 0; field->efx && axis < (is_vector ? 3 : 1); axis++, effect.count++) {
            double value = field_number(field, &object->effect.parameters, axis);
            if (is_vector)
                snprintf(names[effect.count], NAME_BYTES, "%s.%c", field->name, "xyz"[axis]);
            parameters[effect.count] =
                (foley_parameter){is_vector ? names[effect.count] : field->name,
                                  is_vector ? MIN(MAX(value, field->min), field->max) : value};
        }
    }
    effect.type = object->effect.args.type;
    effect.parameters = parameters;
    effect.gain = gain;
    effect.auto_send = auto_send;
    foley_set_effect(audio, slot, &effect, 0);
}
