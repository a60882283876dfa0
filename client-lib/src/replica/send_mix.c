/* Writes what is dirty of the channels, the mix state, the listener, the reverb and the curves. */
#include "client-lib/src/replica/batch.h"

/* A fade goes as two messages: its start with no fade, then its target. */
static void flush_channel(struct batch *batch, struct channel *channel)
{
    struct channel_args args = channel->args;
    uint64_t fading = 0;
    for (int i = 0; i < CHANNEL_FADES; i++)
        if ((channel->dirty & BIT(i)) && batch_fade_is_on(batch, &channel->fades[i])) {
            *(float *)field_in(&channel_table.fields[i], &args) = channel->fades[i].from;
            fading |= BIT(i);
        }
    if (channel->dirty)
        batch_record(batch, METHOD_channel, &channel_table, &args, channel->dirty | BIT(CHANNEL_channel));
    for (args = channel->args; fading;) {
        int i = mask_take(&fading);
        args.fade = channel->fades[i].length_s;
        args.fade_at = batch_daemon_time(batch, channel->fades[i].start_s);
        batch_record(batch, METHOD_channel, &channel_table, &args,
                     BIT(i) | BIT(CHANNEL_channel) | BIT(CHANNEL_fade) | BIT(CHANNEL_fade_at));
    }
    if (channel->limit_dirty)
        batch_record(batch, METHOD_limit, &limit_table, &channel->limit, channel->limit.present);
    channel->dirty = 0;
    channel->limit_dirty = false;
}

static void flush_channels(struct batch *batch, struct mix *mix)
{
    /* Channels that change parent leave the old one first, or two that swap places would form a ring. */
    for (uint64_t dirty = batch->audio->restoring ? 0 : mix->dirty_channels; dirty;) {
        struct channel_args loose = {.channel = mask_take(&dirty), .parent = -1};
        if (mix->channels[loose.channel].dirty & BIT(CHANNEL_parent))
            batch_record(batch, METHOD_channel, &channel_table, &loose,
                         BIT(CHANNEL_channel) | BIT(CHANNEL_parent));
    }
    while (mix->dirty_channels)
        flush_channel(batch, &mix->channels[mask_take(&mix->dirty_channels)]);
}

static void pack_gains(struct batch *batch, const struct mix *mix, bool targets,
                       const struct state_args *args)
{
    struct buffer *out = batch_entry(batch, METHOD_state);
    pack_map(out, mask_count(args->present) + 1);
    pack_fields(out, &state_table, args, args->present);
    pack_string(out, "gains");
    size_t opened = pack_open_array(out), count = 0;
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        float factor = targets ? mix->gains[number].to : mix->gains[number].from;
        if (factor == 1)
            continue;
        pack_array(out, 2);
        pack_int(out, number);
        pack_float(out, factor);
        count++;
    }
    pack_close(out, opened, count);
}

static void flush_gains(struct batch *batch, struct mix *mix)
{
    struct state_args args = {0};
    bool fades = false;
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        fades = batch_fade_is_on(batch, &mix->gains[number]);
    if (fades) {
        pack_gains(batch, mix, false, &args);
        PUT(&args, STATE, fade, mix->gains[0].length_s);
        PUT(&args, STATE, fade_at, batch_daemon_time(batch, mix->gains[0].start_s));
    }
    pack_gains(batch, mix, true, &args);
}

/* Rules that have gone are removed first, so that the daemon never has too many. */
static void flush_ducks(struct batch *batch, struct mix *mix)
{
    for (struct duck_args *sent = mix->sent_ducks; sent < mix->sent_ducks + LIMIT_DUCKS; sent++) {
        const struct duck_args *rule = &mix->ducks[sent - mix->sent_ducks];
        sent->gain = 1;
        if (sent->present && !(rule->present && rule->channel == sent->channel && rule->by == sent->by))
            batch_record(batch, METHOD_duck, &duck_table, sent, sent->present);
    }
    for (const struct duck_args *rule = mix->ducks; rule < mix->ducks + LIMIT_DUCKS; rule++)
        if (rule->present)
            batch_record(batch, METHOD_duck, &duck_table, rule, rule->present);
    memcpy(mix->sent_ducks, mix->ducks, sizeof mix->ducks);
}

static bool flush_curves(struct batch *batch)
{
    LIST_EACH (link, &batch->audio->curves) {
        struct curve *curve = CONTAINER(link, struct curve, link);
        if (!curve->dirty)
            continue;
        if (batch_is_full(batch))
            return false;
        struct buffer *out = batch_entry(batch, METHOD_curve);
        pack_map(out, 2);
        pack_string(out, "curve");
        pack_id(out, curve->object.id);
        pack_string(out, "points");
        pack_array(out, curve->count);
        for (size_t i = 0; i < curve->count; i++) {
            pack_array(out, 2);
            pack_float(out, curve->points[i].distance);
            pack_float(out, curve->points[i].gain);
        }
        curve->dirty = false;
        curve->known = true;
    }
    return true;
}

void flush_mix(struct batch *batch)
{
    struct mix *mix = &batch->audio->mix;
    if (batch_is_full(batch))
        return;
    flush_channels(batch, mix);
    /* With no voices, a moving listener would wake a resting daemon for nothing. */
    unsigned dirt = mix->dirty & (batch->audio->voice_count ? ~0U : ~(unsigned)MIX_LISTENER);
    if (dirt & MIX_LISTENER) {
        batch_record(batch, METHOD_listener, &listener_table, &mix->listener, mix->listener_dirty);
        mix->listener_dirty = 0;
    }
    if (dirt & MIX_PAUSE)
        batch_record(batch, METHOD_state, &state_table, &(struct state_args){.paused = mix->paused},
                     BIT(STATE_paused));
    if (dirt & MIX_GAINS)
        flush_gains(batch, mix);
    if (dirt & MIX_DUCKS)
        flush_ducks(batch, mix);
    if (dirt & MIX_REVERB)
        batch_record(batch, METHOD_reverb, &reverb_table, &mix->reverb, mix->reverb.present);
    if (dirt & MIX_HRTF)
        batch_record(batch, METHOD_hrtf, &wish_table, &mix->hrtf, mix->hrtf.present);
    if ((dirt & MIX_CURVES) && !flush_curves(batch))
        dirt &= ~(unsigned)MIX_CURVES;
    mix->dirty &= ~dirt;
}
