#include "client-lib/src/model/mix.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/model/playhead.h"
#include "protocol/base/text.h"

#define ALL(prefix) (BIT(prefix##_FIELD_COUNT) - 1)

void mix_init(struct mix *mix)
{
    table_init(&listener_table, &mix->listener);
    channel_tree_init(&mix->tree);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &mix->channels[number];
        table_init(&channel_table, &channel->args);
        channel->args.channel = number;
        for (int i = 0; i < CHANNEL_FADES; i++)
            channel->fades[i] = fade_steady(1);
        mix->gains[number] = fade_steady(1);
    }
}

void mix_dirty_all(struct mix *mix)
{
    mix->dirty = mix->used | MIX_CURVES;
    mix->listener_dirty = mix->listener.present;
    mix->reverb.present &= ~BIT(REVERB_fade);
    memset(mix->sent_ducks, 0, sizeof mix->sent_ducks);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &mix->channels[number];
        channel->dirty = channel->args.present;
        channel->limit_dirty = channel->limit.present;
        mix->dirty_channels |= channel->dirty || channel->limit_dirty ? BIT(number) : 0;
    }
}

static foley_result mark(foley *audio, unsigned dirt)
{
    audio->mix.dirty |= dirt;
    audio->mix.used |= dirt;
    return api_changed(audio, true);
}

foley_result foley_set_listener(foley *audio, const foley_listener *theirs)
{
    foley_listener given = FOLEY_LISTENER_INIT;
    if (!api_read(&given, sizeof given, theirs, "listener"))
        return foley_last_result();
    struct listener_args args = {ALL(LISTENER),
                                 vec3_of(given.position),
                                 vec3_of(given.forward),
                                 vec3_of(given.up),
                                 vec3_of(given.velocity),
                                 given.metres_per_unit,
                                 given.air,
                                 given.doppler};
    if (!table_check(&listener_table, &args, args.present, api_fault()) ||
        !listener_check(&args, api_fault()) || !api_enter(audio))
        return foley_last_result();
    uint64_t changed = table_differences(&listener_table, &audio->mix.listener, &args, args.present);
    table_copy(&listener_table, &audio->mix.listener, &args, changed);
    audio->mix.listener_dirty |= changed;
    return mark(audio, changed ? MIX_LISTENER : 0);
}

static bool read_reverb(const foley_reverb *given, struct reverb_args *args)
{
    const char *preset = given->preset ? given->preset : preset_words[PRESET_GENERIC];
    PUT(args, REVERB, preset, choice_find(preset_words, preset, strlen(preset)));
    if (args->preset < 0)
        return choice_fault(&reverb_table.fields[REVERB_preset], preset, strlen(preset), api_fault());
#define X(prefix, name, ...) \
    if (given->name != -1)   \
        PUT(args, prefix, name, given->name);
    REVERB_NUMBERS(X, REVERB)
    X(REVERB, decay_hf_limit, )
#undef X
    return table_check(&reverb_table, args, args->present, api_fault());
}

foley_result foley_set_reverb(foley *audio, const foley_reverb *theirs, double fade)
{
    foley_reverb given = FOLEY_REVERB_INIT;
    struct reverb_args args = {0};
    given.preset = theirs ? NULL : preset_words[PRESET_OFF];
    PUT(&args, REVERB, fade, fade);
    if ((theirs && !api_read(&given, sizeof given, theirs, "reverb")) || !read_reverb(&given, &args) ||
        !api_enter(audio))
        return foley_last_result();
    struct reverb_args *now = &audio->mix.reverb;
    uint64_t fields = ALL(REVERB) & ~BIT(REVERB_fade);
    if (!((now->present ^ args.present) & fields) && !table_differences(&reverb_table, now, &args, fields))
        return mark(audio, 0);
    *now = args;
    return mark(audio, MIX_REVERB);
}

foley_result foley_set_reverb_preset(foley *audio, const char *preset, double fade)
{
    foley_reverb reverb = FOLEY_REVERB_INIT;
    reverb.preset = preset;
    return foley_set_reverb(audio, preset ? &reverb : NULL, fade);
}

foley_result foley_set_hrtf(foley *audio, foley_hrtf mode)
{
    struct wish_args wish = {ALL(WISH), (int32_t)mode};
    if (!table_check(&wish_table, &wish, wish.present, api_fault()) || !api_enter(audio))
        return foley_last_result();
    audio->mix.hrtf = wish;
    return mark(audio, MIX_HRTF);
}

static void change_channel(foley *audio, const struct channel_args *args, int field)
{
    struct mix *mix = &audio->mix;
    struct channel *channel = &mix->channels[args->channel];
    double now_s = clock_now(audio);
    bool cuts_fade_short =
        field < CHANNEL_FADES && args->fade == 0 && !fade_is_over(&channel->fades[field], now_s);
    if (!table_differences(&channel_table, &channel->args, args, BIT(field)) && !cuts_fade_short)
        return;
    if (field == CHANNEL_pitch || field == CHANNEL_parent)
        position_settle_all(audio);
    if (field < CHANNEL_FADES)
        fade_retarget(&channel->fades[field], *(const float *)field_of(&channel_table.fields[field], args),
                      now_s, args->fade);
    table_copy(&channel_table, &channel->args, args, BIT(field));
    channel_args_apply(&mix->tree, args);
    if (field > CHANNEL_name)
        position_repause_all(audio);
    channel->dirty |= BIT(field);
    mix->dirty_channels |= BIT(args->channel);
}

static foley_result set_channel(foley *audio, int channel, int field, struct channel_args args)
{
    args.channel = channel;
    args.present = BIT(field);
    if (!table_check(&channel_table, &args, args.present | BIT(CHANNEL_channel) | BIT(CHANNEL_fade),
                     api_fault()) ||
        !api_enter(audio))
        return foley_last_result();
    bool well = channel_args_check(&audio->mix.tree, &args, api_fault());
    if (well)
        change_channel(audio, &args, field);
    return api_changed(audio, well);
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

foley_result foley_set_channel_paused(foley *audio, int channel, int paused)
{
    return set_channel(audio, channel, CHANNEL_paused, (struct channel_args){.paused = paused});
}

foley_result foley_set_channel_pausable(foley *audio, int channel, int pausable)
{
    return set_channel(audio, channel, CHANNEL_pausable, (struct channel_args){.pausable = pausable});
}

static bool read_gains(const foley_channel_gain *gains, size_t count, float *factors)
{
    if (count && !gains)
        return FAIL(INVALID, "gains: it is NULL");
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        factors[number] = 1;
    for (size_t i = 0; i < count; i++) {
        struct channel_args args = {.channel = gains[i].channel, .gain = gains[i].factor};
        if (!table_check(&channel_table, &args, BIT(CHANNEL_channel) | BIT(CHANNEL_gain), api_fault()))
            return false;
        factors[args.channel] = args.gain;
    }
    return true;
}

foley_result foley_set_state(foley *audio, int paused, const foley_channel_gain *gains, size_t count,
                             double fade)
{
    float factors[LIMIT_CHANNELS] = {0};
    if (!read_gains(gains, count, factors) || !api_check_fade(fade) || !api_enter(audio))
        return foley_last_result();
    struct mix *mix = &audio->mix;
    double now_s = clock_now(audio);
    unsigned dirt = fade == 0 && !fade_is_over(&mix->gains[0], now_s) ? MIX_GAINS : 0;
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        dirt |= factors[number] != mix->gains[number].to ? MIX_GAINS : 0;
    for (int number = 0; dirt && number < LIMIT_CHANNELS; number++)
        fade_retarget(&mix->gains[number], factors[number], now_s, fade);
    if (mix->paused != (paused != 0)) {
        mix->paused = paused;
        position_repause_all(audio);
        dirt |= MIX_PAUSE;
    }
    return mark(audio, dirt);
}

foley_result foley_limit_channel(foley *audio, int channel, int instances, foley_steal steal, double interval)
{
    struct limit_args limit = {
        ALL(LIMIT) & ~BIT(LIMIT_clip), 0, channel, instances, (int32_t)steal, interval};
    if (!table_check(&limit_table, &limit, limit.present, api_fault()) || !api_enter(audio))
        return foley_last_result();
    audio->mix.channels[channel].limit = limit;
    audio->mix.channels[channel].limit_dirty = true;
    audio->mix.dirty_channels |= BIT(channel);
    return api_changed(audio, true);
}

static bool set_duck(struct mix *mix, const struct duck_args *duck)
{
    struct duck_args *slot = NULL;
    for (struct duck_args *rule = mix->ducks; rule < mix->ducks + LIMIT_DUCKS; rule++)
        if (rule->present ? rule->channel == duck->channel && rule->by == duck->by : !slot)
            slot = rule;
    if (slot)
        *slot = duck->gain < 1 ? *duck : (struct duck_args){0};
    return slot || duck->gain == 1 ||
           FAIL(QUOTA, "channel: a game may have at most %d ducking rules", LIMIT_DUCKS);
}

foley_result foley_duck(foley *audio, int channel, int by, float gain, float attack, float release)
{
    struct duck_args duck = {ALL(DUCK), channel, by, gain, attack, release};
    if (!table_check(&duck_table, &duck, duck.present, api_fault()) || !api_enter(audio))
        return foley_last_result();
    return duck_check(&duck, api_fault()) && set_duck(&audio->mix, &duck) ? mark(audio, MIX_DUCKS)
                                                                          : api_changed(audio, false);
}
