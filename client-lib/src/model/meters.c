#include "client-lib/src/model/meters.h"

#define LAPSE_S 5.0
#define STALE_S 0.25

static bool announce(struct mix *mix, bool has_changed)
{
    if (has_changed)
        mix_note_part(mix, MIX_METERS);
    return has_changed;
}

bool meters_want(struct meters *meters, struct mix *mix)
{
    bool is_new = !meters->is_on;
    if (is_new)
        *meters = (struct meters){.is_on = true, .checked_s = game_clock_now(&mix->context->clock)};
    meters->was_read = true;
    return announce(mix, is_new);
}

bool meters_want_channel(struct meters *meters, struct mix *mix, int channel)
{
    meters_want(meters, mix);
    bool is_new = !(meters->channels & BIT(channel));
    meters->channels |= BIT(channel);
    meters->read_channels |= BIT(channel);
    return announce(mix, is_new);
}

struct metered_voice *meters_find_voice(struct meters *meters, uint64_t id)
{
    for (int i = 0; i < meters->voice_count; i++)
        if (meters->voices[i].id == id)
            return &meters->voices[i];
    return NULL;
}

bool meters_have_room(struct meters *meters, const struct context *context, uint64_t id)
{
    if (meters_find_voice(meters, id))
        return true;
    for (int i = meters->voice_count; i-- > 0;)
        if (!objects_find(&context->objects, meters->voices[i].id, OBJECT_VOICE))
            meters->voices[i] = meters->voices[--meters->voice_count];
    return meters->voice_count < LIMIT_METERED_VOICES;
}

bool meters_want_voice(struct meters *meters, struct mix *mix, uint64_t id)
{
    meters_want(meters, mix);
    struct metered_voice *known = meters_find_voice(meters, id);
    if (known)
        known->was_read = true;
    else
        meters->voices[meters->voice_count++] = (struct metered_voice){.id = id, .was_read = true};
    return announce(mix, !known);
}

bool meters_are_fresh(const struct meters *meters, struct context *context)
{
    const struct daemon_traits *daemon = &context->daemon;
    return HAS(&meters->reading, READING_at) && !context->in_outage &&
           game_clock_now(&context->clock) - meters->reading.at <
               STALE_S + (double)daemon->block_frames / daemon->rate;
}

bool meters_lapse(struct meters *meters, struct mix *mix)
{
    if (!meters->is_on || game_clock_now(&mix->context->clock) < meters->checked_s + LAPSE_S)
        return false;
    bool has_changed = !meters->was_read || meters->channels != meters->read_channels;
    for (int i = meters->voice_count; i-- > 0;) {
        bool was_read = meters->voices[i].was_read;
        meters->voices[i].was_read = false;
        if (!was_read)
            meters->voices[i] = meters->voices[--meters->voice_count];
        has_changed |= !was_read;
    }
    meters->is_on = meters->was_read;
    meters->channels = meters->read_channels;
    meters->was_read = false;
    meters->read_channels = 0;
    meters->checked_s = game_clock_now(&mix->context->clock);
    return announce(mix, has_changed);
}
