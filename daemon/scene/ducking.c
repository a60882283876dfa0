#include "daemon/scene/ducking.h"

#include "daemon/media/ring.h"
#include "daemon/scene/records/attenuation.h"

#include <sys/param.h>

/* A voice chat feeds silence between words. So a fed stream counts as sounding only while it has a signal,
 * and for this long after. */
#define SIGNAL_HOLD_S 0.2
/* Samples below this level, -50 dB, are no signal. */
#define SIGNAL_FLOOR 0.003f

enum { SIGNAL_FRAMES = 64 };

static float factor_of(const struct duck *duck)
{
    return 1 + (duck->gain - 1) * duck->depth;
}

/* Moves a rule's depth by one block, and returns whether it changed. After a restart the rule goes down at
 * once, because it was already down in the old daemon. */
static bool move(const struct scene *scene, struct duck *duck, bool down, bool restored)
{
    float before = duck->depth, length_s = down ? (restored ? 0 : duck->attack_s) : duck->release_s;
    float step =
        lesser((float)scene->config.block_frames / (float)scene->config.rate / greater(length_s, 1e-6f), 1);
    duck->depth = down ? lesser(before + step, 1) : greater(before - step, 0);
    return duck->depth != before;
}

/* It listens to a short piece of each block, so that the cost does not grow with the stream's rate. */
static bool has_signal(const struct scene *scene, struct voice *voice)
{
    int64_t place = (int64_t)MAX(voice_place(voice, scene->now), 0);
    int64_t frames = MAX(MIN(voice->supplied - place, SIGNAL_FRAMES), 0);
    float samples[SIGNAL_FRAMES * MAX_SPEAKERS];
    ring_read(voice->media.ring, place, frames, samples);
    for (int i = 0; i < frames * voice->media.format->channels; i++)
        if (fabsf(samples[i]) > SIGNAL_FLOOR)
            voice->fed.loud_until = place + frames;
    return voice->fed.loud_until &&
           (double)(place - voice->fed.loud_until) < SIGNAL_HOLD_S * voice->media.format->rate;
}

static uint64_t sounding_channels(const struct scene *scene, const struct world *world)
{
    uint64_t sounding = 0;
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        if (voice->kind != KIND_FED_STREAM || has_signal(scene, voice))
            sounding |= world->channels[voice->args.channel].ancestry;
    }
    return sounding;
}

static void apply_to_channels(struct world *world)
{
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        channel->duck = 1;
        for (int i = 0; i < world->duck_count; i++)
            if (channel->ancestry & BIT(world->ducks[i].channel))
                channel->duck *= factor_of(&world->ducks[i]);
    }
    world->channels_changed = world->sounds_changed = true;
}

static void step_world(const struct scene *scene, struct world *world)
{
    bool moved = world->ducks_changed;
    for (int i = 0; i < world->duck_count; i++)
        moved |= move(scene, &world->ducks[i], world->sounding & BIT(world->ducks[i].by), world->restoring);
    if (moved)
        apply_to_channels(world);
    world->ducks_changed = false;
}

void ducking_step(struct scene *scene)
{
    uint32_t down = 0, restored = 0;
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        world->sounding = world->duck_count || world->ducks_others ? sounding_channels(scene, world) : 0;
        step_world(scene, world);
        down |= world->sounding && world->volume > 0 ? world->ducks_others : 0;
        restored |= world->restoring ? world->ducks_others : 0;
        world->restoring = false;
    }
    struct duck *rules = scene->config.client_ducks;
    for (int i = 0; i < MAX_CLIENT_DUCKS; i++)
        move(scene, &rules[i], down & BIT(i), restored & BIT(i));
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        float duck = 1;
        for (uint64_t mask = world->ducked_by; mask;)
            duck *= factor_of(&rules[mask_take(&mask)]);
        world->sounds_changed |= duck != world->duck;
        world->duck = duck;
    }
}

void ducking_set(struct world *world, const struct duck_args *args)
{
    int i = 0;
    while (i < world->duck_count &&
           (world->ducks[i].channel != args->channel || world->ducks[i].by != args->by))
        i++;
    bool found = i < world->duck_count;
    if (args->gain < 1) {
        float depth = found ? world->ducks[i].depth : 0;
        world->ducks[i] =
            (struct duck){args->channel, args->by, args->gain, args->attack, args->release, depth};
        world->duck_count += !found;
    } else if (found) {
        world->ducks[i] = world->ducks[--world->duck_count];
    }
    world->ducks_changed = true;
}
