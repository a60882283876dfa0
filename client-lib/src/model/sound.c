#include "client-lib/src/model/sound.h"

/* Each row of SOUND_FIELDS is read from the member of foley_sound that has its name, in the way that its
 * type calls for. So a new row needs no code here. Few differ from their defaults, and saying so makes the
 * usual path one straight run of code. */
#define DIFFERS(condition) __builtin_expect(condition, false)
#define READ_NUMBER(name)                   \
    if (DIFFERS(sound->name != args->name)) \
        PUT(args, VOICE, name, sound->name);
#define READ_VEC3(name)                                         \
    if (DIFFERS(!vec3_equal(vec3_of(sound->name), args->name))) \
        PUT(args, VOICE, name, vec3_of(sound->name));
#define READ_FLOAT READ_NUMBER
#define READ_TIME READ_NUMBER
#define READ_INT READ_NUMBER
#define READ_COUNT READ_NUMBER
#define READ_BOOL READ_NUMBER
#define READ_CHOICE READ_NUMBER
#define READ_ROW(prefix, name, type, ...) READ_##type(name)

static void read_rows(const foley_sound *sound, struct voice_args *args)
{
    SOUND_FIELDS(READ_ROW, VOICE)
}

void sound_read_sends(const foley_send *sends, size_t count, struct voice_args *args)
{
    for (size_t i = 0; i < count; i++) {
        const foley_send *send = &sends[i];
        if (send->effect == -1)
            continue;
        args->sends.items[args->sends.count++] = (struct send_args){
            send->effect, send->gain, send->gain_hf, send->gain_lf, send->auto_gain, send->auto_gain_hf};
        args->present |= BIT(VOICE_sends);
    }
}

/* These have another form in foley_sound than on the wire, or mean something else in a `set` message. */
static bool read_others(const foley_sound *sound, struct voice_args *args)
{
    READ_NUMBER(fade_shape)
    READ_NUMBER(offset)
    READ_NUMBER(fade)
    READ_NUMBER(quantize)
    sound_read_sends(sound->sends, FOLEY_SENDS, args);
    if (sound->positioned)
        PUT(args, VOICE, position, ((struct place){vec3_of(sound->position), true}));
    if (sound->curve.id)
        PUT(args, VOICE, curve, sound->curve.id);
    if (sound->sync.id)
        PUT(args, VOICE, sync, sound->sync.id);
    if (!(sound->at < 0))
        PUT(args, VOICE, at, sound->at);
    /* These two are not marked present, because either handle may be stale. */
    args->clip = sound->clip.id;
    args->after = sound->after.id;
    struct loop_points loop;
    if (!loop_points_read(&loop, sound->loop_start, sound->loop_end))
        return false;
    if (loop.are_given) {
        PUT(args, VOICE, loop_start, loop.start);
        PUT(args, VOICE, loop_end, loop.end);
    }
    return true;
}

/* The protocol has no `reference` of 0. A linear model does as well with the least that it has, unless `max`
 * is 0 too. The others would divide by zero, so as in OpenAL they are turned off. A level 1 daemon has only
 * `rolloff` for that. */
static void replace_zero_reference(struct voice_args *args)
{
    PUT(args, VOICE, reference, (float)voice_table.fields[VOICE_reference].min);
    bool is_linear = args->model == MODEL_LINEAR || args->model == MODEL_LINEAR_CLAMPED;
    if ((!is_linear || args->max == 0) && args->model >= 0 && args->model < MODEL_NONE) {
        PUT(args, VOICE, model, MODEL_NONE);
        PUT(args, VOICE, rolloff, 0);
    }
}

bool sound_read(const struct voices *voices, const foley_sound *sound, struct voice_args *args)
{
    *args = voices->defaults;
    read_rows(sound, args);
    if (!read_others(sound, args))
        return false;
    if (args->reference == 0)
        replace_zero_reference(args);
    if (args->present & FIELDS_WITH(VOICE_FIELDS, VOICE, OPEN_ENDED))
        table_lower_to_range(&voice_table, args, args->present);
    return check_fields(&voice_table, args, args->present) &&
           (!args->curve || curves_find(voices->curves, args->curve) ||
            FAIL(NOT_FOUND, "curve: there is no such curve"));
}
