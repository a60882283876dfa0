/* The features of a small action game, used together: in a crowd, through a pause and through a crash. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

enum { WORLD = 1, RADIO, WATER, MUSIC, CROWD_SIZE = 80, TEMPO = 480, BAR = 24000 };
/* Each sound has its own frequency. The radio is a ring modulator, which moves its voice's by RING_HZ. */
enum { RADIO_HZ = 2000, RING_HZ = 300, DIVER_HZ = 1000, RIVER_HZ = 3000, ENGINE_HZ = 400, RELOADED_HZ = 600 };
enum { EXPLORE_HZ = 500, COMBAT_HZ = 700 };

/* These voices are silent, but their gain is the highest, so every other voice that can be in the bed is. */
static void add_crowd(foley *game)
{
    foley_clip silence = steady(game, 0, 1);
    for (int i = 0; i < CROWD_SIZE; i++)
        foley_loop(game, WITH(sound_at(silence, 1, 0, 0), s.gain = 4, s.send = 0));
}

static const char *tone_path(const char *name, double hz)
{
    soundfile_save(&(struct soundfile){.hz = hz, .frames = 2 * RATE}, sandbox_path(name));
    return sandbox_path(name);
}

static foley *crash(double seconds)
{
    rig_outage(seconds);
    return rig_start("");
}

struct level {
    foley_voice speech;
    foley_clip engine;
};

/* The second player stands in a room by a river, with a diver, an engine and a radio. */
static struct level start_level(foley *game)
{
    foley_listener second = FOLEY_LISTENER_INIT;
    second.position.x = 100;
    foley_set_nth_listener(game, 1, &second);
    foley_area area = FOLEY_AREA_INIT;
    area.position = second.position;
    area.radius = 20;
    foley_reverb room = FOLEY_REVERB_INIT;
    room.preset = "room";
    foley_make_zone(game, &area, &room);
    foley_effect ring = FOLEY_EFFECT_INIT;
    ring.type = FOLEY_EFFECT_RING_MODULATOR;
    ring.parameters = (foley_parameter[]){{"frequency", RING_HZ}};
    ring.count = 1;
    foley_set_effect(game, 1, &ring, 0);
    foley_set_channel_parent(game, RADIO, WORLD);
    foley_set_channel_parent(game, WATER, WORLD);
    foley_set_channel_effect(game, RADIO, 1, 1, 0, 0.1);
    foley_set_channel_lowpass_hz(game, WATER, DIVER_HZ, 0.1);

    struct level level = {.engine = foley_load_file(game, tone_path("engine.wav", ENGINE_HZ))};
    level.speech = foley_loop(
        game, WITH(sound_at(tone(game, RADIO_HZ, 1, 0.1), 102, 0, 0), s.channel = RADIO, s.send = 0));
    foley_loop(game, WITH(sound_at(tone(game, DIVER_HZ, 1, 0.1), 98, 0, 0), s.channel = WATER, s.send = 0));
    foley_loop(game, WITH(sound_at(tone(game, RIVER_HZ, 1, 0.1), 101, 0, 0), s.channel = WATER, s.radius = 4,
                          s.send = 0));
    foley_sound engine = *WITH(sound_of(level.engine), s.direct_gain = 0);
    foley_set_loops(game, &(foley_emitter){1, level.engine, {100, 0, -2}, {0, 0, 0}, 1, 1, WORLD, 0, &engine},
                    1);
    return level;
}

enum { TONES = 5 };

struct spectrum {
    double db[TONES][2];
};

static struct spectrum listen_to_level(foley *game, foley_voice speech, double engine_hz)
{
    const double tones[TONES] = {RADIO_HZ + RING_HZ, DIVER_HZ, RIVER_HZ, engine_hz, RADIO_HZ};
    float mouth;
    foley_get_voice_level(game, speech, &mouth);
    struct samples output = samples_part(rig_render(0.6), 0.5, 0.6);
    foley_get_voice_level(game, speech, &mouth);
    assert_near(mouth, 0.1, 0.005);
    struct spectrum spectrum;
    for (int i = 0; i < TONES; i++)
        for (int side = LEFT; side <= RIGHT; side++)
            spectrum.db[i][side] = fmax(decibels(samples_level(output, side, tones[i])), -60);
    return spectrum;
}

static void assert_alike(struct spectrum one, struct spectrum other)
{
    for (int i = 0; i < TONES; i++)
        for (int side = LEFT; side <= RIGHT; side++)
            assert_near(one.db[i][side], other.db[i][side], 1);
}

TEST(level_sounds_the_same_in_a_crowd_after_a_pause_and_after_a_crash)
{
    foley *game = rig_start("");
    struct level level = start_level(game);
    assert_int_equal(process_run(FOLEYCTL " trim game %d -6dB", WORLD).status, 0);
    struct spectrum alone = listen_to_level(game, level.speech, ENGINE_HZ);
    for (int i = 0; i < TONES - 1; i++)
        assert_between(fmax(alone.db[i][LEFT], alone.db[i][RIGHT]), -50, -10);
    assert_near(alone.db[1][LEFT], decibels(0.1) - 3 - 6, 0.5);
    assert_near(alone.db[TONES - 1][RIGHT], -60, 0);

    add_crowd(game);
    assert_alike(listen_to_level(game, level.speech, ENGINE_HZ), alone);
    assert_true(rig_status("mixer.bed_voices") > CROWD_SIZE / 2.0);
    crash(0.3);
    assert_alike(listen_to_level(game, level.speech, ENGINE_HZ), alone);

    foley_set_state(game, 1, NULL, 0, 0);
    tone_path("engine.wav", RELOADED_HZ);
    foley_reload(game, level.engine, NULL);
    assert_near(samples_peak(samples_part(rig_render(0.6), 0.5, 0.6)), 0, 1e-3);
    crash(0.3);
    assert_near(samples_peak(rig_render(0.05)), 0, 0);
    foley_set_state(game, 0, NULL, 0, 0);
    struct spectrum reloaded = listen_to_level(game, level.speech, RELOADED_HZ);
    assert_between(reloaded.db[3][LEFT], -50, -10);
    crash(0.3);
    assert_alike(listen_to_level(game, level.speech, RELOADED_HZ), reloaded);
}

enum trouble { NOTHING, CRASH, PAUSE, CRASH_IN_PAUSE, RELOAD, MUTE, TROUBLES };

/* Each takes a whole number of blocks, and the music moves on by one. */
static void make_trouble(foley *game, enum trouble trouble, foley_clip explore)
{
    bool pauses = trouble == PAUSE || trouble == CRASH_IN_PAUSE;
    if (trouble == RELOAD)
        foley_reload(game, explore, NULL);
    if (trouble == MUTE)
        process_run(FOLEYCTL " mute game");
    rig_render(BLOCK_S);
    if (trouble == MUTE)
        process_run(FOLEYCTL " unmute game");
    foley_set_state(game, pauses, NULL, 0, 0);
    if (pauses)
        rig_render(8 * BLOCK_S);
    if (trouble == CRASH || trouble == CRASH_IN_PAUSE)
        crash(pauses ? 0.64 : 0);
    foley_set_state(game, 0, NULL, 0, 0);
}

/* The music is a filtered clip in the bed, on a channel that allows one piece at a time. */
TEST(combat_and_its_stinger_begin_on_the_bar_in_a_crowd_whatever_happens_first)
{
    foley *game = rig_start("");
    add_crowd(game);
    foley_set_channel_lowpass_hz(game, MUSIC, 8000, 0);
    foley_limit_channel(game, MUSIC, 1, FOLEY_STEAL_OLDEST, 0);
    foley_sound music = *WITH(sound_of(foley_load_file(game, tone_path("explore.wav", EXPLORE_HZ))),
                              s.tempo = TEMPO, s.pan = -1, s.channel = MUSIC, s.offset = 0.34);
    foley_clip combat = tone(game, COMBAT_HZ, 1, 0.5), stinger = steady(game, 0.4, 0.01);
    for (enum trouble trouble = 0; trouble < TROUBLES; trouble++) {
        foley_voice explore = foley_loop(game, &music);
        rig_render(2 * BLOCK_S);
        foley_voice next = foley_loop(game, WITH(music, s.clip = combat, s.offset = 0));
        foley_schedule_crossfade(game, explore, next, 0.02, foley_next_bar(explore));
        foley_play(game, WITH(sound_at(stinger, 2, 0, 0), s.sync = explore, s.quantize = FOLEY_ON_BAR));
        rig_render(2 * BLOCK_S);
        make_trouble(game, trouble, music.clip);
        struct samples output = rig_render(0.24);
        int64_t bar = BAR - (int64_t)(0.34 * RATE + 0.5) - 5 * BLOCK, onset = 0;
        while (onset < output.frames && samples_at(output, onset, RIGHT) < 0.2)
            onset++;
        assert_near((double)onset, (double)bar, 1);
        double bar_s = (double)bar / RATE;
        struct samples before = samples_part(output, bar_s - 0.05, bar_s);
        struct samples after = samples_part(output, bar_s + 0.03, bar_s + 0.08);
        assert_near(samples_level(before, LEFT, EXPLORE_HZ), 0.5, 0.01);
        assert_near(samples_level(after, LEFT, COMBAT_HZ), 0.5, 0.01);
        assert_near(samples_level(after, LEFT, EXPLORE_HZ), 0, 0.001);
        assert_int_equal(end_of(game, explore), FOLEY_END_STOPPED);
        foley_stop(game, next, 0);
    }
}

RUN_TESTS(RIGGED(level_sounds_the_same_in_a_crowd_after_a_pause_and_after_a_crash),
          RIGGED(combat_and_its_stinger_begin_on_the_bar_in_a_crowd_whatever_happens_first))
