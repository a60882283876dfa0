/* A long run of eight busy games: ten million one-shots on the manual clock, then ten minutes in real time.
 * Every voice must end, and neither memory nor descriptors may grow. */
#include "protocol/base/clock.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <unistd.h>

enum {
    CLIENTS = 8,
    VEHICLES = 16,
    MANUAL_SHOTS = 10000000,
    REAL_S = 600,
    FRAME_RATE = 60,
    GROWTH_KIB = 2048
};

static struct soak {
    foley_clip shots[CLIENTS], engines[CLIENTS];
    foley_voice radios[CLIENTS];
    const char *file;
    long started, ended;
    uint32_t random;
    long daemon_kib, game_kib;
    int descriptors;
} soak;

static float random_below(float most)
{
    soak.random = soak.random * 1664525 + 1013904223;
    return most * (float)(soak.random >> 8) / (1 << 24);
}

static void take_events(foley *game)
{
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(game, &event);) {
        assert_true(event.type != FOLEY_EVENT_ERROR && event.type != FOLEY_EVENT_DISCONNECTED);
        for (int i = 0; i < CLIENTS && event.type == FOLEY_EVENT_ENDED; i++)
            soak.ended += rig.games[i] == game && event.clip.id == soak.shots[i].id;
    }
}

static void play_frame(int client, long frame, int shots)
{
    foley *game = rig.games[client];
    foley_emitter vehicles[VEHICLES];
    for (int i = 0; i < VEHICLES; i++)
        vehicles[i] = (foley_emitter){(uint64_t)(i + frame / 50),
                                      soak.engines[client],
                                      {random_below(80), 0, random_below(80)},
                                      {random_below(9), 0, 0},
                                      1,
                                      1,
                                      0,
                                      0,
                                      NULL};
    foley_set_loops(game, vehicles, VEHICLES);
    for (int i = 0; i < shots; i++, soak.started++)
        assert_true(
            foley_play(game, WITH(sound_at(soak.shots[client], random_below(90), 0, random_below(90)),
                                  s.pitch = 0.8f + random_below(1), s.priority = (int)random_below(3)))
                .id);
    if ((frame + 37L * client) % 300 == 0) {
        foley_stop(game, soak.radios[client], 0.1);
        soak.radios[client] = foley_stream_file(game, NULL, soak.file);
        foley_unload(game, soak.engines[client]);
        soak.engines[client] = foley_load_file(game, soak.file);
        foley_set_reverb_preset(game, frame % 600 < 300 ? "room" : "off", 0.5);
    }
    foley_update(game);
    take_events(game);
}

static void begin(const char *flags)
{
    soak = (struct soak){.file = sandbox_path("engine.wav")};
    soundfile_save(&(struct soundfile){.peak = 0.01}, soak.file);
    rig_start_daemon(flags);
    for (int i = 0; i < CLIENTS; i++) {
        soak.shots[i] = tone(rig_game("game"), 900, 0.05, 0.1);
        soak.engines[i] = foley_load_file(rig.games[i], soak.file);
    }
    soak.descriptors = process_descriptors(rig.pid);
}

static void note_memory(void)
{
    soak.daemon_kib = process_figure(rig.pid, "RssAnon");
    soak.game_kib = process_figure(getpid(), "RssAnon");
}

static bool is_over(bool manual)
{
    for (int i = 0; i < CLIENTS; i++) {
        foley_set_loops(rig.games[i], NULL, 0);
        foley_stop(rig.games[i], soak.radios[i], 0);
        manual ? foley_wait_advance(rig.games[i], BLOCK, TIMEOUT_S)
               : foley_wait_loaded(rig.games[i], TIMEOUT_S);
        take_events(rig.games[i]);
    }
    return soak.ended == soak.started &&
           rig_status("voices.real") + rig_status("voices.virtual") + rig_status("pool.in_use") == 0;
}

static void finish(bool manual)
{
    struct soak before = soak;
    note_memory();
    AWAIT(is_over(manual));
    AWAIT(process_descriptors(rig.pid) == soak.descriptors);
    print_message("%ld one-shots; daemon %ld to %ld KiB, games %ld to %ld KiB\n", soak.started,
                  before.daemon_kib, soak.daemon_kib, before.game_kib, soak.game_kib);
    assert_true(soak.daemon_kib < before.daemon_kib * 5 / 4 + GROWTH_KIB &&
                soak.game_kib < before.game_kib + GROWTH_KIB);
}

TEST(ten_million_one_shots_on_the_manual_clock)
{
    begin("--output null");
    for (long frame = 0; soak.started < MANUAL_SHOTS; frame++) {
        for (int i = 0; i < CLIENTS; i++)
            play_frame(i, frame, 100);
        assert_int_equal(foley_wait_advance(rig.games[0], RATE / FRAME_RATE, TIMEOUT_S), FOLEY_OK);
        if (frame == 2400)
            note_memory();
    }
    finish(true);
}

TEST(ten_minutes_in_real_time)
{
    begin("--clock real --output null");
    double start_s = monotonic_s();
    for (long frame = 0; frame < REAL_S * FRAME_RATE; frame++) {
        usleep((useconds_t)(fmax(start_s + (double)frame / FRAME_RATE - monotonic_s(), 0) * 1e6));
        for (int i = 0; i < CLIENTS; i++)
            play_frame(i, frame, 4);
        if (frame == 7200)
            note_memory();
    }
    finish(false);
}

RUN_TESTS(RIGGED(ten_million_one_shots_on_the_manual_clock), RIGGED(ten_minutes_in_real_time))
