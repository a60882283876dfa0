#include "daemon/scene/sends.h"

#include "daemon/scene/hearing/zone_mix.h"

#define LOG_60_DB (-6.908f)
#define CURVE_NEARLY_SILENT 0.01f
#define RANK_FACTOR 0.01f

/* Returns the slot's reverb, or NULL if it has another type of effect. */
static const struct eax_reverb_args *reverb_of(const struct effect *effect)
{
    return effect->args.type == EFFECT_REVERB ? &effect->parameters.reverb : NULL;
}

/* The direct sound's falloff does not apply to an effect, so a distant voice has more reverb in proportion.
 */
static float room_gain(const struct world *world, const struct voice_args *args, const struct effect *effect,
                       struct distance_law law, float distance)
{
    const struct eax_reverb_args *reverb = reverb_of(effect);
    if (effect->args.auto_send || *world->send_law != SEND_LAW_1_19)
        law.rolloff = args->room_rolloff + (reverb ? reverb->room_rolloff_factor : 0);
    return distance_model_gain(law, distance);
}

/* A curve affects a send only at its ends: a gain above 1 raises the send too, and as the gain nears silence
 * the send fades with it. */
static float curve_factor(const struct voice *voice, float falloff)
{
    return voice->falloff ? greater(falloff, lesser(falloff / CURVE_NEARLY_SILENT, 1)) : 1;
}

/* Returns how far the sound has travelled beyond `reference`, times `rolloff`. A curve has neither, so it
 * gets the distance at which the inverse law would have the same gain. */
static float metres_of(const struct voice *voice, const struct travel *travel, bool stops_at_max)
{
    const struct voice_args *args = &voice->args;
    float distance = stops_at_max ? distance_model_clamp(travel->law, travel->distance) : travel->distance;
    float units = voice->falloff ? lesser(args->reference, travel->distance) *
                                       (1 / lesser(greater(travel->falloff, AUDIBLE_FLOOR), 1) - 1)
                                 : greater(distance - args->reference, 0) * args->rolloff;
    return units * travel->listener->metres_per_unit;
}

/* Each band has decayed at its own rate. The variables are logarithms of the gain over one metre. */
static void decay_as_1_19(const struct listener_args *listener, const struct eax_reverb_args *reverb,
                          float metres, struct sound_send *send)
{
    float speed = listener->speed_of_sound;
    float decay = LOG_60_DB / ((speed > 0 ? greater(speed, 1e-12f) : SPEED_OF_SOUND) * reverb->decay_time);
    float decay_hf = decay / reverb->decay_hf_ratio;
    if (reverb->decay_hf_limit)
        decay_hf = lesser(decay_hf, logf(reverb->air_absorption_gain_hf));
    send->gain *= expf(decay * metres);
    send->gain_hf *= expf(lesser(decay_hf - decay, 0) * metres);
    if (reverb->decay_lf_ratio < 1)
        send->gain_lf *= expf((decay / reverb->decay_lf_ratio - decay) * metres);
}

/* The reverb never falls below the direct sound, and its own air dulls it. */
static void decay_as_1_24(const struct eax_reverb_args *reverb, float metres, float air, float falloff,
                          struct sound_send *send)
{
    float gain = expf(LOG_60_DB / (SPEED_OF_SOUND * reverb->decay_time) * metres);
    send->gain *= gain * (1 - falloff) + falloff;
    send->gain_hf *= expf(logf(reverb->air_absorption_gain_hf) * air * metres);
}

/* A reverb has already decayed for as long as the sound took to arrive. `decays` is NULL for a send to which
 * that does not apply. */
static void apply_distance(const struct world *world, const struct voice *voice, const struct travel *travel,
                           const struct eax_reverb_args *decays, struct sound_send *send)
{
    bool is_old = *world->send_law == SEND_LAW_1_19;
    /* Newer versions of OpenAL let the reverb go on falling beyond `max`. Only a voice that asks for OpenAL's
     * ways, with virtual speakers, follows them in that. */
    float metres = metres_of(voice, travel, is_old || !voice->args.virtual_speakers);
    float air = travel->listener->air * voice->args.air;
    if (is_old)
        send->gain_hf *= expf(AIR_LOG_GAIN_HF * air * metres);
    if (decays && is_old)
        decay_as_1_19(travel->listener, decays, metres, send);
    else if (decays)
        decay_as_1_24(decays, metres, air, lesser(travel->falloff, 1), send);
}

static void add_send(const struct world *world, const struct voice *voice, const struct travel *travel,
                     const struct send_args *wanted, bool follows_cone, struct sound *sound)
{
    if (!(world->used_effects & BIT(wanted->effect)))
        return;
    const struct voice_args *args = &voice->args;
    const struct effect *effect = &world->effects[wanted->effect].effect;
    float gain = travel->own_gain * (follows_cone ? travel->cone : 1);
    if (args->position.set)
        gain *= room_gain(world, args, effect, travel->law, travel->distance) *
                curve_factor(voice, travel->falloff);
    struct sound_send send = {
        .effect = wanted->effect,
        .gain = lesser(attenuation_limit(args, gain) * travel->gain * wanted->gain, MAX_GAIN),
        .gain_hf = wanted->gain_hf * travel->gain_hf * (wanted->auto_gain_hf ? travel->cone_hf : 1),
        .gain_lf = wanted->gain_lf};
    if (send.gain == 0)
        return;
    if (args->position.set)
        apply_distance(world, voice, travel,
                       wanted->auto_gain && effect->args.auto_send ? reverb_of(effect) : NULL, &send);
    world_add_send(world, sound, send);
}

/* The property `send` feeds slot 0, or the zones' reverbs where there are any. It ignores the cone, so a
 * voice that faces away is still heard in the reverb. */
static void add_reverbs(const struct world *world, const struct voice *voice, const struct travel *travel,
                        struct sound *sound)
{
    struct zone_feed feeds[ZONE_FEEDS] = {{.effect = 0, .gain = 1}};
    int count = world_has_near_zones(world) ? zone_mix_feeds(world, voice, feeds) : 1;
    for (int i = 0; i < count; i++) {
        struct send_args send = {.effect = feeds[i].effect,
                                 .gain = voice->args.send * feeds[i].gain,
                                 .gain_hf = 1,
                                 .gain_lf = 1,
                                 .auto_gain = true};
        add_send(world, voice, travel, &send, false, sound);
    }
}

void sends_compute(const struct world *world, const struct voice *voice, const struct travel *travel,
                   struct sound *sound)
{
    const struct voice_args *args = &voice->args;
    bool names_slot_0 = false;
    for (const struct send_args *send = args->sends.items; send < args->sends.items + args->sends.count;
         send++) {
        add_send(world, voice, travel, send, send->auto_gain, sound);
        names_slot_0 |= send->effect == 0;
    }
    if (args->position.set && !names_slot_0)
        add_reverbs(world, voice, travel, sound);
}

float sends_rank_falloff(const struct world *world, const struct voice_args *args, struct distance_law law,
                         float distance)
{
    float most = 0;
    for (const struct send_args *send = args->sends.items; send < args->sends.items + args->sends.count;
         send++) {
        const struct world_effect *slot = &world->effects[send->effect];
        if (slot->is_on)
            most = greater(most, send->gain * room_gain(world, args, &slot->effect, law, distance));
    }
    return lesser(most, 1) * RANK_FACTOR;
}
