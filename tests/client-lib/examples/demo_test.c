/* The scenes of "make demo" sound as their captions say. */
#include "tests/support/rig.h"

static struct samples scene;

/* Returns what the scene printed. */
static const char *play(const char *name)
{
    rig_start_daemon("");
    struct outcome outcome = process_run(BUILD_DIR "/examples/demo %s --manual", name);
    assert_int_equal(outcome.status, 0);
    assert_int_equal(strstr(outcome.text, "Error") != NULL, strcmp(name, "reload") == 0);
    scene = rig_output(0);
    assert_between(samples_peak(scene), 0.1, 0.95);
    return outcome.text;
}

static double rms(double from_s, double to_s, int channel)
{
    return samples_rms(samples_part(scene, from_s, to_s), channel);
}

static double level(double from_s, double to_s, double hz)
{
    return samples_level(samples_part(scene, from_s, to_s), LEFT, hz);
}

/* The right less the left, in decibels. */
static double balance(double time_s)
{
    return decibels(rms(time_s, time_s + 0.1, RIGHT) / rms(time_s, time_s + 0.1, LEFT));
}

/* The bar would end at 4 s. Of its last second, 0.3 s slow down and the rest is at half speed. */
TEST(stinger_lands_on_the_slowed_bar_and_the_music_stops)
{
    play("music");
    assert_between(level(4.7, 4.84, 2489), 0, 0.001);
    assert_between(level(4.86, 4.96, 2489), 0.08, 0.2);
    assert_near(rms(8.5, 9, LEFT), 0, 0);
}

TEST(radio_is_thin_water_is_dull_and_the_canyon_echoes)
{
    play("effects");
    assert_between(level(1.5, 2.4, 150) / level(0, 0.9, 150), 0, 0.3);
    assert_between(samples_largest_step(samples_part(scene, 5.6, 6)) /
                       samples_largest_step(samples_part(scene, 3.1, 3.5)),
                   0, 0.1);
    assert_between(rms(8.5, 9, LEFT), 0.002, 1);
}

TEST(only_the_shot_in_the_cave_has_a_tail)
{
    play("zones");
    assert_between(rms(0.6, 1.4, LEFT), 0, 1e-5);
    assert_between(rms(1.9, 2.7, LEFT), 0.001, 1);
}

TEST(only_the_river_that_is_a_point_jumps_from_ear_to_ear)
{
    play("size");
    assert_between(balance(1.55) - balance(1.85), 12, INFINITY);
    assert_near(balance(5.55) - balance(5.85), 0, 4);
}

TEST(car_passes_both_players)
{
    play("split");
    for (int player = 0; player < 2; player++)
        assert_between(balance(2.3 + 3 * player) - balance(0.7 + 3 * player), 12, INFINITY);
}

TEST(hum_is_replaced_and_outlasts_a_bad_file)
{
    assert_contains(play("reload"), "Error: hum.raw: it is empty");
    assert_between(level(1, 2, 150), 0.1, 0.2);
    assert_between(level(5, 6, 200), 0.1, 0.2);
}

TEST(game_reads_its_meter)
{
    assert_contains(play("mixing"), "meter reads -1");
}

TEST(menu_is_shown)
{
    assert_contains(play("devices"), "(*) System default");
}

RUN_TESTS(RIGGED(stinger_lands_on_the_slowed_bar_and_the_music_stops),
          RIGGED(radio_is_thin_water_is_dull_and_the_canyon_echoes),
          RIGGED(only_the_shot_in_the_cave_has_a_tail),
          RIGGED(only_the_river_that_is_a_point_jumps_from_ear_to_ear), RIGGED(car_passes_both_players),
          RIGGED(hum_is_replaced_and_outlasts_a_bad_file), RIGGED(game_reads_its_meter),
          RIGGED(menu_is_shown))
