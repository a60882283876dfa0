#include "daemon/scene/instance_limits.h"
#include "daemon/scene/scene.h"
#include "daemon/scene/space.h"

#include <sys/param.h>

/* Virtual voices looked at in a block: for a fade of their own or of their channel's pitch, and for doppler.
 * Up to so many are exact to the block, and no number of them can make a block late. */
enum { FADING_A_BLOCK = 512, DOPPLER_A_BLOCK = 32 };

void world_init(struct world *world, uint64_t id)
{
    *world = (struct world){.id = id, .volume = 1, .duck = 1, .next_due = NEVER, .channels_changed = true};
    world->channels_fade_until_s = world->pitch_fades_until_s = -INFINITY;
    table_init(&listener_table, &world->listener.args);
    space_orient(&world->listener);
    channel_tree_init(&world->tree);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        for (int i = 0; i < CHANNEL_FADES; i++)
            channel->fades[i] = fade_steady(1);
        channel->state = fade_steady(1);
        channel->ancestry = BIT(number);
        channel->gain = channel->duck = channel->pitch = channel->lowpass = 1;
        limit_group_init(&channel->group);
    }
    struct list *lists[] = {&world->touched, &world->watched, &world->fading,  &world->real,
                            &world->fresh,   &world->link,    &world->starting};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
}

void world_changed(struct world *world)
{
    world->levels_changed = true;
}

void world_touch_all(struct scene *scene, struct world *world)
{
    for (int row = 0; row < world->count; row++)
        voice_touch(world->columns.voice[row]);
    scene->work += world->count;
}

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
    world_changed(world);
}

static void touch_due(const struct scene *scene, struct world *world)
{
    const int64_t *due = world->columns.due;
    int64_t next = NEVER;
    for (int row = 0; row < world->count; row++) {
        if (due[row] <= scene->now)
            voice_touch(world->columns.voice[row]);
        else
            next = MIN(next, due[row]);
    }
    world->next_due = next;
}

static void sweep(struct scene *scene, struct world *world, int most)
{
    world->sweep_left = MIN(world->sweep_left, world->count);
    for (; most > 0 && world->sweep_left > 0; most--, world->sweep_left--) {
        world->sweep_row = (world->sweep_row + 1) % world->count;
        struct voice *voice = world->columns.voice[world->sweep_row];
        if (!voice->source && voice->step > 0)
            voice_pace(scene, voice);
    }
}

static void admit(struct scene *scene, struct voice *voice)
{
    const char *refusal = groups_admit(scene, voice);
    if (refusal)
        voice_end(scene, voice, END_REFUSED, refusal);
    else
        voice_update(scene, voice);
}

/* Voices are admitted once the others are up to date, so that those that have ended no longer count. */
static void update_voices(struct scene *scene, struct world *world)
{
    scene->work = 0;
    for (;;) {
        if (!list_is_empty(&world->touched))
            voice_update(scene, CONTAINER(world->touched.next, struct voice, work_link));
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
        world->sweep_left = world->count;
    sweep(scene, world, pitch_fades ? FADING_A_BLOCK : DOPPLER_A_BLOCK);

    list_splice(&world->touched, &world->watched);
    for (int i = 0; i < FADING_A_BLOCK && !list_is_empty(&world->fading); i++)
        list_append(&world->touched, world->fading.next);
    if (world->next_due <= scene->now)
        touch_due(scene, world);
    update_voices(scene, world);
}
