#include "protocol/wire/effects.h"

/* Only its numbers are used, so nothing here needs the OpenAL library. */
#include <AL/efx.h>

#define EFX_NUMBER(type, name) .efx = AL_##type##_##name
#define EFX(type, name)                                                                            \
    EFX_NUMBER(type, name), RANGE((double)AL_##type##_MIN_##name, (double)AL_##type##_MAX_##name), \
        INITIAL((double)AL_##type##_DEFAULT_##name)

TABLE_DEFINE(effect, EFFECT, EFFECT_FIELDS)
TABLE_DEFINE(reverb, REVERB, REVERB_FIELDS)
TABLE_DEFINE(zone, ZONE, ZONE_FIELDS)

#define T(word, TYPE, table, PREFIX, efx) TABLE_DEFINE(table, PREFIX, PREFIX##_FIELDS)
EFFECT_TYPES(T)
#undef T

#define T(word, ...) #word,
const char *const effect_type_words[] = {"none", EFFECT_TYPES(T) NULL};
#undef T

static const struct table no_parameters = {.name = "none", .size = sizeof(uint64_t)};

#define T(word, TYPE, table, PREFIX, efx) {&table##_table, AL_EFFECT_##efx},
const struct effect_kind effect_kinds[EFFECT_TYPE_COUNT] = {{&no_parameters, AL_EFFECT_NULL},
                                                            EFFECT_TYPES(T)};
#undef T

void effect_init(struct effect *effect, int slot, enum effect_type type)
{
    table_init(&effect_table, &effect->args);
    PUT(&effect->args, EFFECT, effect, slot);
    PUT(&effect->args, EFFECT, type, (int32_t)type);
    table_init(effect_parameter_table(effect), &effect->parameters);
}

uint64_t effect_differences(const struct effect *a, const struct effect *b)
{
    const struct table *table = effect_parameter_table(a);
    return table_differences(table, &a->parameters, &b->parameters, BIT(table->count) - 1);
}

#define COPY_FIELD(to, TO, to_name, from, FROM, from_name) \
    if (HAS(from, FROM##_##from_name))                     \
        PUT(to, TO, to_name, (from)->from_name);
#define COPY_TO_EFFECT(P, name, ...) COPY_FIELD(eax, EAX_REVERB, name, reverb, REVERB, name)
#define COPY_TO_REVERB(P, name, ...) COPY_FIELD(reverb, REVERB, name, eax, EAX_REVERB, name)

void effect_from_reverb(struct effect *effect, const struct reverb_args *reverb)
{
    struct eax_reverb_args *eax = &effect->parameters.reverb;
    effect_init(effect, 0, EFFECT_REVERB);
    SHARED_REVERB_FIELDS(COPY_TO_EFFECT, )
    COPY_FIELD(eax, EAX_REVERB, reverb_gain, reverb, REVERB, gain)
    COPY_FIELD(&effect->args, EFFECT, fade, reverb, REVERB, fade)
    COPY_FIELD(&effect->args, EFFECT, fade_at, reverb, REVERB, fade_at)
}

void effect_to_reverb(const struct effect *effect, struct reverb_args *reverb)
{
    const struct eax_reverb_args *eax = &effect->parameters.reverb;
    *reverb = (struct reverb_args){0};
    COPY_FIELD(reverb, REVERB, fade, &effect->args, EFFECT, fade)
    PUT(reverb, REVERB, preset, effect->args.type == EFFECT_REVERB ? PRESET_GENERIC : PRESET_OFF);
    if (effect->args.type != EFFECT_REVERB)
        return;
    SHARED_REVERB_FIELDS(COPY_TO_REVERB, )
    COPY_FIELD(reverb, REVERB, gain, eax, EAX_REVERB, reverb_gain)
}
