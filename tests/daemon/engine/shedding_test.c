/* Whose voices are shed under overload and when they return, given made-up times for each block. */
#include "daemon/engine/shedding.h"
#include "tests/support/process.h"

enum { MOST = 1024, BLOCKS_A_SECOND = 200, MAX_WORLDS = 16 };

static struct scene scene;
static struct shedding shedding;
static struct scene_account accounts[MAX_WORLDS];
static struct world worlds[MAX_WORLDS];
static double loads_a_voice[MAX_WORLDS];
static int wanted_slots[MAX_WORLDS];
static double load_a_slot;
static int world_count;

static void start(void)
{
    struct scene_config config = {.rate = 48000, .block_frames = 48000 / BLOCKS_A_SECOND, .fade_frames = 960};
    scene_init(&scene, &config, &(struct scene_hooks){0}, NULL);
    scene.budget.size = 1000;
    shedding_init(&shedding, MOST);
    world_count = 0;
    for (int i = 0; i < MAX_WORLDS; i++)
        scene_account_init(&accounts[i]);
}

static struct world *add_world(int account, int voices, double load_a_voice)
{
    loads_a_voice[world_count] = load_a_voice;
    wanted_slots[world_count] = 0;
    struct world *world = &worlds[world_count++];
    world_init(world, 1, &accounts[account]);
    world->audible_count = voices;
    scene_add_world(&scene, world);
    return world;
}

/* `extra_load` is not caused by any voice. Returns the load of the last block. */
static double run_blocks(int blocks, double extra_load)
{
    double load = 0;
    while (blocks--) {
        load = extra_load;
        scene.real_count = 0;
        for (int i = 0; i < world_count; i++) {
            struct world *world = &worlds[i];
            world->real_count = world_wanted_sources(world);
            bool is_capped = world->effect_cap && world->effect_cap < wanted_slots[i];
            world->effect_slots = is_capped ? world->effect_cap : wanted_slots[i];
            double own_load = world->real_count * loads_a_voice[i] + world->effect_slots * load_a_slot;
            world->render_cost_s = (float)(own_load / BLOCKS_A_SECOND);
            load += own_load;
            scene.real_count += world->real_count;
        }
        shedding_step(&shedding, &scene, load / BLOCKS_A_SECOND);
    }
    return load;
}

TEST(overload_sheds_until_blocks_fit_and_then_holds_steady)
{
    start();
    struct world *world = add_world(0, MOST, 0.002);
    assert_between(run_blocks(200, 0.05), 0.5, 0.7);
    uint64_t times = shedding.times;
    run_blocks(5000, 0.05);
    assert_int_equal(shedding.times, times);
    assert_int_equal(shedding.cap, world->real_count);
    loads_a_voice[0] = 0.0001;
    run_blocks(100, 0.05);
    assert_int_equal(world->real_count, MOST);
    assert_int_equal(shedding.cap, MOST);
}

TEST(crushing_overload_is_shed_at_its_third_block)
{
    start();
    struct world *world = add_world(0, MOST, 0.025);
    run_blocks(4, 0);
    assert_true(world->real_count < MOST / 10);
    assert_between(run_blocks(100, 0), 0.5, 0.8);
}

TEST(client_that_costs_most_is_shed_though_another_has_more_voices)
{
    start();
    struct world *cheap = add_world(0, 500, 0.0002), *costly = add_world(1, 200, 0.006);
    for (int i = 0; i < 400; i++) {
        run_blocks(1, 0);
        assert_int_equal(cheap->real_count, 500);
    }
    assert_between(costly->real_count, 70, 80);
}

TEST(process_cannot_escape_by_spreading_its_voices_over_connections)
{
    start();
    struct world *single = add_world(0, 100, 0.002);
    for (int i = 0; i < 12; i++)
        add_world(1, 50, 0.002);
    for (int i = 0; i < 400; i++) {
        run_blocks(1, 0);
        assert_int_equal(single->real_count, 100);
    }
    assert_between(run_blocks(1, 0), 0.5, 0.6);
}

TEST(scene_of_60_percent_load_is_whole_again_within_half_a_second_of_a_spike)
{
    start();
    struct world *world = add_world(0, 250, 0.002);
    run_blocks(100, 0.1);
    run_blocks(60, 1.5);
    assert_true(world->real_count < 100);
    run_blocks(BLOCKS_A_SECOND / 2, 0.1);
    assert_int_equal(world->real_count, 250);
    assert_int_equal(shedding.cap, MOST);
}

TEST(neither_two_slow_blocks_nor_a_large_batch_sheds_anything)
{
    start();
    add_world(0, 300, 0.002);
    for (int i = 0; i < 1000; i++)
        run_blocks(1, i % 50 > 1 ? 0 : 16);
    scene.budget.work = scene.budget.size;
    run_blocks(100, 0.3);
    scene.budget.work = 0;
    run_blocks(100, 0);
    assert_int_equal(shedding.times, 0);
}

TEST(client_whose_few_voices_feed_costly_effects_loses_slots_and_gets_them_back)
{
    start();
    struct world *plain = add_world(0, 8, 0.001), *costly = add_world(1, 4, 0.001);
    wanted_slots[0] = 2;
    wanted_slots[1] = 48;
    load_a_slot = 0.03;
    assert_between(run_blocks(1000, 0), 0.5, 0.8);
    assert_int_equal(shedding.times, 1);
    assert_true(plain->real_count == 8 && plain->effect_slots == 2 && costly->real_count == 4);
    load_a_slot = 0.001;
    run_blocks(1000, 0);
    assert_true(costly->effect_slots == 48 && !costly->effect_cap);
}

RUN_TESTS(SANDBOXED(client_whose_few_voices_feed_costly_effects_loses_slots_and_gets_them_back),
          SANDBOXED(overload_sheds_until_blocks_fit_and_then_holds_steady),
          SANDBOXED(crushing_overload_is_shed_at_its_third_block),
          SANDBOXED(client_that_costs_most_is_shed_though_another_has_more_voices),
          SANDBOXED(process_cannot_escape_by_spreading_its_voices_over_connections),
          SANDBOXED(scene_of_60_percent_load_is_whole_again_within_half_a_second_of_a_spike),
          SANDBOXED(neither_two_slow_blocks_nor_a_large_batch_sheds_anything))
