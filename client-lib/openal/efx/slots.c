#include "client-lib/openal/efx/slots.h"

#include "client-lib/openal/efx/efx.h"

/* This is OpenAL Soft's limit. Some games generate slots until they meet it. */
enum { MAX_SLOTS = 64 };

#define SLOTS (&context->efx.slots)

static ALenum set_effect(struct context *context, struct auxiliary_slot *slot, ALuint name)
{
    const struct effect_object *effect = names_find(&context->device->efx.effects, name);
    if (name && !effect)
        return AL_INVALID_VALUE;
    slot->effect = effect ? *effect : (struct effect_object){0};
    slot->effect_name = name;
    return AL_NO_ERROR;
}

static ALenum access_integer(struct context *context, struct auxiliary_slot *slot, struct access access)
{
    const ALint *given = access.given;
    bool is_effect = access.parameter == AL_EFFECTSLOT_EFFECT;
    if (!is_effect && access.parameter != AL_EFFECTSLOT_AUXILIARY_SEND_AUTO)
        return AL_INVALID_ENUM;
    if (!given)
        *(ALint *)access.wanted = is_effect ? (ALint)slot->effect_name : slot->auto_send;
    else if (is_effect)
        return set_effect(context, slot, (ALuint)*given);
    else if (*given == AL_FALSE || *given == AL_TRUE)
        slot->auto_send = *given;
    else
        return AL_INVALID_VALUE;
    return AL_NO_ERROR;
}

static ALenum access_slot(struct context *context, void *object, struct access access)
{
    struct auxiliary_slot *slot = object;
    ALenum error = access.is_integer                        ? access_integer(context, slot, access)
                   : access.parameter == AL_EFFECTSLOT_GAIN ? access_float(access, &slot->gain, 1)
                                                            : AL_INVALID_ENUM;
    if (access.given && error == AL_NO_ERROR) {
        slot->has_changed = true;
        context_note_change(context, CHANGED_EFX);
    }
    return error;
}

DEFINE_ACCESSORS(AuxiliaryEffectSlot, SLOTS, access_slot)

void own_alGenAuxiliaryEffectSlots(struct context *context, ALsizei count, ALuint *names)
{
    struct auxiliary_slot fresh = {.gain = 1, .auto_send = true, .foley_slot = -1};
    if (count > MAX_SLOTS - (ALsizei)SLOTS->count)
        context_fail(context, AL_OUT_OF_MEMORY);
    else
        objects_generate(context, SLOTS, count, names, &fresh, sizeof fresh);
}

/* The old effect's tail rings out. */
static void give_up_foley_slot(struct context *context, struct auxiliary_slot *slot)
{
    if (slot->foley_slot < 0)
        return;
    foley_set_effect(context->audio, slot->foley_slot, NULL, 0);
    context->efx.holders[slot->foley_slot] = NULL;
    slot->foley_slot = -1;
}

/* Unlike for filters and effects, the name 0 is an error here. */
static bool check_unused(struct context *context, ALsizei count, const ALuint *names)
{
    for (ALsizei i = 0; i < count; i++) {
        const struct auxiliary_slot *slot = names_find(SLOTS, names[i]);
        if (!slot || slot->users)
            return context_fail(context, slot ? AL_INVALID_OPERATION : AL_INVALID_NAME);
    }
    return true;
}

void own_alDeleteAuxiliaryEffectSlots(struct context *context, ALsizei count, const ALuint *names)
{
    if (!context_check_array(context, count, names) || !check_unused(context, count, names))
        return;
    for (ALsizei i = 0; i < count; i++)
        give_up_foley_slot(context, names_find(SLOTS, names[i]));
    objects_delete(SLOTS, count, names);
    context_note_change(context, CHANGED_EFX);
}

ALboolean own_alIsAuxiliaryEffectSlot(struct context *context, ALuint name)
{
    return names_find(SLOTS, name) != NULL;
}

void slot_add_user(struct context *context, struct auxiliary_slot *slot)
{
    if (slot && !slot->users++ && slot->foley_slot < 0)
        context_note_change(context, CHANGED_EFX);
}

void slot_remove_user(struct auxiliary_slot *slot)
{
    if (slot)
        slot->users--;
}

/* Returns the lowest of Foley's slots that is free or, failing that, one that may be taken over. */
static int find_foley_slot(const struct context *context, const struct auxiliary_slot *slot)
{
    int unused = -1;
    for (int number = 0; number < FOLEY_EFFECT_SLOTS; number++) {
        const struct auxiliary_slot *holder = context->efx.holders[number];
        if (!holder)
            return number;
        unused = slot->users && !holder->users ? number : unused;
    }
    return unused;
}

static void take_foley_slot(struct context *context, struct auxiliary_slot *slot)
{
    int number = find_foley_slot(context, slot);
    if (number < 0)
        return;
    if (context->efx.holders[number])
        give_up_foley_slot(context, context->efx.holders[number]);
    context->efx.holders[number] = slot;
    slot->foley_slot = number;
    slot->has_changed = true;
    context->changes |= slot->users ? CHANGED_ALL_SOURCES : 0;
}

void efx_send(struct context *context)
{
    for (int number = 0; number < FOLEY_EFFECT_SLOTS; number++) {
        struct auxiliary_slot *slot = context->efx.holders[number];
        if (slot && slot->effect.type == AL_EFFECT_NULL) {
            give_up_foley_slot(context, slot);
            context->changes |= slot->users ? CHANGED_ALL_SOURCES : 0;
        }
    }
    for (ALuint name = 1; name <= SLOTS->capacity; name++) {
        struct auxiliary_slot *slot = names_find(SLOTS, name);
        if (!slot || slot->effect.type == AL_EFFECT_NULL)
            continue;
        if (slot->foley_slot < 0)
            take_foley_slot(context, slot);
        if (slot->foley_slot >= 0 && slot->has_changed)
            effect_object_send(&slot->effect, context->audio, slot->foley_slot, slot->gain, slot->auto_send);
        slot->has_changed = false;
    }
}

void efx_finish_context(struct context *context)
{
    objects_finish(SLOTS);
}

void efx_finish_device(struct device *device)
{
    objects_finish(&device->efx.filters);
    objects_finish(&device->efx.effects);
}
