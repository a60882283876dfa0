/* The public functions for the effect slots, for the reverb, which is slot 0, and for the reverb zones. */
#include "client-lib/src/api/call.h"

#include <stdio.h>
#include <string.h>

#define T(word, TYPE, ...) &&(int)FOLEY_EFFECT_##TYPE == (int)EFFECT_##TYPE
_Static_assert((int)FOLEY_EFFECT_SLOTS == (int)LIMIT_EFFECTS &&
                   (int)FOLEY_SENDS == (int)LIMIT_SENDS EFFECT_TYPES(T),
               "foley.h follows the protocol");
#undef T

static bool read_preset(const char *name, struct eax_reverb_args *reverb)
{
    const char *preset = name ? name : preset_words[PRESET_GENERIC];
    PUT(reverb, EAX_REVERB, preset, choice_find(preset_words, preset, strlen(preset)));
    return reverb->preset >= 0 ||
           choice_fault(&eax_reverb_table.fields[EAX_REVERB_preset], preset, strlen(preset), last_fault());
}

static bool refuse_name(const struct effect *effect, const char *name)
{
    const struct table *table = effect_parameter_table(effect);
    char list[FAULT_MESSAGE_BYTES] = "";
    size_t used = 0;
    for (int i = 0; i < table->count && used < sizeof list; i++)
        if (table->fields[i].efx)
            used +=
                (size_t)snprintf(list + used, sizeof list - used, "%s%s%s", used ? ", " : "",
                                 table->fields[i].name, table->fields[i].type == FIELD_VEC3 ? ".x/y/z" : "");
    return FAIL(INVALID, "%.40s: an effect of type %s has no such parameter%s%s", name,
                effect_type_words[effect->args.type], used ? "; it has " : "", list);
}

/* Returns which of a vector's three numbers the end of a name, such as ".x", stands for, or -1. */
static int axis_of(const char *ending)
{
    return choice_find((const char *const[]){".x", ".y", ".z", NULL}, ending, strlen(ending));
}

static bool read_parameter(struct effect *effect, const char *name, double value)
{
    if (!name)
        return FAIL(INVALID, "name: it is NULL");
    const struct table *table = effect_parameter_table(effect);
    size_t length = strcspn(name, ".");
    int number = table_find(table, name, length), axis = axis_of(name + length);
    const struct field *field = number < 0 ? NULL : &table->fields[number];
    if (!field || !field->efx || (field->type == FIELD_VEC3 ? axis < 0 : name[length] != '\0'))
        return refuse_name(effect, name);
    effect->parameters.present |= BIT(number);
    return field_put_number(field, &effect->parameters, axis < 0 ? 0 : axis, value, last_fault());
}

static bool read_effect(const foley_effect *given, int slot, struct effect *effect)
{
    struct effect_args args = {.effect = slot, .type = given->type};
    if (!table_check(&effect_table, &args, BIT(EFFECT_effect) | BIT(EFFECT_type), last_fault()))
        return false;
    effect_init(effect, slot, (enum effect_type)given->type);
    if (given->type != FOLEY_EFFECT_NONE) {
        PUT(&effect->args, EFFECT, gain, given->gain);
        PUT(&effect->args, EFFECT, auto_send, given->auto_send != 0);
    }
    if (given->type == FOLEY_EFFECT_REVERB && !read_preset(given->preset, &effect->parameters.reverb))
        return false;
    if (given->count && !given->parameters)
        return FAIL(INVALID, "parameters: it is NULL");
    for (uint32_t i = 0; i < given->count; i++)
        if (!read_parameter(effect, given->parameters[i].name, given->parameters[i].value))
            return false;
    return true;
}

static foley_result set_effect(foley *audio, struct effect *effect, double fade_s)
{
    PUT(&effect->args, EFFECT, fade, fade_s);
    struct model *model = table_check(&effect_table, &effect->args, effect->args.present, last_fault())
                              ? call_enter(audio)
                              : NULL;
    if (!model)
        return foley_last_result();
    mix_set_effect(&model->mix, effect);
    return call_leave_changed(audio, true);
}

foley_result foley_set_effect(foley *audio, int slot, const foley_effect *theirs, double fade)
{
    foley_effect given = FOLEY_EFFECT_INIT;
    struct effect effect;
    if ((theirs && !sized_read(&given, sizeof given, theirs, "effect")) ||
        !read_effect(&given, slot, &effect))
        return foley_last_result();
    return set_effect(audio, &effect, fade);
}

foley_result foley_set_effect_parameter(foley *audio, int slot, const char *name, double value)
{
    struct effect_args args = {.effect = slot};
    struct model *model =
        table_check(&effect_table, &args, BIT(EFFECT_effect), last_fault()) ? call_enter(audio) : NULL;
    if (!model)
        return foley_last_result();
    struct effect effect = model->mix.effects[slot];
    effect.args.fade = 0;
    bool succeeded = read_parameter(&effect, name, value);
    if (succeeded)
        mix_set_effect(&model->mix, &effect);
    return call_leave_changed(audio, succeeded);
}

/* A parameter of -1 is left to the preset. */
#define READ_PARAMETER(prefix, name, ...) \
    if (given->name != -1)                \
        PUT(&args, prefix, name, given->name);

static bool read_reverb(const foley_reverb *given, struct effect *effect)
{
    struct reverb_args args = {0};
    REVERB_NUMBERS(READ_PARAMETER, REVERB)
    READ_PARAMETER(REVERB, gain, FLOAT)
    READ_PARAMETER(REVERB, decay_hf_limit, BOOL)
    effect_from_reverb(effect, &args);
    effect->args.present |= BIT(EFFECT_gain) | BIT(EFFECT_auto_send);
    return read_preset(given->preset, &effect->parameters.reverb) &&
           table_check(&reverb_table, &args, args.present, last_fault());
}

foley_result foley_set_reverb(foley *audio, const foley_reverb *theirs, double fade)
{
    if (!theirs)
        return foley_set_effect(audio, 0, NULL, fade);
    foley_reverb given = FOLEY_REVERB_INIT;
    struct effect effect;
    if (!sized_read(&given, sizeof given, theirs, "reverb") || !read_reverb(&given, &effect))
        return foley_last_result();
    return set_effect(audio, &effect, fade);
}

foley_result foley_set_reverb_preset(foley *audio, const char *preset, double fade)
{
    foley_reverb reverb = FOLEY_REVERB_INIT;
    reverb.preset = preset;
    return foley_set_reverb(audio, preset ? &reverb : NULL, fade);
}

static bool read_area(const foley_area *theirs, struct zone_args *area)
{
    foley_area given = FOLEY_AREA_INIT;
    if (!sized_read(&given, sizeof given, theirs, "area"))
        return false;
    bool is_box = !vec3_equal(vec3_of(given.box), (struct vec3){0, 0, 0});
    if (is_box == (given.radius != 0))
        return FAIL(INVALID, "radius: give it for a sphere, or box for a box%s",
                    is_box ? ", but not both" : "");
    struct field box = zone_table.fields[ZONE_size];
    memcpy(box.name, "box", sizeof "box");
    *area = (struct zone_args){.present = BIT(ZONE_position) | BIT(ZONE_blend) |
                                          BIT(is_box ? ZONE_size : ZONE_radius),
                               .position = vec3_of(given.position),
                               .radius = given.radius,
                               .size = vec3_of(given.box),
                               .blend = given.blend};
    /* The error must name the field as foley.h does. */
    return table_check(&(struct table){.fields = &box, .count = 1}, area, BIT(0), last_fault()) &&
           table_check(&zone_table, area, area->present, last_fault());
}

static bool read_zone(const foley_area *area, const foley_reverb *reverb, double fade_s,
                      struct zone_setting *setting)
{
    foley_reverb given = FOLEY_REVERB_INIT;
    struct effect effect;
    given.preset = preset_words[PRESET_OFF];
    if (!read_area(area, &setting->area) || !check_fade_length(fade_s) ||
        (reverb && !sized_read(&given, sizeof given, reverb, "reverb")) || !read_reverb(&given, &effect))
        return false;
    effect_to_reverb(&effect, &setting->reverb);
    PUT(&setting->reverb, REVERB, fade, fade_s);
    return true;
}

foley_zone foley_make_zone(foley *audio, const foley_area *area, const foley_reverb *reverb)
{
    struct zone_setting setting;
    struct model *model = read_zone(area, reverb, 0, &setting) ? call_enter(audio) : NULL;
    if (!model)
        return (foley_zone){0};
    const struct zone *zone = zone_make(&model->zones, &setting);
    foley_zone handle = {zone ? zone->object.id : 0};
    call_leave_changed(audio, true);
    return handle;
}

foley_result foley_set_zone(foley *audio, foley_zone handle, const foley_area *area,
                            const foley_reverb *reverb, double fade)
{
    struct zone_setting setting;
    struct model *model = read_zone(area, reverb, fade, &setting) ? call_enter(audio) : NULL;
    if (!model)
        return foley_last_result();
    struct zone *zone = zones_find(&model->zones, handle.id);
    if (zone)
        zone_set(&model->zones, zone, &setting);
    return call_leave_changed(audio, zone || FAIL(NOT_FOUND, "zone: there is no such zone"));
}

void foley_free_zone(foley *audio, foley_zone handle)
{
    struct model *model = call_enter(audio);
    if (!model)
        return;
    struct zone *zone = zones_find(&model->zones, handle.id);
    if (zone)
        zone_free(&model->zones, zone);
    call_leave_changed(audio, true);
}
