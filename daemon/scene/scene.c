#include "daemon/scene/scene.h"

#include "daemon/scene/ducking.h"
#include "daemon/scene/ranking.h"

#include <sys/param.h>

/* Rows ranked in a block. Once all the worlds together have more, the large ones are ranked less often. A
 * voice with a curve or a cone costs about four rows. */
enum { RANK_WORK_A_BLOCK = 65536, SMALL_WORLD_WORK = 1024, SHAPED_WORK = 3 };

void scene_init(struct scene *scene, const struct scene_config *config, const struct stage *stage,
                struct candidate *heap)
{
    *scene = (struct scene){.config = *config, .stage = *stage, .time_s = config->start_s, .heap = heap};
    list_init(&scene->worlds);
    list_init(&scene->reports);
}

static int rank_work(const struct world *world)
{
    return world->count + SHAPED_WORK * world->shaped_count;
}

static void measure(struct scene *scene, struct world *world)
{
    world->audible_count = columns_measure(world);
    world->levels_changed = false;
    world->rank_due = true;
    if (rank_work(world) > SMALL_WORLD_WORK)
        world->rank_after = scene->now + scene->rank_work / RANK_WORK_A_BLOCK * scene->config.block_frames;
}

static int wanted_by(const struct world *world)
{
    return world->volume > 0 ? world->audible_count : 0;
}

void scene_prepare(struct scene *scene)
{
    int64_t work = 0;
    scene->audible_count = 0;
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        world_prepare(scene, world);
        if (world->levels_changed && scene->now >= world->rank_after)
            measure(scene, world);
        scene->audible_count += wanted_by(world);
        work += rank_work(world);
    }
    scene->rank_work = work;
    scene->audible_high_water = MAX(scene->audible_high_water, scene->audible_count);
}

/* Worlds whose share has shrunk go first, so that the cap holds, and then the modest before the greedy, so
 * that a flood cannot take each spare source as it comes free. */
static int turn_of(const struct world *world)
{
    if (world->quota < world->real_count)
        return 0;
    return world->quota == wanted_by(world) ? 1 : 2;
}

static void rank_worlds(struct scene *scene, int cap)
{
    struct world *worlds[MAX_CONNECTIONS];
    int wants[MAX_CONNECTIONS], shares[MAX_CONNECTIONS], turns[MAX_CONNECTIONS], count = 0;
    LIST_EACH (link, &scene->worlds) {
        worlds[count] = CONTAINER(link, struct world, link);
        wants[count] = wanted_by(worlds[count]);
        count++;
    }
    if (!count)
        return;
    ranking_share(wants, count, cap, shares);
    for (int i = 0; i < count; i++) {
        worlds[i]->rank_due |= shares[i] != worlds[i]->quota;
        worlds[i]->quota = shares[i];
        turns[i] = turn_of(worlds[i]);
    }
    for (int turn = 0; turn < 3; turn++)
        for (int i = 0; i < count; i++) {
            struct world *world = worlds[i];
            if (turns[i] != turn || !world->rank_due || (world->levels_changed && turn > 0))
                continue;
            if (world->levels_changed)
                measure(scene, world);
            ranking_choose(scene, world);
        }
}

void scene_assign(struct scene *scene, int cap)
{
    rank_worlds(scene, cap);
    ducking_step(scene);
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        if (!world->sounds_changed)
            continue;
        world->sounds_changed = false;
        LIST_EACH (seat, &world->real)
            voice_pace(scene, CONTAINER(seat, struct voice, seat_link));
    }
}

void scene_advance(struct scene *scene, int64_t frames)
{
    scene->now += frames;
    scene->time_s = scene->config.start_s + (double)scene->now / scene->config.rate;
}

void scene_skip(struct scene *scene, int64_t frames)
{
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        LIST_EACH (seat, &world->real) {
            struct voice *voice = CONTAINER(seat, struct voice, seat_link);
            voice_release(scene, voice, PARTING_FADE);
            if (voice->kind == KIND_FED_STREAM || voice->args.when_virtual == VIRTUAL_WAIT)
                voice->place_at += frames;
            voice_touch(voice);
        }
    }
    scene_advance(scene, frames);
}

int64_t scene_next_change(const struct scene *scene)
{
    int64_t next = NEVER;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        bool busy = !list_is_empty(&world->touched) || !list_is_empty(&world->watched) ||
                    !list_is_empty(&world->fading) || world->levels_changed || world->rank_due ||
                    world->channels_changed || (world->count && world->sweep_left) ||
                    (world->count && scene->time_s <= world->channels_fade_until_s);
        next = MIN(next, busy ? scene->now + 1 : world->next_due);
    }
    return next;
}

bool scene_expects_sound(const struct scene *scene)
{
    return scene->now < scene->expected_until;
}

bool scene_take_news(struct scene *scene, struct voice_event *news)
{
    if (list_is_empty(&scene->reports))
        return false;
    struct voice *voice = CONTAINER(scene->reports.next, struct voice, news_link);
    list_remove(&voice->news_link);
    *news =
        (struct voice_event){voice, voice->news, voice->reason, voice->cause, voice->played, voice->anchor};
    voice->news = 0;
    return true;
}
