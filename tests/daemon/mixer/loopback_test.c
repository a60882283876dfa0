/* How worlds that share one device divide its effect slots and its cost. */
#include "daemon/mixer/loopback.h"
#include "tests/support/rig.h"

enum { WORLDS = 3 };

static const struct mixer_config config = {
    .rate = RATE, .channels = 2, .block_frames = BLOCK, .voices = 16, .fade_blocks = 1};
static struct scene scene;
static struct world worlds[WORLDS];

static struct loopback *open_shared_device(void)
{
    static struct scene_account account;
    scene_init(&scene, &(struct scene_config){.rate = RATE, .block_frames = BLOCK}, &(struct scene_hooks){0},
               NULL);
    scene_account_init(&account);
    for (int i = 0; i < WORLDS; i++) {
        world_init(&worlds[i], (uint64_t)i + 1, &account);
        scene_add_world(&scene, &worlds[i]);
    }
    struct loopback *loopback = loopback_open(&config, 0, &(struct fault){0});
    assert_non_null(loopback);
    return loopback;
}

static void set_echoes(struct world *world, int count, float delay)
{
    for (int slot = 0; slot < count; slot++) {
        effect_init(&world->next_effects[slot], slot, EFFECT_ECHO);
        world->next_effects[slot].parameters.echo.delay = delay;
    }
    world->changed_effects = BIT(count) - 1;
    world_publish_effects(world, scene.time_s);
}

/* Each world has one voice, which feeds all its effects. Returns how many slots are then in use. */
static int render(struct loopback *loopback, int blocks)
{
    static struct voice voice;
    static float block[2 * BLOCK];
    for (; blocks > 0; blocks--) {
        scene.time_s += BLOCK_S;
        for (voice.world = worlds; voice.world < worlds + WORLDS; voice.world++) {
            voice.world->render_cost_s = 0;
            voice.world->effect_slots = 0;
            voice.sound.fed_effects = (uint16_t)voice.world->used_effects;
            loopback_count_voice(loopback, &voice);
        }
        loopback_render(loopback, &scene);
        loopback_deliver(loopback, &scene, NULL, block);
    }
    struct mixer_status status = {0};
    loopback_add_status(loopback, &status);
    return status.effects;
}

TEST(a_world_pays_for_its_effect_slots)
{
    struct loopback *loopback = open_shared_device();
    set_echoes(&worlds[0], 2, 0.1f);
    assert_int_equal(render(loopback, 1), 2);
    assert_true(worlds[1].render_cost_s > 0 && worlds[0].render_cost_s > 10 * worlds[1].render_cost_s);
    loopback_close(loopback);
}

TEST(worlds_that_change_all_their_effects_leave_a_slot_for_another)
{
    struct loopback *loopback = open_shared_device();
    int in_use = 0;
    for (int change = 0; change < 4; change++) {
        set_echoes(&worlds[0], LIMIT_EFFECTS, 0.1f + 0.01f * (float)change);
        set_echoes(&worlds[1], LIMIT_EFFECTS, 0.1f + 0.01f * (float)change);
        in_use = render(loopback, 10);
    }
    set_echoes(&worlds[2], 1, 0.1f);
    assert_int_equal(render(loopback, 1), in_use + 1);
    loopback_close(loopback);
}

TEST(a_world_keeps_to_the_slots_that_overload_allows_it)
{
    struct loopback *loopback = open_shared_device();
    set_echoes(&worlds[0], 8, 0.1f);
    assert_int_equal(render(loopback, 10), 8);
    worlds[0].effect_cap = 3;
    assert_int_equal(render(loopback, 10), 3);
    assert_int_equal(worlds[0].effect_slots, 3);
    worlds[0].effect_cap = 0;
    assert_int_equal(render(loopback, 10), 8);
    loopback_close(loopback);
}

RUN_TESTS(SANDBOXED(a_world_keeps_to_the_slots_that_overload_allows_it),
          SANDBOXED(a_world_pays_for_its_effect_slots),
          SANDBOXED(worlds_that_change_all_their_effects_leave_a_slot_for_another))
