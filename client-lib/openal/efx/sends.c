/* A source's direct filter and its sends. */
#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/efx/slots.h"

#include <math.h>
#include <sys/param.h>

/* OpenAL Soft gives this many to a game that does not ask. */
enum { USUAL_SENDS = 2 };

static void drop_sends(struct source *source, int first)
{
    for (int i = first; i < FOLEY_SENDS; i++) {
        slot_remove_user(source->efx.sends[i].slot);
        source->efx.sends[i] = (struct source_send){0};
    }
}

void efx_set_sends(struct device *device, int wanted)
{
    if (wanted < 0 && !list_is_empty(&device->contexts))
        return;
    int before = device->efx.sends;
    device->efx.sends = wanted < 0 ? USUAL_SENDS : MIN(wanted, FOLEY_SENDS);
    if (device->efx.sends >= before)
        return;
    LIST_EACH (link, &device->contexts) {
        struct context *context = CONTAINER(link, struct context, link);
        for (ALuint name = 1; name <= context->sources.capacity; name++)
            if (names_find(&context->sources, name))
                drop_sends(names_find(&context->sources, name), device->efx.sends);
        context_note_change(context, CHANGED_ALL_SOURCES);
    }
}

/* The name 0 stands for no filter. */
static bool read_filter(const struct context *context, ALuint name, struct filter *copy)
{
    const struct filter *filter = names_find(&context->device->efx.filters, name);
    if (filter || !name)
        *copy = filter ? *filter : (struct filter){0};
    return filter || !name;
}

static bool set_send(struct context *context, struct source *source, ALuint slot_name, ALuint number,
                     ALuint filter_name)
{
    struct source_send send = {.slot = names_find(&context->efx.slots, slot_name)};
    if ((slot_name && !send.slot) || number >= (ALuint)context->device->efx.sends ||
        !read_filter(context, filter_name, &send.filter))
        return false;
    slot_add_user(context, send.slot);
    slot_remove_user(source->efx.sends[number].slot);
    source->efx.sends[number] = send;
    return true;
}

void efx_set_source(struct context *context, struct source *source, ALenum property, const ALuint *values)
{
    if (property == AL_DIRECT_FILTER ? read_filter(context, values[0], &source->efx.direct)
                                     : set_send(context, source, values[0], values[1], values[2]))
        source_note_change(context, source, CHANGED_SOUND);
    else
        context_fail(context, AL_INVALID_VALUE);
}

static struct filter gains_of(const struct filter *filter)
{
    return filter->type == AL_FILTER_NULL ? (struct filter){AL_FILTER_NULL, 1, 1, 1} : *filter;
}

/* OpenAL's filters pass the square of `gain_hf` or `gain_lf` at the far end of the band. */
static float mean_tone(float one, float weight, float other, float other_weight)
{
    return MIN(sqrtf((one * one * weight + other * other * other_weight) / (weight + other_weight)), 1);
}

/* Foley has one send for each slot, so two that lead to the same slot are added up, band by band. */
static void add_send(const struct source *source, int slot, struct filter filter, foley_sound *sound)
{
    foley_send *send = sound->sends;
    while (send->effect != -1 && send->effect != slot)
        send++;
    float before = send->effect == slot ? send->gain : 0, gain = before + filter.gain;
    if (gain == 0)
        return;
    *send = (foley_send){.effect = slot,
                         .gain = gain,
                         .gain_hf = mean_tone(send->gain_hf, before, filter.gain_hf, filter.gain),
                         .gain_lf = mean_tone(send->gain_lf, before, filter.gain_lf, filter.gain),
                         .auto_gain = source->settings.send_gain_auto,
                         .auto_gain_hf = source->settings.send_gain_hf_auto};
}

void efx_map_source(const struct context *context, const struct source *source, foley_sound *sound)
{
    struct filter direct = gains_of(&source->efx.direct);
    sound->direct_gain = direct.gain;
    sound->direct_gain_hf = direct.gain_hf;
    sound->direct_gain_lf = direct.gain_lf;
    sound->direct_auto_gain_hf = source->settings.direct_gain_hf_auto;
    sound->send = 0;
    for (int i = 0; i < context->device->efx.sends; i++) {
        const struct source_send *send = &source->efx.sends[i];
        if (send->slot && send->slot->foley_slot >= 0)
            add_send(source, send->slot->foley_slot, gains_of(&send->filter), sound);
    }
}

void efx_finish_source(struct context *context, struct source *source)
{
    (void)context;
    drop_sends(source, 0);
}
