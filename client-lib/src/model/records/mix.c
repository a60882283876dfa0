#include "client-lib/src/model/records/mix.h"

#include "client-lib/src/model/base/arguments.h"

#include <math.h>
#include <string.h>

void mix_init(struct mix *mix, struct context *context)
{
    *mix = (struct mix){.context = context};
    for (int index = 0; index < LIMIT_LISTENERS; index++) {
        table_init(&listener_table, &mix->listeners[index]);
        mix->listeners[index].index = index;
        mix->listeners[index].active = index == 0;
    }
    channel_tree_init(&mix->tree);
    for (int slot = 0; slot < LIMIT_EFFECTS; slot++)
        effect_init(&mix->effects[slot], slot, EFFECT_NONE);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &mix->channels[number];
        table_init(&channel_table, &channel->args);
        channel->args.channel = number;
        table_init_fades(&channel_table, &channel->args, channel->fades);
        mix->gains[number] = fade_steady(1);
    }
}

static void note_change(struct mix *mix, struct mix_change change)
{
    mix->used_parts |= BIT(change.part);
    for (struct observer *observer = mix->context->objects.observers; observer; observer = observer->next)
        observer->mix_changed(observer, change);
}

void mix_note_part(struct mix *mix, enum mix_part part)
{
    note_change(mix, (struct mix_change){.part = part});
}

/* A game sets its listener in every frame, so this comparison is unrolled and does not read the table. */
static uint64_t listener_differences(const struct listener_args *a, const struct listener_args *b)
{
#define DIFFERS(prefix, name, ...) \
    | (uint64_t)(memcmp(&a->name, &b->name, sizeof a->name) != 0) << prefix##_##name
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): bits are meant. */
    return 0 LISTENER_FIELDS(DIFFERS, LISTENER);
}

bool mix_set_listener(struct mix *mix, struct listener_args listener)
{
    struct listener_args *kept = &mix->listeners[listener.index];
    uint64_t changed = listener_differences(kept, &listener);
    if (!changed)
        return true;
    if (!check_fields(&listener_table, &listener, changed))
        return false;
    struct fault fault;
    if ((changed & (BIT(LISTENER_forward) | BIT(LISTENER_up))) && !listener_check(&listener, &fault))
        return fail_with(&fault);
    listener.present = kept->present | changed;
    *kept = listener;
    note_change(mix, (struct mix_change){MIX_LISTENER, listener.index, changed});
    return true;
}

static bool same_effect(const struct effect *a, const struct effect *b)
{
    uint64_t settings = BIT(EFFECT_type) | BIT(EFFECT_gain) | BIT(EFFECT_auto_send);
    return !table_differences(&effect_table, &a->args, &b->args, settings) &&
           a->parameters.present == b->parameters.present && !effect_differences(a, b);
}

/* A game may set the same effect in every frame, which must not cut its fade short. */
void mix_set_effect(struct mix *mix, const struct effect *effect)
{
    int slot = effect->args.effect;
    if (same_effect(&mix->effects[slot], effect))
        return;
    mix->effects[slot] = *effect;
    mix->used_effects |= BIT(slot);
    note_change(mix, (struct mix_change){.part = MIX_EFFECTS, .fields = BIT(slot)});
}

void mix_set_hrtf(struct mix *mix, const struct wish_args *wish)
{
    mix->hrtf = *wish;
    note_change(mix, (struct mix_change){.part = MIX_HRTF});
}

/* Setting a fade's own target again changes nothing, unless it comes with no fade and so cuts that short. */
static bool cuts_short(const struct fade *fade, double fade_s, double now_s)
{
    return fade_s == 0 && !fade_is_over(fade, now_s);
}

void mix_set_gains(struct mix *mix, const float factors[LIMIT_CHANNELS], double fade_s)
{
    double now_s = game_clock_now(&mix->context->clock);
    bool differs = cuts_short(&mix->gains[0], fade_s, now_s);
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        differs |= factors[number] != mix->gains[number].to;
    if (!differs)
        return;
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        fade_retarget(&mix->gains[number], factors[number], now_s, fade_s);
    note_change(mix, (struct mix_change){.part = MIX_GAINS});
}

void mix_set_paused(struct mix *mix, bool is_paused)
{
    mix->is_paused = is_paused;
    note_change(mix, (struct mix_change){.part = MIX_PAUSE});
}

void mix_catch_up(struct mix *mix, struct channel *channel)
{
    const struct fade *next = &channel->next_gain;
    double start_s = next->start_s + mix->context->clock.origin_s;
    if (!channel->has_next_gain || start_s > game_clock_now(&mix->context->clock))
        return;
    channel_fade_retarget(channel->fades, CHANNEL_gain, next->to, start_s, next->length_s);
    channel->args.gain = next->to;
    mix->awaiting_channels &= ~BIT(channel->args.channel);
    channel->has_next_gain = false;
}

void mix_retime_gain(struct mix *mix, int number, double start_s)
{
    struct channel *channel = &mix->channels[number];
    channel->has_next_gain = !isinf(start_s);
    channel->next_gain.start_s = start_s - mix->context->clock.origin_s;
    channel->args.present |= BIT(CHANNEL_gain);
    note_change(mix, (struct mix_change){MIX_CHANNEL, number, BIT(CHANNEL_gain)});
}

void mix_cancel_gain(struct mix *mix, int number)
{
    mix_catch_up(mix, &mix->channels[number]);
    mix->awaiting_channels &= ~BIT(number);
    if (mix->channels[number].has_next_gain)
        mix_retime_gain(mix, number, INFINITY);
}

void mix_schedule_gain(struct mix *mix, const struct channel_args *args, double start_s)
{
    mix_cancel_gain(mix, args->channel);
    mix->channels[args->channel].next_gain = (struct fade){.to = args->gain, .length_s = args->fade};
    mix_retime_gain(mix, args->channel, start_s);
}

bool mix_channel_differs(struct mix *mix, const struct channel_args *args, int field)
{
    struct channel *channel = &mix->channels[args->channel];
    mix_catch_up(mix, channel);
    return table_differences(&channel_table, &channel->args, args, BIT(field)) ||
           ((CHANNEL_FADING & BIT(field)) && cuts_short(&channel->fades[channel_fade_index(field)],
                                                        args->fade, game_clock_now(&mix->context->clock)));
}

void mix_set_channel(struct mix *mix, const struct channel_args *args, int field)
{
    struct channel *channel = &mix->channels[args->channel];
    if (CHANNEL_FADING & BIT(field))
        channel_fade_retarget(channel->fades, field, table_float(&channel_table, args, field),
                              game_clock_now(&mix->context->clock), args->fade);
    table_copy(&channel_table, &channel->args, args, BIT(field));
    channel_args_apply(&mix->tree, args);
    note_change(mix, (struct mix_change){MIX_CHANNEL, args->channel, BIT(field)});
}

static void change_channel(struct mix *mix, const struct channel_args *args, int field)
{
    if (mix_channel_differs(mix, args, field))
        mix_set_channel(mix, args, field);
}

/* The slot itself cannot fade. So an effect fades in from a `wet` of 0, and a channel whose effect fades out
 * keeps its slot, with a `wet` of 0 and a `dry` of 1. */
void mix_set_channel_effect(struct mix *mix, const struct channel_args *args)
{
    if (mix->channels[args->channel].args.effect < 0) {
        if (args->effect < 0)
            return;
        change_channel(mix, &(struct channel_args){.channel = args->channel, .wet = 0}, CHANNEL_wet);
    }
    if (args->effect >= 0 || args->fade == 0)
        change_channel(mix, args, CHANNEL_effect);
    change_channel(mix, args, CHANNEL_wet);
    change_channel(mix, args, CHANNEL_dry);
}

void mix_set_channel_limit(struct mix *mix, const struct limit_args *limit)
{
    mix->channels[limit->channel].limit = *limit;
    note_change(mix, (struct mix_change){.part = MIX_CHANNEL_LIMIT, .channel = limit->channel});
}

/* A gain of 1 removes the rule. */
bool mix_set_duck(struct mix *mix, const struct duck_args *duck)
{
    struct duck_args *slot = NULL;
    for (struct duck_args *rule = mix->ducks; rule < mix->ducks + LIMIT_DUCKS; rule++)
        if (rule->present ? rule->channel == duck->channel && rule->by == duck->by : !slot)
            slot = rule;
    if (slot)
        *slot = duck->gain < 1 ? *duck : (struct duck_args){0};
    else if (duck->gain < 1)
        return FAIL(QUOTA, "channel: a game may have at most %d ducking rules", LIMIT_DUCKS);
    note_change(mix, (struct mix_change){.part = MIX_DUCKS});
    return true;
}
