#include "client-lib/src/replica/send_mix.h"

#include "client-lib/src/replica/metering.h"

/* A fade goes as two messages: one sets the value from which it starts, and the next fades to its target. */
static void send_channel(struct batch *batch, struct channel *channel, uint64_t fields)
{
    struct channel_args args = channel->args;
    uint64_t fading = 0;
    if (batch->level < 2)
        fields &= ~FIELDS_WITH(CHANNEL_FIELDS, CHANNEL, LEVEL_2);
    for (uint64_t candidates = fields & CHANNEL_FADING; candidates;) {
        int field = mask_take(&candidates);
        struct fade *fade = &channel->fades[channel_fade_index(field)];
        if (batch_includes_fade(batch, fade)) {
            table_set_float(&channel_table, &args, field, fade->from);
            fading |= BIT(field);
        }
    }
    batch_add(batch, METHOD_channel, &channel_table, &args, fields | BIT(CHANNEL_channel));
    for (args = channel->args; fading;) {
        int field = mask_take(&fading);
        const struct fade *fade = &channel->fades[channel_fade_index(field)];
        args.fade = fade->length_s;
        args.fade_at = batch_daemon_time(batch, fade->start_s);
        batch_add(batch, METHOD_channel, &channel_table, &args,
                  BIT(field) | BIT(CHANNEL_channel) | BIT(CHANNEL_fade) | BIT(CHANNEL_fade_at));
    }
}

/* The daemon holds a fade whose start lies ahead, until the next message with a gain takes it back. */
static void send_next_gain(struct batch *batch, const struct mix *mix, const struct channel *channel)
{
    const struct fade *next = &channel->next_gain;
    struct channel_args args = {0};
    PUT(&args, CHANNEL, channel, channel->args.channel);
    PUT(&args, CHANNEL, gain, next->to);
    PUT(&args, CHANNEL, fade, next->length_s);
    PUT(&args, CHANNEL, fade_at, batch_daemon_time(batch, next->start_s + mix->context->clock.origin_s));
    batch_add(batch, METHOD_channel, &channel_table, &args, args.present);
}

static void send_channels(struct batch *batch, struct mix *mix, struct mix_backlog *owed)
{
    /* Channels that change parent leave the old one first, or two that swap places would form a ring. */
    for (uint64_t channels = batch->backlog->is_restoring ? 0 : owed->channels; channels;) {
        struct channel_args detached = {.channel = mask_take(&channels), .parent = -1};
        if (owed->channel_fields[detached.channel] & BIT(CHANNEL_parent))
            batch_add(batch, METHOD_channel, &channel_table, &detached,
                      BIT(CHANNEL_channel) | BIT(CHANNEL_parent));
    }
    while (owed->channels) {
        int number = mask_take(&owed->channels);
        struct channel *channel = &mix->channels[number];
        mix_catch_up(mix, channel);
        send_channel(batch, channel, owed->channel_fields[number]);
        if (channel->has_next_gain && (owed->channel_fields[number] & BIT(CHANNEL_gain)))
            send_next_gain(batch, mix, channel);
        owed->channel_fields[number] = 0;
    }
    while (owed->channel_limits) {
        const struct limit_args *limit = &mix->channels[mask_take(&owed->channel_limits)].limit;
        batch_add(batch, METHOD_limit, &limit_table, limit, limit->present);
    }
}

enum fade_end { FADE_START, FADE_TARGET };

static void send_factors(struct batch *batch, const struct mix *mix, enum fade_end end,
                         const struct state_args *args)
{
    struct buffer *out = batch_entry(batch, METHOD_state);
    pack_map(out, mask_count(args->present) + 1);
    pack_fields(out, &state_table, args, args->present);
    pack_string(out, "gains");
    size_t opened = pack_open_array(out), count = 0;
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        float factor = end == FADE_TARGET ? mix->gains[number].to : mix->gains[number].from;
        if (factor == 1)
            continue;
        pack_array(out, 2);
        pack_int(out, number);
        pack_float(out, factor);
        count++;
    }
    pack_close(out, opened, count);
}

static void send_gains(struct batch *batch, struct mix *mix)
{
    struct state_args args = {0};
    bool is_fading = false;
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        is_fading = batch_includes_fade(batch, &mix->gains[number]);
    if (is_fading) {
        send_factors(batch, mix, FADE_START, &args);
        PUT(&args, STATE, fade, mix->gains[0].length_s);
        PUT(&args, STATE, fade_at, batch_daemon_time(batch, mix->gains[0].start_s));
    }
    send_factors(batch, mix, FADE_TARGET, &args);
}

/* Rules that have gone are removed first, so that the daemon never has too many. */
static void send_ducks(struct batch *batch, const struct mix *mix, struct mix_backlog *owed)
{
    for (int i = 0; i < LIMIT_DUCKS; i++) {
        const struct duck_args *rule = &mix->ducks[i];
        struct duck_args *known = &owed->known_ducks[i];
        known->gain = 1;
        if (known->present && !(rule->present && rule->channel == known->channel && rule->by == known->by))
            batch_add(batch, METHOD_duck, &duck_table, known, known->present);
    }
    for (const struct duck_args *rule = mix->ducks; rule < mix->ducks + LIMIT_DUCKS; rule++)
        if (rule->present)
            batch_add(batch, METHOD_duck, &duck_table, rule, rule->present);
    memcpy(owed->known_ducks, mix->ducks, sizeof mix->ducks);
}

/* A daemon of level 1 has no effect but the reverb. */
static void send_effect(struct batch *batch, const struct effect *effect)
{
    if (batch->level >= 2) {
        struct buffer *out = batch_entry(batch, METHOD_effect);
        /* A daemon that is being restored has no earlier effect to fade from. */
        uint64_t fields = effect->args.present & ~(batch->backlog->is_restoring ? BIT(EFFECT_fade) : 0);
        pack_map(out, mask_count(fields) + mask_count(effect->parameters.present));
        pack_fields(out, &effect_table, &effect->args, fields);
        pack_fields(out, effect_parameter_table(effect), &effect->parameters, effect->parameters.present);
    } else if (effect->args.effect == 0) {
        struct reverb_args reverb;
        effect_to_reverb(effect, &reverb);
        if (batch->backlog->is_restoring)
            reverb.fade = 0;
        batch_add(batch, METHOD_reverb, &reverb_table, &reverb, reverb.present);
    }
}

/* A daemon of level 1 has only listener 0. */
static void send_listeners(struct batch *batch, const struct mix *mix, struct mix_backlog *owed)
{
    for (int index = 0; index < LIMIT_LISTENERS; index++) {
        uint64_t fields = owed->listeners[index] & batch->listener_fields;
        if (fields && (index == 0 || batch->level >= 2))
            batch_add(batch, METHOD_listener, &listener_table, &mix->listeners[index],
                      mask_with(fields, LISTENER_index, index > 0));
        owed->listeners[index] = 0;
    }
}

void send_mix(struct batch *batch)
{
    struct model *model = batch->backlog->model;
    struct mix *mix = &model->mix;
    struct mix_backlog *owed = &batch->backlog->mix;
    if (batch_is_full(batch))
        return;
    send_channels(batch, mix, owed);
    /* With no voices, a moving listener would wake an idle daemon for nothing, so it waits. */
    uint64_t parts = owed->parts & (model->voices.count ? UINT64_MAX : ~BIT(MIX_LISTENER));
    owed->parts &= ~parts;
    if (parts & BIT(MIX_LISTENER))
        send_listeners(batch, mix, owed);
    if (parts & BIT(MIX_PAUSE))
        batch_add(batch, METHOD_state, &state_table, &(struct state_args){.paused = mix->is_paused},
                  BIT(STATE_paused));
    if (parts & BIT(MIX_GAINS))
        send_gains(batch, mix);
    if (parts & BIT(MIX_METERS))
        metering_send(batch);
    if (parts & BIT(MIX_DUCKS))
        send_ducks(batch, mix, owed);
    while (owed->effects)
        send_effect(batch, &mix->effects[mask_take(&owed->effects)]);
    if (parts & BIT(MIX_HRTF))
        batch_add(batch, METHOD_hrtf, &wish_table, &mix->hrtf, mix->hrtf.present);
}
