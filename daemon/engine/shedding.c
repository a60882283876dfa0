#include "daemon/engine/shedding.h"

#include <math.h>
#include <sys/param.h>

/* Above HIGH_LOAD, voices are shed down to AIMED_LOAD, which leaves part of the core for the loop thread, the
 * device thread and the sound server. They all return if they would fit in WHOLE_LOAD. Otherwise as many
 * return as fit in AIMED_LOAD. */
#define HIGH_LOAD 0.8f
#define WHOLE_LOAD 0.7f
#define AIMED_LOAD 0.55f
/* This replaces HIGH_LOAD while a large batch uses up the budget of work, because that soon passes, and
 * should not cost another client its voices. */
#define HIGH_LOAD_IN_BATCH 0.95f
/* The smoothed load needs a dozen slow blocks to pass HIGH_LOAD. If each of them is very slow, that takes
 * seconds. So CRUSHING_BLOCKS in a row above this load count as an overload at once. */
#define CRUSHING_LOAD 4.0f
/* A voice is taken to cost at least this, however little was measured. */
#define LEAST_VOICE_S 1e-8f

enum { FEWEST_VOICES = 16, SETTLE_BLOCKS = 16, CRUSHING_BLOCKS = 3 };

/* A new division of the load among the worlds. */
struct plan {
    const struct shedding *shedding;
    bool cutting;        /* Caps may only fall. Otherwise they may only rise. */
    float load_a_second; /* This turns a world's cost into its part of the load. */
    int fewest;          /* No world is left with fewer voices. */
};

void shedding_init(struct shedding *shedding, int most)
{
    *shedding = (struct shedding){.most = most, .cap = most};
}

static float cost_s(const struct world *world)
{
    return MAX(world->render_cost_s, (float)world->real_count * LEAST_VOICE_S);
}

static float load_a_voice(const struct plan *plan, const struct world *world)
{
    return world->real_count ? cost_s(world) * plan->load_a_second / (float)world->real_count : 0;
}

/* Returns the load that the world would cause with all the voices that the plan could let it have. */
static float demand_of(const struct plan *plan, const struct world *world)
{
    if (!world->real_count && world->effect_slots)
        return cost_s(world) * plan->load_a_second;
    bool may_grow = !plan->cutting && world->shed_cap;
    int voices = may_grow ? MIN(world->audible_count, plan->shedding->most) : world->real_count;
    return (float)voices * load_a_voice(plan, world);
}

/* Returns the level to which the largest demands must be cut for all of them to add up to `total`. */
static float ceiling_of(const float *demands, int count, float total)
{
    float ceiling = 0;
    for (int before = count + 1;;) {
        float left = total;
        int above = 0;
        for (int i = 0; i < count; i++) {
            above += demands[i] > ceiling;
            left -= demands[i] > ceiling ? 0 : demands[i];
        }
        if (!above)
            return INFINITY;
        if (above >= before)
            return ceiling;
        before = above;
        ceiling = left / (float)above;
    }
}

/* A few voices can feed many costly effects. So a world that would be over its part even with its fewest
 * voices loses effect slots too. They come back one at a time. */
static void set_effect_cap(const struct plan *plan, struct world *world, float ceiling)
{
    float demand = demand_of(plan, world);
    if (!plan->cutting)
        world->effect_cap =
            world->effect_cap && world->effect_cap <= world->effect_slots ? world->effect_cap + 1 : 0;
    else if (demand > ceiling && world->real_count <= plan->fewest && world->effect_slots > 1)
        world->effect_cap = MAX((int)((float)world->effect_slots * ceiling / demand), 1);
}

static void set_cap(const struct plan *plan, struct world *world, float ceiling)
{
    set_effect_cap(plan, world, ceiling);
    if (demand_of(plan, world) <= ceiling || !world->real_count) {
        world->shed_cap = plan->cutting ? world->shed_cap : 0;
        return;
    }
    int cap = MAX((int)(ceiling / load_a_voice(plan, world)), plan->fewest);
    if (plan->cutting ? cap < world->real_count : world->shed_cap && cap > world->shed_cap)
        world->shed_cap = cap;
}

/* Fills in the demand of each of the account's worlds, and returns their number. */
static int list_demands(const struct plan *plan, const struct scene_account *account, float *demands)
{
    int count = 0;
    LIST_EACH (link, &account->worlds)
        demands[count++] = demand_of(plan, CONTAINER(link, struct world, account_link));
    return count;
}

/* The load is divided among the accounts, and each account's part among its worlds. */
static void divide(const struct plan *plan, struct scene *scene)
{
    float all = 0, totals[MAX_CONNECTIONS] = {0}, demands[MAX_CONNECTIONS];
    int accounts = 0;
    LIST_EACH (link, &scene->accounts) {
        for (int i = list_demands(plan, CONTAINER(link, struct scene_account, link), demands); i-- > 0;)
            totals[accounts] += demands[i];
        all += totals[accounts++];
    }
    float each = !plan->cutting && all <= WHOLE_LOAD ? INFINITY : ceiling_of(totals, accounts, AIMED_LOAD);
    LIST_EACH (link, &scene->accounts) {
        struct scene_account *account = CONTAINER(link, struct scene_account, link);
        float ceiling = ceiling_of(demands, list_demands(plan, account, demands), each);
        LIST_EACH (member, &account->worlds)
            set_cap(plan, CONTAINER(member, struct world, account_link), ceiling);
    }
}

static void sum_caps(struct shedding *shedding, const struct scene *scene)
{
    int voices = 0;
    shedding->any_shed = shedding->any_effects_shed = false;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        voices += world->shed_cap ? world->shed_cap : world->real_count;
        shedding->any_shed |= world->shed_cap > 0;
        shedding->any_effects_shed |= world->effect_cap > 0;
    }
    shedding->cap = shedding->any_shed ? MIN(voices, shedding->most) : shedding->most;
}

/* `load` is what the voices cause now. */
static void change_caps(struct shedding *shedding, struct scene *scene, bool cutting, float load)
{
    float total_s = LEAST_VOICE_S;
    int sounding = 0;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        total_s += cost_s(world);
        sounding += world->real_count > 0;
    }
    struct plan plan = {shedding, cutting, load / total_s, MAX(FEWEST_VOICES / MAX(sounding, 1), 1)};
    divide(&plan, scene);
    sum_caps(shedding, scene);
    /* A voice that was shed still takes time to mix while it fades out. */
    shedding->settle_blocks = SETTLE_BLOCKS + scene->config.fade_frames / scene->config.block_frames;
}

static bool has_enough_to_shed(const struct scene *scene)
{
    bool has_slots = false;
    LIST_EACH (link, &scene->worlds)
        has_slots |= CONTAINER(link, struct world, link)->effect_slots > 1;
    return has_slots || scene->real_count > FEWEST_VOICES;
}

void shedding_step(struct shedding *shedding, struct scene *scene, double took_s)
{
    float load = (float)(took_s * scene->config.rate / scene->config.block_frames);
    float high = scene->budget.work >= scene->budget.size ? HIGH_LOAD_IN_BATCH : HIGH_LOAD;
    shedding->crushing_blocks =
        load > CRUSHING_LOAD ? MIN(shedding->crushing_blocks + 1, CRUSHING_BLOCKS) : 0;
    if (shedding->crushing_blocks == CRUSHING_BLOCKS)
        shedding->load = CRUSHING_LOAD;
    bool sustained = shedding->load > high;
    /* A single slow block is probably the scheduler's doing, so it counts as a load of at most 1. */
    shedding->load += (MIN(load, sustained ? CRUSHING_LOAD : 1) - shedding->load) / 8;
    if (shedding->settle_blocks > 0) {
        shedding->settle_blocks--;
    } else if (sustained && load > high && has_enough_to_shed(scene)) {
        change_caps(shedding, scene, true, MIN(load, 2 * shedding->load));
        shedding->times++;
    } else if (shedding->load < WHOLE_LOAD && (shedding->any_shed || shedding->any_effects_shed)) {
        change_caps(shedding, scene, false, shedding->load);
    }
}
