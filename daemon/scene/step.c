#include "daemon/scene/step.h"

#include "daemon/scene/batches.h"
#include "daemon/scene/budget.h"
#include "daemon/scene/ducking.h"
#include "daemon/scene/hearing/near_zones.h"
#include "daemon/scene/ranking.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"
#include "daemon/scene/world_update.h"

#include <sys/param.h>

/* The ranking measures about RANK_WORK_A_BLOCK rows in a block. When all the worlds together have more, those
 * that are not small are ranked less often. A shaped voice (see columns.h) costs SHAPED_WORK extra rows. */
enum { RANK_WORK_A_BLOCK = 65536, SMALL_WORLD_WORK = 1024, SHAPED_WORK = 3 };

static int rank_work(const struct world *world)
{
    return world->columns.count + SHAPED_WORK * world->columns.shaped_count;
}

static void measure(struct scene *scene, struct world *world)
{
    budget_charge(scene, 2 * world->columns.count / ROWS_A_WORK + world->columns.shaped_count * WORK_SHAPE);
    world->ranking_paid = true;
    world->audible_count = ranking_measure(world, scene->time_s);
    world->levels_changed = false;
    world->rank_due = true;
    if (rank_work(world) > SMALL_WORLD_WORK)
        world->rank_after = scene->now + scene->rank_work / RANK_WORK_A_BLOCK * scene->config.block_frames;
}

void scene_run_batches(struct scene *scene, struct world *world)
{
    while (!list_is_empty(&world->batches)) {
        budget_renew(scene);
        batches_run(scene, world);
    }
    world_publish(scene, world);
}

static bool can_be_ranked(const struct world *world)
{
    return world->phase == WORLD_LIVE && list_is_empty(&world->denied);
}

static void take_turn(struct scene *scene, struct world *world, bool first)
{
    budget_begin_turn(scene, world);
    bool has_allowance = budget_left(scene) > 0;
    /* What a long preparation has stopped must not be heard before what it has started. */
    if (world->phase != WORLD_LIVE && world->behind && !scene->config.time_waits)
        world->rank_after = 0;
    world_take_turn(scene, world, first);
    if (world->zones && has_allowance && world->phase == WORLD_LIVE)
        budget_charge(scene, near_zones_update(scene, world));
    if (has_allowance && can_be_ranked(world) && world->levels_changed && scene->now >= world->rank_after &&
        !(world->behind && scene->config.time_waits))
        measure(scene, world);
    budget_end_turn(scene, world);
}

/* Gives the worlds one block's budget. Returns whether any has work left. */
static bool take_turns(struct scene *scene, bool first)
{
    struct world *worlds[MAX_CONNECTIONS];
    int count = 0;
    LIST_EACH (link, &scene->turns)
        worlds[count++] = CONTAINER(link, struct world, turn_link);
    bool unfinished = false;
    budget_renew(scene);
    for (int i = 0; i < count; i++) {
        if (first || world_has_backlog(worlds[i]))
            take_turn(scene, worlds[i], first);
        unfinished |= world_has_backlog(worlds[i]);
    }
    return unfinished;
}

static void prepare(struct scene *scene)
{
    bool unfinished = take_turns(scene, true);
    while (unfinished && scene->config.time_waits)
        unfinished = take_turns(scene, false);
    int64_t work = 0;
    scene->audible_count = 0;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        scene->audible_count += world->volume > 0 ? world->audible_count : 0;
        work += rank_work(world);
    }
    scene->rank_work = work;
    scene->audible_high_water = MAX(scene->audible_high_water, scene->audible_count);
}

void scene_prepare(struct scene *scene)
{
    scene->is_previewing = false;
    prepare(scene);
}

void scene_preview(struct scene *scene)
{
    scene->is_previewing = true;
    prepare(scene);
}

/* Worlds are ranked in three rounds. Those whose share has shrunk go first, so that the cap holds. Next come
 * those that get all the sources they want. The rest go last, so that a client that floods the daemon cannot
 * take every spare source as it comes free. */
static int round_of(const struct world *world)
{
    if (world->quota < world->real_count)
        return 0;
    return world->quota == world_wanted_sources(world) ? 1 : 2;
}

static void share_among_worlds(struct scene_account *account, int share)
{
    int wants[MAX_CONNECTIONS], shares[MAX_CONNECTIONS], count = 0;
    LIST_EACH (link, &account->worlds)
        wants[count++] = world_wanted_sources(CONTAINER(link, struct world, account_link));
    if (count)
        ranking_share(wants, count, share, shares);
    const struct list *link = account->worlds.next;
    for (int i = 0; i < count; i++, link = link->next) {
        struct world *world = CONTAINER(link, struct world, account_link);
        world->rank_due |= shares[i] != world->quota;
        world->quota = shares[i];
    }
}

/* The sources are shared among the accounts, and each account's share among its worlds. */
static void share_sources(struct scene *scene, int cap)
{
    struct scene_account *accounts[MAX_CONNECTIONS];
    int wants[MAX_CONNECTIONS], shares[MAX_CONNECTIONS], count = 0;
    LIST_EACH (link, &scene->accounts) {
        accounts[count] = CONTAINER(link, struct scene_account, link);
        wants[count] = 0;
        LIST_EACH (member, &accounts[count]->worlds)
            wants[count] += world_wanted_sources(CONTAINER(member, struct world, account_link));
        count++;
    }
    if (count)
        ranking_share(wants, count, cap, shares);
    for (int i = 0; i < count; i++)
        share_among_worlds(accounts[i], shares[i]);
}

/* A large world whose turn has not paid for a ranking has one only if the block has room for it. */
static void rank(struct scene *scene, struct world *world)
{
    if (!can_be_ranked(world) || (!world->ranking_paid && rank_work(world) > SMALL_WORLD_WORK &&
                                  budget_left(scene) <= 0 && !scene->config.time_waits)) {
        ranking_trim(scene, world);
        return;
    }
    if (world->levels_changed)
        measure(scene, world);
    if (!world->ranking_paid)
        budget_charge(scene, world->columns.count / ROWS_A_WORK);
    world->ranking_paid = false;
    ranking_choose(scene, world);
}

static void rank_worlds(struct scene *scene, int cap)
{
    struct world *worlds[MAX_CONNECTIONS];
    int rounds[MAX_CONNECTIONS], count = 0;
    share_sources(scene, cap);
    LIST_EACH (link, &scene->worlds) {
        worlds[count] = CONTAINER(link, struct world, link);
        rounds[count] = round_of(worlds[count]);
        count++;
    }
    for (int round = 0; round < 3; round++)
        for (int i = 0; i < count; i++)
            if (rounds[i] == round && worlds[i]->rank_due && (!worlds[i]->levels_changed || round == 0))
                rank(scene, worlds[i]);
}

void scene_silence(struct scene *scene, bool is_silenced)
{
    if (is_silenced == scene->is_silenced)
        return;
    scene->is_silenced = is_silenced;
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        world->is_silenced = is_silenced;
        world->all_changed = true;
        /* All the voices must come or go in this very block, whatever that costs. */
        if (can_be_ranked(world))
            measure(scene, world);
    }
}

void scene_assign(struct scene *scene, int cap)
{
    rank_worlds(scene, cap);
    ducking_step(scene);
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        if (!world->sounds_changed || world->phase != WORLD_LIVE)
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
