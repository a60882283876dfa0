/* Reverb zones: which reverb is heard where, and what becomes of it when zones and listeners change. */
#include "tests/support/heavy_batches.h"
#include "tests/support/rig.h"

/* A tail is measured this many blocks after its shot. */
enum { TAIL_BLOCKS = 40, BURST_FRAMES = 960 };

#define LONG_S 0.5f
#define SHORT_S 0.1f
#define SILENT 1e-6
/* A reverb's level depends on the direction of its input, so every shot that is compared is to the right. */
#define BESIDE 0.001f

static foley *game;
static foley_clip burst;

static void start(void)
{
    float noise[BURST_FRAMES] = {0};
    for (uint32_t i = 0, state = 1; i < BURST_FRAMES - 64; i++)
        noise[i] = (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 24) - 0.5f;
    game = rig_start("");
    burst = foley_load_pcm(game, noise, BURST_FRAMES, FOLEY_F32, RATE, 1);
}

static foley_reverb *lasting(float decay_s)
{
    foley_reverb *reverb = keep(malloc(sizeof *reverb));
    *reverb = (foley_reverb)FOLEY_REVERB_INIT;
    reverb->decay_time = decay_s;
    return reverb;
}

/* This reverb is on, but cannot be heard. */
static foley_reverb *hushed(void)
{
    foley_reverb *reverb = lasting(SHORT_S);
    reverb->gain = 0;
    return reverb;
}

static foley_area sphere(float x, float radius, float blend)
{
    return (foley_area){sizeof(foley_area), {x, 0, 0}, radius, {0, 0, 0}, blend};
}

static foley_zone add(foley_area area, const foley_reverb *reverb)
{
    foley_zone zone = foley_make_zone(game, &area, reverb);
    assert_true(zone.id);
    return zone;
}

static void stand(int index, float x)
{
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = x;
    foley_set_nth_listener(game, index, &listener);
}

/* Only the reverb of this sound is heard, and distance does not lower it. */
static foley_sound wet(foley_clip clip, float x, float y)
{
    return *WITH(sound_at(clip, x, y, 0), s.direct_gain = 0, s.rolloff = 0);
}

static struct samples blocks(int count)
{
    return rig_render(count * BLOCK_S);
}

static double level(struct samples output)
{
    return hypot(samples_rms(output, LEFT), samples_rms(output, RIGHT));
}

static void let_tails_end(void)
{
    blocks(200);
    assert_near(rig_status("mixer.reverbs"), 0, 0);
}

static double tail_of(foley_sound sound)
{
    foley_play(game, &sound);
    blocks(TAIL_BLOCKS);
    double tail = level(blocks(10));
    let_tails_end();
    return tail;
}

/* Returns the tail of a shot beside the listener. */
static double tail_at(float x)
{
    stand(0, x);
    return tail_of(*WITH(wet(burst, BESIDE, 0), s.relative = 1));
}

/* Returns the tail that a shot has in the long reverb, when that is slot 0. */
static double whole_tail(void)
{
    foley_set_reverb(game, lasting(LONG_S), 0);
    double tail = tail_at(0);
    foley_set_reverb(game, NULL, 0);
    assert_between(tail, 100 * SILENT, 1);
    return tail;
}

TEST(reverb_fades_over_the_blend_into_the_one_outside)
{
    start();
    double whole = whole_tail();
    add(sphere(100, 10, 4), lasting(LONG_S));
    assert_near(tail_at(91) / whole, 1, 0.01);
    assert_near(tail_at(88) / whole, M_SQRT1_2, 0.01);
    assert_near(tail_at(85.9f), 0, 0);
    foley_set_reverb(game, lasting(LONG_S), 0);
    add((foley_area){sizeof(foley_area), {0, 0, 0}, 0, {20, 4, 6}, 0}, hushed());
    assert_between(tail_at(9.9f), 0, SILENT);
    assert_near(tail_at(10.1f) / whole, 1, 0.01);
}

TEST(shot_has_the_tail_of_its_own_place_and_of_its_listeners)
{
    start();
    double whole = whole_tail();
    add(sphere(100, 10, 0), lasting(LONG_S));
    stand(0, 80);
    assert_near(tail_of(wet(burst, 100, 0)) / whole, M_SQRT1_2, 0.01);
    assert_near(tail_of(wet(burst, 100, 11)), 0, 0);
    assert_near(tail_of(*WITH(wet(burst, 20, 0), s.relative = 1, s.send = 0.5f)) / whole, M_SQRT1_2 / 2,
                0.01);
    stand(0, 100);
    assert_near(tail_of(wet(burst, 120, 0)) / whole, M_SQRT1_2, 0.01);
    assert_near(tail_of(*WITH(sound_of(burst), s.direct_gain = 0)), 0, 0);
}

TEST(smaller_zone_replaces_a_larger_and_equal_ones_share)
{
    start();
    double whole = whole_tail();
    add(sphere(0, 9, 0), NULL);
    add(sphere(0, 10, 0), lasting(LONG_S));
    add(sphere(100, 10, 0), lasting(LONG_S));
    add(sphere(110, 3, 0), hushed());
    add(sphere(85, 11, 0), hushed());
    assert_near(tail_at(0), 0, 0);
    assert_between(tail_at(108), 0, SILENT);
    assert_near(tail_at(93) / whole, M_SQRT1_2, 0.01);
}

TEST(zones_with_one_reverb_act_as_one)
{
    start();
    double whole = whole_tail();
    for (int i = 0; i < 12; i++)
        add(sphere((float)i, 3, 2), lasting(LONG_S));
    assert_near(tail_at(5.5f) / whole, 1, 0.01);
    foley_play(game, WITH(wet(burst, BESIDE, 0), (void)0));
    blocks(1);
    assert_near(rig_status("mixer.reverbs"), 1, 0);
}

TEST(voice_has_the_zone_of_the_listener_that_hears_it)
{
    start();
    double whole = whole_tail();
    add(sphere(1000, 5, 0), lasting(LONG_S));
    for (int i = 0; i < 20; i++)
        add(sphere(-20 - (float)i, 1, 0), lasting(SHORT_S));
    stand(1, 1000);
    assert_near(tail_of(wet(burst, 10, 0)), 0, 0);
    assert_near(tail_of(wet(burst, 1010, 0)) / whole, M_SQRT1_2, 0.01);
    foley_set_nth_listener(game, 0, NULL);
    assert_near(tail_of(*WITH(wet(burst, BESIDE, 0), s.relative = 1)) / whole, 1, 0.01);
}

/* Each leap brings eight new reverbs, so the second takes the room of the zone in which the shot rings. */
TEST(tail_rings_on_when_its_zone_is_changed_removed_or_left_behind)
{
    start();
    double whole = whole_tail();
    foley_area area = sphere(0, 5, 0);
    foley_zone zone = add(area, lasting(LONG_S));
    for (int i = 1; i < 40; i++)
        add(sphere(100 * (float)i, 5, 0), lasting(SHORT_S + 0.001f * (float)i));
    for (int way = 0; way < 3; way++) {
        foley_set_zone(game, zone, &area, lasting(LONG_S), 0);
        stand(0, 0);
        foley_play(game, WITH(wet(burst, BESIDE, 0), (void)0));
        blocks(TAIL_BLOCKS - 20);
        if (way == 0)
            foley_set_zone(game, zone, &area, lasting(SHORT_S), 0);
        if (way == 2)
            foley_free_zone(game, zone);
        for (int leap = 1; leap <= 4; leap++) {
            stand(0, way == 1 ? 900 * (float)leap : 0);
            blocks(5);
        }
        assert_near(level(blocks(10)) / whole, 1, 0.01);
        let_tails_end();
    }
    assert_near(tail_at(0), 0, 0);
}

TEST(shot_after_a_leap_has_only_the_reverb_of_its_new_zone)
{
    start();
    double whole = whole_tail();
    for (int i = 0; i < 8; i++) {
        add(sphere((float)i, 5, 0), lasting(SHORT_S + 0.001f * (float)i));
        add(sphere(1000 + (float)i, 5, 0), lasting(SHORT_S + 0.01f + 0.001f * (float)i));
        add(sphere(2000 + 20 * (float)i, 5, 0), lasting(LONG_S + (float)i));
    }
    foley_play(game, WITH(wet(burst, BESIDE, 0), s.position.x = -4.5f));
    blocks(20);
    stand(0, 1000);
    foley_play(game, WITH(wet(burst, 1000, 0), s.gain = 0.001f));
    blocks(1);
    assert_near(tail_at(2000) / whole, 1, 0.01);
}

TEST(change_of_reverb_takes_its_fade_whether_or_not_another_zone_shares_the_old_one)
{
    start();
    foley_area area = sphere(0, 5, 0);
    foley_zone zone = add(area, lasting(SHORT_S));
    foley_loop(game, WITH(wet(tone(game, 375, 1, 0.5), 0, 0), (void)0));
    for (int shared = 0; shared < 2; shared++) {
        foley_set_zone(game, zone, &area, lasting(SHORT_S), 0);
        blocks(40);
        double before = level(blocks(4));
        foley_set_zone(game, zone, &area, hushed(), 100 * BLOCK_S);
        area.position.x += 0.1f;
        foley_set_zone(game, zone, &area, hushed(), 0);
        blocks(50);
        assert_between(level(blocks(4)) / before, 0.4, 0.85);
        blocks(100);
        assert_between(level(blocks(4)) / before, 0, 0.01);
        add(sphere(50, 5, 0), lasting(SHORT_S));
    }
}

TEST(zones_that_change_in_every_frame_hold_few_slots)
{
    start();
    foley_area area = sphere(0, 5, 0);
    foley_zone zones[] = {add(area, NULL), add(area, NULL)};
    foley_loop(game, WITH(wet(tone(game, 375, 1, 0.5), 0, 0), (void)0));
    for (int frame = 0; frame < 30; frame++) {
        for (int i = 0; i < 2; i++)
            foley_set_zone(game, zones[i], &area, lasting(LONG_S + 0.01f * (float)frame), 0);
        blocks(2);
    }
    assert_between(rig_status("mixer.reverbs"), 1, 3);
    assert_between(level(blocks(4)), 0.01, 1);
}

/* A tone's second difference is tiny, so a click stands out in it. */
static double roughness(struct samples output)
{
    double largest = 0, turn = 2 * cos(2 * M_PI * 375 / RATE);
    for (int64_t frame = 2; frame < output.frames; frame++)
        largest = fmax(largest, fabs((double)samples_at(output, frame, LEFT) -
                                     turn * (double)samples_at(output, frame - 1, LEFT) +
                                     (double)samples_at(output, frame - 2, LEFT)));
    return largest;
}

TEST(run_through_a_thousand_zones_does_not_click)
{
    start();
    for (int i = 0; i < LIMIT_ZONES; i++)
        add(sphere(2 * (float)i, 1, i % 2 ? 0.5f : 0), lasting(SHORT_S + 0.002f * (float)(i % 50)));
    assert_false(foley_make_zone(game, (foley_area[]){sphere(0, 1, 0)}, NULL).id);
    assert_int_equal(foley_last_result(), FOLEY_ERROR_QUOTA);
    assert_contains(foley_last_error(), "at most 1024 zones");
    foley_loop(game, WITH(wet(tone(game, 375, 1, 0.5), 0, 0), s.relative = 1, s.fade = 0.05));
    blocks(30);
    int64_t first_frame = rig.frames_read;
    for (int frame = 0; frame < 70; frame++) {
        stand(0, 0.7f * (float)frame);
        blocks(3);
    }
    struct samples output = rig_output(first_frame);
    assert_between(roughness(output) / samples_peak(output), 0, 0.005);
    assert_between(samples_longest_gap(output, samples_peak(output) / 100), 0, BLOCK);
    assert_between(rig_status("mixer.reverbs"), 8, 32);
    assert_string_equal(next_event(game, FOLEY_EVENT_ERROR).message, "");
}

TEST(many_zones_voices_and_listeners_keep_to_the_budget)
{
    start();
    foley_clip clip = tone(game, 375, 1, 0.001);
    for (int i = 0; i < LIMIT_ZONES; i++)
        add(sphere((float)i / 10, 50 - (float)i / 50, 10), lasting(SHORT_S + 0.001f * (float)(i % 8)));
    foley_limit_channel(game, 1, 512, FOLEY_STEAL_QUIETEST, 0);
    for (int i = 0; i < LIMIT_VOICES; i++)
        foley_loop(game, WITH(sound_at(clip, (float)(i % 128), 0, (float)i / 128), s.channel = i < 600));
    for (int frame = 0; frame < 4; frame++) {
        for (int index = 0; index < LIMIT_LISTENERS; index++)
            stand(index, (float)(30 * index + frame));
        assert_between(level(blocks(1)), SILENT, 1);
    }
    assert_between(rig_status("voices.virtual"), 16000, LIMIT_VOICES);
    assert_between(rig_status("mixer.work_high_water") / rig_status("mixer.work_budget"), 0, 1.25);
}

TEST(wire_changes_only_the_given_fields_and_names_each_mistake)
{
    start();
    rig_wire_tone(1, 375, 1, 0.5);
    rig_call("zone", "{'zone': 7, 'position': [50, 0, 0], 'size': [4, 4, 4], 'preset': 'cave'}");
    rig_call("loop", "{'voice': 1, 'clip': 1, 'position': [0, 0, -1], 'direct_gain': 0}");
    assert_near(level(blocks(20)), 0, 0);
    rig_call("zone", "{'zone': 7, 'position': [1, 0, 0]}");
    assert_between(level(blocks(20)), 0.01, 1);
    assert_contains(process_run(FOLEYCTL " voices").text, "feeds zone 7 (cave) at 1");
    assert_contains(rig_refusal("zone", "{'zone': 8}"), "invalid: radius");
    assert_contains(rig_refusal("zone", "{'zone': 7, 'radius': 1, 'size': [1, 1, 1]}"), "invalid: size");
    assert_contains(rig_refusal("zone", "{'zone': 7, 'size': [1, -1, 1]}"), "invalid: size");
    assert_contains(rig_refusal("zone", "{'zone': 7, 'decay_time': 99}"), "invalid: decay_time");
    assert_contains(rig_refusal("unload", "{'zone': 8}"), "there is no zone 8");
    json_t *entries = json_array();
    for (int id = 8; id < 7 + LIMIT_ZONES; id++)
        json_array_append_new(entries, json_pack("[s {si si}]", "zone", "zone", id, "radius", 1));
    send_batch(&rig.wire, entries);
    assert_contains(rig_refusal("zone", "{'zone': 1, 'radius': 1}"), "at most 1024 zones");
    rig_call("unload", "{'zone': 7}");
    rig_call("zone", "{'zone': 1, 'radius': 1}");
}

TEST(zones_are_restored_after_a_restart)
{
    start();
    double whole = whole_tail();
    foley_zone gone = add(sphere(0, 1, 0), NULL), moved = add(sphere(50, 5, 0), lasting(SHORT_S));
    for (int i = 2; i < LIMIT_ZONES; i++)
        add(sphere(20 * (float)i, 5, 0), lasting(SHORT_S));
    assert_near(tail_at(0), 0, 0);
    rig_outage(1);
    foley_free_zone(game, gone);
    foley_set_zone(game, moved, (foley_area[]){sphere(0, 5, 0)}, lasting(LONG_S), 10);
    rig_start("");
    assert_near(tail_at(0) / whole, 1, 0.01);
    assert_near(rig_status("clients.1.zones"), LIMIT_ZONES - 1, 0);
}

TEST(library_names_each_mistake)
{
    start();
    foley_area area = FOLEY_AREA_INIT;
    assert_false(foley_make_zone(game, NULL, NULL).id);
    assert_contains(foley_last_error(), "area");
    assert_false(foley_make_zone(game, &area, NULL).id);
    assert_contains(foley_last_error(), "radius: give it");
    area.box = (foley_vec3){1, NAN, 1};
    assert_false(foley_make_zone(game, &area, NULL).id);
    assert_contains(foley_last_error(), "box");
    area.box.y = 1;
    foley_zone zone = add(area, NULL);
    assert_int_equal(foley_set_zone(game, zone, &area, lasting(99), 0), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_set_zone(game, zone, &area, NULL, -1), FOLEY_ERROR_INVALID);
    foley_free_zone(game, zone);
    assert_int_equal(foley_set_zone(game, zone, &area, NULL, 0), FOLEY_ERROR_NOT_FOUND);
}

RUN_TESTS(RIGGED(reverb_fades_over_the_blend_into_the_one_outside),
          RIGGED(shot_has_the_tail_of_its_own_place_and_of_its_listeners),
          RIGGED(smaller_zone_replaces_a_larger_and_equal_ones_share),
          RIGGED(zones_with_one_reverb_act_as_one), RIGGED(voice_has_the_zone_of_the_listener_that_hears_it),
          RIGGED(tail_rings_on_when_its_zone_is_changed_removed_or_left_behind),
          RIGGED(shot_after_a_leap_has_only_the_reverb_of_its_new_zone),
          RIGGED(change_of_reverb_takes_its_fade_whether_or_not_another_zone_shares_the_old_one),
          RIGGED(zones_that_change_in_every_frame_hold_few_slots),
          RIGGED(run_through_a_thousand_zones_does_not_click),
          RIGGED(many_zones_voices_and_listeners_keep_to_the_budget),
          RIGGED(wire_changes_only_the_given_fields_and_names_each_mistake),
          RIGGED(zones_are_restored_after_a_restart), RIGGED(library_names_each_mistake))
