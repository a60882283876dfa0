/* Split screen: which listener hears a voice, and how a voice passes from one to another. */
#include "tests/support/rig.h"

#define HZ 1500 /* A block holds whole periods of it. */

static void place(foley *game, int index, float x, float z)
{
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position = (foley_vec3){x, 0, z};
    assert_int_equal(foley_set_nth_listener(game, index, &listener), FOLEY_OK);
}

static void move(foley *game, foley_voice voice, float x)
{
    foley_set_position(game, voice, (foley_vec3){x, 0, 0}, (foley_vec3){0, 0, 0});
}

static double level(struct samples output)
{
    return hypot(samples_level(output, LEFT, HZ), samples_level(output, RIGHT, HZ));
}

/* Returns -1 for the left speaker alone, and 1 for the right. */
static double balance(struct samples output)
{
    double left = samples_level(output, LEFT, HZ), right = samples_level(output, RIGHT, HZ);
    return (right - left) / (right + left);
}

static struct samples settled(void)
{
    rig_render(50 * BLOCK_S);
    return rig_render(4 * BLOCK_S);
}

static struct samples block_of(struct samples output, int block)
{
    output.values += (ptrdiff_t)block * BLOCK * output.channels;
    output.frames = BLOCK;
    return output;
}

static double largest_change(struct samples output, double (*measure)(struct samples))
{
    double largest = 0;
    for (int block = 1; block < output.frames / BLOCK; block++)
        largest =
            fmax(largest, fabs(measure(block_of(output, block)) - measure(block_of(output, block - 1))));
    return largest;
}

TEST(voice_sounds_as_it_would_to_the_nearest_listener_alone)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, HZ, 1, 0.5);
    foley_listener turned = FOLEY_LISTENER_INIT;
    turned.position = (foley_vec3){100, 0, 0};
    turned.forward = (foley_vec3){1, 0, 0};
    turned.velocity = (foley_vec3){20, 0, 0};
    turned.air = 10;
    const foley_sound *sound = WITH(sound_at(clip, 110, 0, 10), s.cull = 30, s.direction.z = -1,
                                    s.cone_inner = 30, s.cone_outer = 180, s.cone_gain = 0.1f);
    foley_set_listener(game, &turned);
    foley_voice voice = foley_loop(game, sound);
    struct samples alone = rig_render(16 * BLOCK_S);
    foley_stop(game, voice, 0);
    rig_render(16 * BLOCK_S);
    for (int index = 0; index < 3; index++)
        place(game, index, 90 - 20 * (float)index, 0);
    foley_set_nth_listener(game, 3, &turned);
    foley_loop(game, sound);
    assert_between(samples_peak(alone), 0.01, 0.1);
    assert_between(samples_difference(rig_render(16 * BLOCK_S), alone), 0, 1e-5);
    assert_contains(process_run(FOLEYCTL " voices").text, "14.1 away from listener 3");
}

TEST(voice_glides_to_the_other_listener)
{
    foley *game = rig_start("");
    place(game, 1, 20, 0);
    foley_voice voice = foley_loop(game, AT(tone(game, HZ, 1, 0.5), 9, 0, 0));
    struct samples before = settled();
    move(game, voice, 11);
    struct samples glide = rig_render(50 * BLOCK_S), after = rig_render(4 * BLOCK_S);
    assert_between(balance(before), 0.5, 1);
    assert_near(balance(after), -balance(before), 0.01);
    assert_near(level(after), level(before), 0.001);
    assert_between(largest_change(glide, balance), 0, 0.25);
    for (int block = 0; block < 50; block++)
        assert_near(decibels(level(block_of(glide, block)) / level(before)), 0, 3);
}

TEST(voice_that_hovers_half_way_stays_with_one_listener)
{
    foley *game = rig_start("");
    place(game, 1, 20, 0);
    foley_voice voice = foley_loop(game, AT(tone(game, HZ, 1, 0.5), 9.8f, 0, 0));
    struct samples first = settled();
    for (int frame = 1; frame < 6; frame++) {
        move(game, voice, frame % 2 ? 10.2f : 9.8f);
        struct samples output = block_of(rig_render(20 * BLOCK_S), 19);
        assert_near(balance(output), balance(first), 0.01);
        assert_near(level(output), level(first), 0.005 * level(first));
    }
}

TEST(voices_glide_when_a_player_joins_and_leaves)
{
    foley *game = rig_start("");
    foley_loop(game, AT(tone(game, HZ, 1, 0.5), 0, 0, -40));
    double far = level(settled());
    place(game, 2, 0, -38);
    struct samples joining = rig_render(50 * BLOCK_S);
    double near = level(rig_render(4 * BLOCK_S));
    foley_set_nth_listener(game, 2, NULL);
    struct samples leaving = rig_render(50 * BLOCK_S);
    assert_near(near / far, 20, 1);
    assert_between(largest_change(joining, level), 0, near / 10);
    assert_between(largest_change(leaving, level), 0, near / 10);
    assert_near(level(rig_render(4 * BLOCK_S)), far, far / 100);
}

TEST(doppler_glides_too)
{
    foley *game = rig_start("");
    foley_loop(game, WITH(sound_at(tone(game, HZ, 1, 0.5), 0, 0, -10), s.velocity.z = -34.33f));
    assert_near(samples_pitch(settled(), LEFT), HZ / 1.1, 2);
    place(game, 1, 0, -15);
    assert_between(samples_pitch(samples_part(rig_render(0.12), 0.09, 0.11), LEFT), HZ - 50, HZ + 80);
    assert_near(samples_pitch(settled(), LEFT), HZ / 0.9, 2);
}

TEST(voices_are_ranked_by_their_nearest_listener)
{
    foley *game = rig_start("--voices 2");
    place(game, 1, 1000, 0);
    foley_loop(game, AT(tone(game, 375, 1, 0.5), 0, 0, -30));
    foley_loop(game, WITH(sound_at(tone(game, 750, 1, 0.5), 1000, 0, -3), s.cull = 50));
    foley_loop(game, WITH(sound_at(tone(game, HZ, 1, 0.5), 1000, 0, -4), s.model = FOLEY_MODEL_LINEAR));
    struct samples output = settled();
    assert_between(samples_level(output, LEFT, 375), 0, 1e-4);
    assert_between(samples_level(output, LEFT, 750), 0.1, 0.5);
    assert_between(samples_level(output, LEFT, HZ), 0.1, 0.5);
    foley_set_nth_listener(game, 1, NULL);
    assert_between(samples_level(settled(), LEFT, 375), 0.01, 0.05);
}

TEST(relative_voice_is_heard_whichever_listeners_there_are)
{
    foley *game = rig_start("");
    foley_loop(game, WITH(sound_at(tone(game, HZ, 1, 0.5), -4, 0, 0), s.relative = 1, s.cull = 10));
    struct samples alone = settled();
    place(game, 1, -4, 0);
    place(game, 2, 500, 0);
    for (int index = 0; index < 3; index++) {
        foley_set_nth_listener(game, index, NULL);
        struct samples output = settled();
        assert_near(level(output), level(alone), 1e-3);
        assert_near(balance(output), balance(alone), 1e-3);
    }
    assert_between(balance(alone), -1, -0.5);
}

TEST(listeners_are_restored_after_a_restart)
{
    foley *game = rig_start("");
    place(game, 1, 3, 0);
    place(game, 3, 8, 0);
    foley_set_nth_listener(game, 0, NULL);
    foley_set_nth_listener(game, 1, NULL);
    foley_loop(game, AT(tone(game, HZ, 1, 0.5), 2, 0, 0));
    struct samples before = settled();
    rig_outage(1);
    rig_start("");
    struct samples after = settled();
    assert_between(balance(before), -1, -0.5);
    assert_near(balance(after), balance(before), 1e-3);
    assert_near(level(after), level(before), 1e-3);
}

TEST(wire_names_a_listener_by_its_index_and_refuses_a_fifth)
{
    foley *game = rig_start("");
    rig_wire_tone(1, HZ, 1, 0.5);
    rig_call("loop", "{'voice': 1, 'clip': 1, 'position': [50, 0, 0]}");
    rig_call("listener", "{'index': 1, 'position': [52, 0, 0]}");
    assert_between(balance(settled()), -1, -0.5);
    rig_call("listener", "{'index': 1, 'active': false}");
    rig_call("listener", "{'index': 1, 'position': [53, 0, 0]}");
    assert_between(balance(settled()), 0.5, 1);
    assert_contains(rig_refusal("listener", "{'index': 4}"), "invalid: index");
    assert_int_equal(foley_set_nth_listener(game, 4, NULL), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_set_nth_listener(game, -1, &(foley_listener)FOLEY_LISTENER_INIT),
                     FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "index");
}

TEST(bad_listener_is_refused_each_time_and_changes_nothing)
{
    foley *game = rig_start("");
    foley_loop(game, AT(tone(game, HZ, 1, 0.5), 2, 0, 0));
    foley_listener parallel = FOLEY_LISTENER_INIT, negative = parallel;
    parallel.position.x = negative.position.x = 4;
    parallel.up = parallel.forward;
    negative.air = -1;
    for (int i = 0; i < 2; i++) {
        assert_int_equal(foley_set_listener(game, &parallel), FOLEY_ERROR_INVALID);
        assert_contains(foley_last_error(), "up: it is parallel");
        assert_int_equal(foley_set_listener(game, &negative), FOLEY_ERROR_INVALID);
        assert_contains(foley_last_error(), "air: -1");
    }
    assert_between(balance(settled()), 0.5, 1);
}

RUN_TESTS(RIGGED(voice_sounds_as_it_would_to_the_nearest_listener_alone),
          RIGGED(voice_glides_to_the_other_listener),
          RIGGED(voice_that_hovers_half_way_stays_with_one_listener),
          RIGGED(voices_glide_when_a_player_joins_and_leaves), RIGGED(doppler_glides_too),
          RIGGED(voices_are_ranked_by_their_nearest_listener),
          RIGGED(relative_voice_is_heard_whichever_listeners_there_are),
          RIGGED(listeners_are_restored_after_a_restart),
          RIGGED(wire_names_a_listener_by_its_index_and_refuses_a_fifth),
          RIGGED(bad_listener_is_refused_each_time_and_changes_nothing))
