/* The public functions for the listener, the channels and the mix state. */
#include "client-lib/src/api/call.h"
#include "protocol/base/text.h"

#include <string.h>

/* Checks the fields in the mask against their table, and takes the lock. */
static struct model *enter_with_args(foley *audio, const struct table *table, const void *args, uint64_t mask)
{
    return check_fields(table, args, mask) ? call_enter(audio) : NULL;
}

static foley_result set_listener(foley *audio, int index, const foley_listener *theirs)
{
    foley_listener given = FOLEY_LISTENER_INIT;
    if (!sized_read(&given, sizeof given, theirs, "listener"))
        return foley_last_result();
    struct listener_args args = {.position = vec3_of(given.position),
                                 .forward = vec3_of(given.forward),
                                 .up = vec3_of(given.up),
                                 .velocity = vec3_of(given.velocity),
                                 .metres_per_unit = given.metres_per_unit,
                                 .air = given.air,
                                 .doppler = given.doppler,
                                 .speed_of_sound = given.speed_of_sound,
                                 .index = index,
                                 .active = true};
    struct model *model = enter_with_args(audio, &listener_table, &args, index ? BIT(LISTENER_index) : 0);
    if (!model)
        return foley_last_result();
    return mix_set_listener(&model->mix, args) ? call_leave_changed(audio, true) : call_leave(audio, false);
}

foley_result foley_set_listener(foley *audio, const foley_listener *listener)
{
    return set_listener(audio, 0, listener);
}

foley_result foley_set_nth_listener(foley *audio, int index, const foley_listener *listener)
{
    if (listener)
        return set_listener(audio, index, listener);
    struct listener_args args = {.index = index};
    struct model *model = enter_with_args(audio, &listener_table, &args, BIT(LISTENER_index));
    if (!model)
        return foley_last_result();
    args = model->mix.listeners[index];
    args.active = false;
    return call_leave_changed(audio, mix_set_listener(&model->mix, args));
}

foley_result foley_set_hrtf(foley *audio, foley_hrtf mode)
{
    struct wish_args wish = {.present = ALL_FIELDS(WISH), .mode = (int32_t)mode};
    struct model *model = enter_with_args(audio, &wish_table, &wish, wish.present);
    if (!model)
        return foley_last_result();
    mix_set_hrtf(&model->mix, &wish);
    return call_leave_changed(audio, true);
}

static foley_result set_channel(foley *audio, int channel, int field, struct channel_args args)
{
    args.channel = channel;
    args.present = BIT(field);
    struct model *model =
        enter_with_args(audio, &channel_table, &args, BIT(field) | BIT(CHANNEL_channel) | BIT(CHANNEL_fade));
    return model ? call_leave_changed(audio, model_set_channel(model, &args, field)) : foley_last_result();
}

foley_result foley_set_channel_name(foley *audio, int channel, const char *name)
{
    struct channel_args args = {0};
    text_copy(args.name, sizeof args.name, name, name ? strlen(name) : 0);
    return set_channel(audio, channel, CHANNEL_name, args);
}

foley_result foley_set_channel_parent(foley *audio, int channel, int parent)
{
    return set_channel(audio, channel, CHANNEL_parent, (struct channel_args){.parent = parent});
}

foley_result foley_set_channel_gain(foley *audio, int channel, float gain, double fade)
{
    return set_channel(audio, channel, CHANNEL_gain, (struct channel_args){.gain = gain, .fade = fade});
}

foley_result foley_set_channel_pitch(foley *audio, int channel, float pitch, double fade)
{
    return set_channel(audio, channel, CHANNEL_pitch, (struct channel_args){.pitch = pitch, .fade = fade});
}

foley_result foley_set_channel_lowpass(foley *audio, int channel, float gain, double fade)
{
    return set_channel(audio, channel, CHANNEL_lowpass, (struct channel_args){.lowpass = gain, .fade = fade});
}

foley_result foley_set_channel_lowpass_hz(foley *audio, int channel, float hz, double fade)
{
    if (hz > 0 && hz <= 1) {
        FAIL(INVALID, "hz: %g is too low for a cut-off; a gain goes to foley_set_channel_lowpass",
             (double)hz);
        return foley_last_result();
    }
    return set_channel(audio, channel, CHANNEL_lowpass_hz,
                       (struct channel_args){.lowpass_hz = hz, .fade = fade});
}

foley_result foley_set_channel_highpass_hz(foley *audio, int channel, float hz, double fade)
{
    return set_channel(audio, channel, CHANNEL_highpass_hz,
                       (struct channel_args){.highpass_hz = hz, .fade = fade});
}

foley_result foley_set_channel_effect(foley *audio, int channel, int slot, float wet, float dry, double fade)
{
    if (slot < -1 || slot >= LIMIT_EFFECTS) {
        FAIL(INVALID, "slot: %d is not an effect slot from 0 to %d, or -1", slot, LIMIT_EFFECTS - 1);
        return foley_last_result();
    }
    struct channel_args args = {.channel = channel,
                                .effect = slot,
                                .wet = slot < 0 ? 0 : wet,
                                .dry = slot < 0 ? 1 : dry,
                                .fade = fade};
    struct model *model =
        enter_with_args(audio, &channel_table, &args,
                        BIT(CHANNEL_channel) | BIT(CHANNEL_wet) | BIT(CHANNEL_dry) | BIT(CHANNEL_fade));
    if (!model)
        return foley_last_result();
    mix_set_channel_effect(&model->mix, &args);
    return call_leave_changed(audio, true);
}

foley_result foley_set_channel_paused(foley *audio, int channel, int paused)
{
    return set_channel(audio, channel, CHANNEL_paused, (struct channel_args){.paused = paused});
}

foley_result foley_set_channel_pausable(foley *audio, int channel, int pausable)
{
    return set_channel(audio, channel, CHANNEL_pausable, (struct channel_args){.pausable = pausable});
}

static bool read_gains(const foley_channel_gain *gains, size_t count, float factors[LIMIT_CHANNELS])
{
    if (count && !gains)
        return FAIL(INVALID, "gains: it is NULL");
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        factors[number] = 1;
    for (size_t i = 0; i < count; i++) {
        struct channel_args args = {.channel = gains[i].channel, .gain = gains[i].factor};
        if (!table_check(&channel_table, &args, BIT(CHANNEL_channel) | BIT(CHANNEL_gain), last_fault()))
            return false;
        factors[args.channel] = args.gain;
    }
    return true;
}

foley_result foley_set_state(foley *audio, int paused, const foley_channel_gain *gains, size_t count,
                             double fade)
{
    float factors[LIMIT_CHANNELS] = {0};
    struct model *model =
        read_gains(gains, count, factors) && check_fade_length(fade) ? call_enter(audio) : NULL;
    if (!model)
        return foley_last_result();
    mix_set_gains(&model->mix, factors, fade);
    model_set_paused(model, paused);
    return call_leave_changed(audio, true);
}

foley_result foley_limit_channel(foley *audio, int channel, int instances, foley_steal steal, double interval)
{
    struct limit_args limit = {.present = ALL_FIELDS(LIMIT) & ~BIT(LIMIT_clip),
                               .channel = channel,
                               .instances = instances,
                               .steal = (int32_t)steal,
                               .interval = interval};
    struct model *model = enter_with_args(audio, &limit_table, &limit, limit.present);
    if (!model)
        return foley_last_result();
    mix_set_channel_limit(&model->mix, &limit);
    return call_leave_changed(audio, true);
}

foley_result foley_duck(foley *audio, int channel, int by, float gain, float attack, float release)
{
    struct duck_args duck = {.present = ALL_FIELDS(DUCK),
                             .channel = channel,
                             .by = by,
                             .gain = gain,
                             .attack = attack,
                             .release = release};
    struct model *model = enter_with_args(audio, &duck_table, &duck, duck.present);
    if (!model)
        return foley_last_result();
    return call_leave_changed(audio, duck_check(&duck, last_fault()) && mix_set_duck(&model->mix, &duck));
}
