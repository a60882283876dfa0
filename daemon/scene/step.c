#include "daemon/scene/step.h"

#include "daemon/scene/ducking.h"
#include "daemon/scene/ranking.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"
#include "daemon/scene/world_update.h"

#include <sys/param.h>

/* The ranking measures about RANK_WORK_A_BLOCK rows in a block. When all the worlds together have more, those
 * that are not small are ranked less often. A voice with a curve or a cone costs SHAPED_WORK extra rows. */
enum { RANK_WORK_A_BLOCK = 65536, SMALL_WORLD_WORK = 1024, SHAPED_WORK = 3 };

static int rank_work(const struct world *world)
{
    return world->columns.count + SHAPED_WORK * world->columns.shaped_count;
}

static void measure(struct scene *scene, struct world *world)
{
    world->audible_count = ranking_measure(world);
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

/* Worlds are ranked in three turns. Those whose share has shrunk go first, so that the cap holds. Next come
 * those that get all the sources they want. The rest go last, so that a client that floods the daemon cannot
 * take every spare source as it comes free. */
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
        LIST_EACH (real, &world->real)
            voice_refresh(scene, CONTAINER(real, struct voice, ranking_link));
    }
}

void scene_skip(struct scene *scene, int64_t frames)
{
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        LIST_EACH (real, &world->real) {
            struct voice *voice = CONTAINER(real, struct voice, ranking_link);
            voice_release_source(scene, voice, RELEASE_FADE);
            if (voice->kind == KIND_FED_STREAM || voice->args.when_virtual == VIRTUAL_WAIT)
                voice->place_at += frames;
            world_queue_update(voice);
        }
    }
    scene_advance(scene, frames);
}
