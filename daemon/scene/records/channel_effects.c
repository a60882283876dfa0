#include "daemon/scene/records/channel_effects.h"

#include "daemon/scene/records/attenuation.h"

/* Returns false if the send does not fit. */
static bool add_send(struct treatment *treatment, struct channel_send send)
{
    int at = 0;
    treatment->wet = greater(treatment->wet, send.wet);
    while (at < treatment->send_count && treatment->sends[at].effect != send.effect)
        at++;
    if (at < treatment->send_count)
        treatment->sends[at].wet = greater(treatment->sends[at].wet, send.wet);
    else if (at < MAX_SOUND_SENDS)
        treatment->sends[treatment->send_count++] = send;
    else
        treatment->dropped_effects |= (uint32_t)BIT(send.effect);
    return at < MAX_SOUND_SENDS;
}

/* Returns what one channel's own settings ask for. While its slot is empty the voices are heard as they are,
 * so that emptying the slot of an insert does not silence them. So they are while the mixer cannot play the
 * effect, but they go on asking for it. */
static struct treatment own_treatment(const struct world *world, const struct channel *channel, double time_s)
{
    struct treatment own = {.lowpass_hz = channel_fade_value(channel->fades, CHANNEL_lowpass_hz, time_s),
                            .highpass_hz = channel_fade_value(channel->fades, CHANNEL_highpass_hz, time_s),
                            .dry = 1};
    float presence = channel->effect < 0 ? 0 : fade_value(&world->effect_presence[channel->effect], time_s);
    if (presence > 0) {
        float wet = channel_fade_value(channel->fades, CHANNEL_wet, time_s);
        if (!(world->bypassed_effects & BIT(channel->effect)))
            own.dry = 1 - presence + presence * channel_fade_value(channel->fades, CHANNEL_dry, time_s);
        if (wet > 0)
            add_send(&own, (struct channel_send){channel->effect, wet});
    }
    return own;
}

/* Of two cut-offs, the one that passes less wins. */
static void combine(struct treatment *treatment, const struct treatment *own)
{
    if (own->lowpass_hz > 0 && (treatment->lowpass_hz == 0 || own->lowpass_hz < treatment->lowpass_hz))
        treatment->lowpass_hz = own->lowpass_hz;
    treatment->highpass_hz = greater(treatment->highpass_hz, own->highpass_hz);
    if (!own->send_count || add_send(treatment, own->sends[0]))
        treatment->dry *= own->dry;
}

int channel_effects_resolve(struct world *world, double time_s)
{
    int visits = 0;
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        world->channels[number].treatment = (struct treatment){.dry = 1};
    for (uint64_t treating = world->treating_channels; treating;) {
        const struct channel *channel = &world->channels[mask_take(&treating)];
        struct treatment own = own_treatment(world, channel, time_s);
        for (uint64_t family = channel->family; family; visits++)
            combine(&world->channels[mask_take(&family)].treatment, &own);
    }
    return visits;
}

/* A slot that was filled and emptied again within one batch has never reached the mixer. */
void channel_effects_add_sends(const struct world *world, const struct treatment *treatment, float gain,
                               struct sound *sound)
{
    sound->dropped_effects |= treatment->dropped_effects;
    for (const struct channel_send *send = treatment->sends; send < treatment->sends + treatment->send_count;
         send++)
        if (gain > 0 && (world->used_effects & BIT(send->effect)))
            world_add_send(world, sound,
                           (struct sound_send){send->effect, lesser(gain * send->wet, MAX_GAIN),
                                               sound->dry_hf, sound->dry_lf});
}
