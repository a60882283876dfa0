#include "daemon/scene/world_update.h"

#include "daemon/scene/attenuation.h"
#include "daemon/scene/instance_limits.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"
#include "daemon/scene/voice_update.h"

#include <sys/param.h>

/* The most virtual voices that one block looks at: for a fade of their own or of their channel's pitch, and
 * for doppler. Up to this many are exact to the block. More than that take turns, so that no number of voices
 * can make a block late. */
enum { FADING_A_BLOCK = 512, DOPPLER_A_BLOCK = 32 };

static void resolve_channels(struct scene *scene, struct world *world)
{
    double end_s = scene_block_end_s(scene), middle_s = (scene->time_s + end_s) / 2;
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        double gain = 1, rising = 1, pitch = 1;
        channel->lowpass = 1;
        for (uint64_t ancestry = channel->ancestry; ancestry;) {
            const struct channel *part_of = &world->channels[mask_take(&ancestry)];
            float own = fade_value(&part_of->fades[channel_fade_index(CHANNEL_gain)], end_s),
                  state = fade_value(&part_of->state, end_s);
            gain *= (double)(own * state);
            rising *= (double)(greater(own, fade_value(&part_of->fades[channel_fade_index(CHANNEL_gain)],
                                                       scene->time_s)) *
                               greater(state, fade_value(&part_of->state, scene->time_s)));
            pitch *= (double)fade_value(&part_of->fades[channel_fade_index(CHANNEL_pitch)], middle_s);
            channel->lowpass *= fade_value(&part_of->fades[channel_fade_index(CHANNEL_lowpass)], end_s);
        }
        /* Sixty-four nested gains would overflow a float. */
        channel->gain = (float)MIN(gain, 1e6);
        channel->pitch = (float)MIN(pitch, 1e6);
        world->channel_levels[number] = (float)MIN(rising, 1e6) * channel->duck;
    }
    world->sounds_changed = true;
    world_mark_levels_changed(world);
}

static void queue_due_updates(const struct scene *scene, struct world *world)
{
    const int64_t *due = world->columns.due;
    int64_t next = NEVER;
    for (int row = 0; row < world->columns.count; row++) {
        if (due[row] <= scene->now)
            world_queue_update(world->columns.voice[row]);
        else
            next = MIN(next, due[row]);
    }
    world->next_due = next;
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

static void admit(struct scene *scene, struct voice *voice)
{
    const char *refusal = instance_limits_admit(scene, voice);
    if (refusal)
        voice_end(scene, voice, END_REFUSED, refusal);
    else
        voice_update(scene, voice);
}

/* New voices are admitted only once the others are up to date, so that those that have ended no longer count
 * against a limit. */
static void update_voices(struct scene *scene, struct world *world)
{
    scene->work = 0;
    for (;;) {
        if (!list_is_empty(&world->to_update))
            voice_update(scene, CONTAINER(world->to_update.next, struct voice, work_link));
        else if (!list_is_empty(&world->starting))
            admit(scene, CONTAINER(world->starting.next, struct voice, work_link));
        else
            return;
    }
}

void world_prepare(struct scene *scene, struct world *world)
{
    double last_block_s = 2 * scene->time_s - scene_block_end_s(scene);
    if (world->channels_changed || last_block_s <= world->channels_fade_until_s)
        resolve_channels(scene, world);
    world->channels_changed = false;

    bool pitch_fades = last_block_s <= world->pitch_fades_until_s;
    if (pitch_fades)
        world->sweep_left = world->columns.count;
    sweep(scene, world, pitch_fades ? FADING_A_BLOCK : DOPPLER_A_BLOCK);

    list_splice(&world->to_update, &world->update_next_block);
    for (int i = 0; i < FADING_A_BLOCK && !list_is_empty(&world->update_in_turn); i++)
        list_append(&world->to_update, world->update_in_turn.next);
    if (world->next_due <= scene->now)
        queue_due_updates(scene, world);
    update_voices(scene, world);
}
