#include "daemon/scene/world_update.h"

#include "daemon/scene/batches.h"
#include "daemon/scene/budget.h"
#include "daemon/scene/cues.h"
#include "daemon/scene/instance_limits.h"
#include "daemon/scene/ranking.h"
#include "daemon/scene/records/attenuation.h"
#include "daemon/scene/records/channel_effects.h"
#include "daemon/scene/trims.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"
#include "daemon/scene/voice_supply.h"
#include "daemon/scene/voice_update.h"

#include <sys/param.h>

/* The most virtual voices that one block looks at: for a fade of their own or of their channel's pitch, and
 * for doppler. Up to this many are exact to the block. More than that take turns, so that no number of voices
 * can make a block late. */
enum { FADING_A_BLOCK = 512, DOPPLER_A_BLOCK = 32 };

/* Even a small allowance queues this many voices that are due, so that the scan of the rows is worth it. */
enum { LEAST_QUEUED = 64 };

/* What one channel's own settings contribute to the channels within it. */
struct factors {
    float gain, rising, progress, pitch, lowpass;
};

static struct factors factors_of(const struct scene *scene, const struct channel *channel)
{
    double end_s = scene_block_end_s(scene), middle_s = (scene->time_s + end_s) / 2;
    const struct fade *gain = channel_gain_fade(channel, end_s);
    float own = fade_value(gain, end_s), state = fade_value(&channel->state, end_s);
    float own_before = fade_value(channel_gain_fade(channel, scene->time_s), scene->time_s);
    return (struct factors){
        .gain = own * state,
        .rising = greater(own, own_before) * greater(state, fade_value(&channel->state, scene->time_s)),
        .progress = fade_progress(gain, end_s) * fade_progress(&channel->state, end_s),
        .pitch = fade_value(&channel->fades[channel_fade_index(CHANNEL_pitch)], middle_s),
        .lowpass = fade_value(&channel->fades[channel_fade_index(CHANNEL_lowpass)], end_s)};
}

/* As for a start at a time, a suspended device is resumed a second before a channel fades in. */
static void expect_fade_in(struct scene *scene, const struct channel *channel)
{
    const struct fade *gain = &channel->fades[channel_fade_index(CHANNEL_gain)];
    double wait_s = gain->start_s - scene->time_s;
    if (wait_s > 0 && wait_s <= 1 && gain->to > gain->from && channel->family_count)
        scene->expected_until =
            MAX(scene->expected_until, scene->now + (int64_t)(wait_s * scene->config.rate));
}

static void resolve_channels(struct scene *scene, struct world *world)
{
    struct factors factors[LIMIT_CHANNELS];
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        factors[number] = factors_of(scene, &world->channels[number]);
        expect_fade_in(scene, &world->channels[number]);
    }
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        double gain = 1, rising = 1, pitch = 1;
        float lowpass = 1, progress = 1;
        for (uint64_t ancestry = channel->ancestry; ancestry;) {
            const struct factors *part_of = &factors[mask_take(&ancestry)];
            gain *= (double)part_of->gain;
            rising *= (double)part_of->rising;
            pitch *= (double)part_of->pitch;
            lowpass *= part_of->lowpass;
            progress *= part_of->progress;
        }
        /* Sixty-four nested gains would overflow a float. */
        channel->gain = (float)MIN(gain, 1e6);
        channel->pitch = (float)MIN(pitch, 1e6);
        channel->lowpass = lowpass;
        channel->progress = progress;
        world->channel_levels[number] = (float)MIN(rising, 1e6) * channel->duck;
        budget_charge(scene, 1 + (int)mask_count(channel->ancestry) / CHANNELS_A_WORK);
    }
    if (world->treating_channels)
        budget_charge(scene, LIMIT_CHANNELS / CHANNELS_A_WORK +
                                 4 * (int)mask_count(world->treating_channels) +
                                 channel_effects_resolve(world, scene_block_end_s(scene)) / 2);
    trims_resolve(scene, world);
    world->channels_changed = false;
    world->resolved_s = scene->time_s;
    world->sounds_changed = true;
    world_mark_levels_changed(world);
}

/* If the allowance runs out, `scan_due` stays set. */
static void queue_due_updates(struct scene *scene, struct world *world)
{
    int64_t *due = world->columns.due, next = NEVER;
    budget_charge(scene, world->columns.count / ROWS_A_WORK);
    for (int row = 0, queued = 0; row < world->columns.count; row++) {
        if (due[row] > scene->now) {
            next = MIN(next, due[row]);
            continue;
        }
        if (queued++ >= LEAST_QUEUED && budget_left(scene) <= 0)
            return;
        budget_charge(scene, WORK_VISIT);
        due[row] = NEVER;
        world_queue_update(world->columns.voice[row]);
    }
    world->next_due = next;
    world->scan_due = false;
}

static void sweep(struct scene *scene, struct world *world, int most)
{
    world->sweep_left = MIN(world->sweep_left, world->columns.count);
    for (; most > 0 && world->sweep_left > 0; most--, world->sweep_left--) {
        world->sweep_row = (world->sweep_row + 1) % world->columns.count;
        struct voice *voice = world->columns.voice[world->sweep_row];
        if (!voice->source && voice->step > 0)
            voice_refresh(scene, voice);
    }
}

/* Does what is done once in each block for the virtual voices: a part of the sweep, and finding those that
 * need an update. */
static void begin_updates(struct scene *scene, struct world *world)
{
    bool pitch_fades = world->swept_s <= world->pitch_fades_until_s;
    if (pitch_fades)
        world->sweep_left = world->columns.count;
    sweep(scene, world, pitch_fades ? FADING_A_BLOCK : DOPPLER_A_BLOCK);
    world->swept_s = scene->time_s;
    world->sweep_due = false;
    world->search_left = SEARCHED_A_BLOCK;
    for (int i = 0; i < FADING_A_BLOCK && !list_is_empty(&world->update_in_turn); i++)
        list_append(&world->to_update, world->update_in_turn.next);
    if (world->all_changed) {
        for (int row = 0; row < world->columns.count; row++)
            world->columns.due[row] = 0;
        world->next_due = 0;
        world->all_changed = false;
    }
    world->scan_due = world->next_due <= scene->now;
}

static struct voice *first_of(const struct list *voices)
{
    return CONTAINER(voices->next, struct voice, work_link);
}

static void admit(struct scene *scene, struct voice *voice)
{
    const char *refusal = instance_limits_admit(scene, voice);
    if (refusal)
        voice_end(scene, voice, END_REFUSED, refusal);
    else
        voice_update(scene, voice);
}

/* These are the real voices that change in every block, and the streams. */
static void update_urgent_voices(struct scene *scene, struct world *world)
{
    struct list urgent;
    list_init(&urgent);
    list_splice(&urgent, &world->update_next_block);
    while (!list_is_empty(&urgent))
        voice_update(scene, first_of(&urgent));
}

void world_publish(struct scene *scene, struct world *world)
{
    world->hrtf_wish = world->next_hrtf_wish;
    world_publish_effects(world, scene->time_s);
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        voice_publish_looping(scene, voice);
        if (voice->phase == VOICE_ENDED)
            voice_finish_end(scene, voice);
    }
}

/* A real voice is not updated until the world is live. New voices are admitted only once the others are up to
 * date, so that those that have ended no longer count against a limit. */
static void take_step(struct scene *scene, struct world *world)
{
    if (world->sweep_due) {
        begin_updates(scene, world);
    } else if (world->scan_due) {
        queue_due_updates(scene, world);
    } else if (!list_is_empty(&world->to_update)) {
        struct voice *voice = first_of(&world->to_update);
        if (voice->source && world->phase != WORLD_LIVE)
            list_append(&world->update_next_block, &voice->work_link);
        else
            voice_update(scene, voice);
    } else if (world->phase == WORLD_PREPARING) {
        world->phase = WORLD_LIVE;
        world_publish(scene, world);
        update_urgent_voices(scene, world);
    } else if (!list_is_empty(&world->starting)) {
        admit(scene, first_of(&world->starting));
    } else {
        cues_take_step(scene, world);
    }
}

static bool has_steps(const struct world *world)
{
    return world->sweep_due || world->scan_due || !list_is_empty(&world->to_update) ||
           world->phase == WORLD_PREPARING || !list_is_empty(&world->starting) || cues_have_steps(world);
}

static void keep_streaming(struct scene *scene, struct world *world)
{
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        if (kind_is_stream(voice->kind))
            voice_keep_streaming(scene, voice);
    }
}

void world_take_turn(struct scene *scene, struct world *world, bool first)
{
    ranking_start_denied(scene, world);
    if (!world->behind)
        batches_run(scene, world);
    if (world->treating_channels && world->bypassed_effects != world->denied_effects) {
        world->bypassed_effects = world->denied_effects;
        world->channels_changed = true;
    }
    if (world->phase != WORLD_IN_BATCH) {
        if (budget_left(scene) > 0 &&
            (world->channels_changed || world->resolved_s <= world->channels_fade_until_s))
            resolve_channels(scene, world);
        if (first && world->phase == WORLD_LIVE)
            update_urgent_voices(scene, world);
        world->sweep_due |= first && !world->behind;
        if (first && !world->behind && !scene->is_previewing)
            cues_begin_block(world);
        while (budget_left(scene) > 0 && has_steps(world))
            take_step(scene, world);
        world->behind = has_steps(world);
    }
    if (world->phase != WORLD_LIVE && !scene->config.time_waits)
        keep_streaming(scene, world);
}
