/* The operator's trims, mutes and solos of channels, and stopping a voice or a client, through foleyctl. */
#include "tests/support/rig.h"

#include <signal.h>
#include <unistd.h>

enum { MUSIC = 1, EFFECTS, STEPS, CHANNELS };

static double hz_of(int channel)
{
    return 500 * channel;
}

/* Each channel has a tone of its own, and the steps lie within the effects. */
static foley *start_mix(void)
{
    static const char *const names[] = {[MUSIC] = "music", "effects", "foot steps"};
    foley *game = rig_start("");
    foley_set_channel_parent(game, STEPS, EFFECTS);
    for (int channel = MUSIC; channel < CHANNELS; channel++) {
        foley_set_channel_name(game, channel, names[channel]);
        foley_loop(game, WITH(sound_of(tone(game, hz_of(channel), 0.1, 0.2)), s.channel = channel));
    }
    rig_render(0.01);
    return game;
}

static const char *run(const char *command)
{
    struct outcome outcome = process_run(FOLEYCTL " %s", command);
    if (outcome.status)
        fail_msg("%s: %s", command, outcome.text);
    return outcome.text;
}

static void assert_refused(const char *command, int status, const char *cause)
{
    struct outcome outcome = process_run(FOLEYCTL " %s", command);
    assert_contains(outcome.text, cause);
    assert_int_equal(outcome.status, status);
}

static void assert_gains(double music, double effects, double steps)
{
    struct samples output = samples_part(rig_render(0.15), 0.05, 0.15);
    assert_near(samples_level(output, LEFT, hz_of(MUSIC)) / CENTRED / 0.2, music, 0.002);
    assert_near(samples_level(output, LEFT, hz_of(EFFECTS)) / CENTRED / 0.2, effects, 0.002);
    assert_near(samples_level(output, LEFT, hz_of(STEPS)) / CENTRED / 0.2, steps, 0.002);
}

TEST(trim_multiplies_the_games_gain_and_covers_the_channels_within)
{
    foley *game = start_mix();
    assert_string_equal(run("trim game music 50%"), "game, channel 1 music: 50% (-6.0 dB)\n");
    run("trim game 2 +6.0206dB");
    assert_gains(0.5, 2, 2);
    foley_set_channel_gain(game, MUSIC, 0.8f, 0);
    run("trim game 'foot steps' 25%");
    run("trim game 'foot steps' 6.0206dB-");
    assert_gains(0.4, 2, 0.25);
    assert_contains(run("voices"), "channel 0.8 x trim 0.5");
    assert_contains(run("status"), "trim     game, channel 2 effects: +6.0 dB\n");
    run("untrim game effects");
    assert_gains(0.4, 1, 0.125);
    run("untrim game");
    assert_gains(0.8, 1, 1);
    assert_string_equal(run("trims"), "No trims are saved.\n");
}

TEST(mute_and_solo_follow_the_nesting_and_leave_other_clients_alone)
{
    start_mix();
    foley *other = rig_game("other");
    foley_loop(other, WITH(sound_of(tone(other, 3000, 0.1, 0.2)), s.channel = MUSIC));
    run("solo game effects");
    assert_gains(0, 1, 1);
    assert_near(settled_level(3000), 0.2, 0.001);
    assert_contains(run("voices game"), "not heard: the operator has soloed another channel");
    run("mute game 3");
    run("solo game music toggle");
    assert_gains(1, 1, 0);
    assert_contains(run("voices game"), "not heard: the operator has muted its channel");
    run("unsolo game");
    run("mute game 3 off");
    run("solo game 3");
    assert_gains(0, 0, 1);
    run("mute game effects");
    assert_gains(0, 0, 0);
    run("unmute game effects");
    run("solo game 3 off");
    assert_gains(1, 1, 1);
}

TEST(game_does_not_notice_a_mute)
{
    foley *game = rig_start("");
    foley_duck(game, MUSIC, EFFECTS, 0.5f, 0, 0);
    foley_loop(game, WITH(sound_of(tone(game, hz_of(MUSIC), 0.1, 0.2)), s.channel = MUSIC));
    foley_voice shy = foley_loop(game, WITH(sound_of(tone(game, hz_of(EFFECTS), 0.1, 0.2)),
                                            s.channel = EFFECTS, s.when_virtual = FOLEY_VIRTUAL_END));
    assert_gains(0.5, 1, 0);
    run("solo game 1");
    assert_gains(0.5, 0, 0);
    assert_int_equal(foley_get_voice(game, shy, NULL), FOLEY_VOICE_REAL);
}

TEST(trimmed_channel_is_ranked_as_it_is_heard)
{
    foley *game = rig_start("--voices 1");
    foley_loop(game, WITH(sound_of(tone(game, hz_of(MUSIC), 0.1, 0.2)), s.channel = MUSIC));
    foley_loop(game,
               WITH(sound_of(tone(game, hz_of(EFFECTS), 0.1, 0.2)), s.channel = EFFECTS, s.gain = 0.5f));
    assert_gains(1, 0, 0);
    run("trim game 1 10%");
    assert_gains(0, 0.5, 0);
}

TEST(no_change_clicks)
{
    foley *game = rig_start("--hrtf on");
    foley_clip clip = tone(game, 110, 1, 0.3);
    foley_loop(game, PLAIN(clip));
    foley_loop(game, AT(clip, 1, 0, 0));
    rig_render(0.1);
    double own_step = samples_largest_step(rig_render(0.05));
    const char *changes[] = {"mute game 0",   "unmute game 0", "solo game 1",    "unsolo game",
                             "trim game 0 0", "untrim game",   "disconnect game"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        run(changes[i]);
        rig_call("advance", "{'frames': %d}", RATE / 20);
        assert_near(samples_peak(
                        samples_part(rig_output(rig.frames_read + (int64_t)i * RATE / 20), 0.04, 0.05)) > 0.1,
                    i % 2, 0);
    }
    assert_between(samples_largest_step(rig_output(RATE / 10)), 0, 1.5 * own_step);
}

TEST(trims_are_added_to_a_released_state_file_and_outlive_a_restart)
{
    const char *path = sandbox_path("state"), *released =
                                                  "version = 1\nvolume = 0.5\nhrtf = off\n\n[client]\n"
                                                  "name = \"game\"\nvolume = 4\n";
    file_write(path, released, strlen(released));
    const char *flags = formatted("--state %s", path);
    foley *game = rig_start(flags);
    foley_set_channel_name(game, MUSIC, "*/ \"mu%sic\"");
    foley_set_channel_gain(game, MUSIC, 0.5f, 0);
    for (int channel = MUSIC; channel < CHANNELS; channel++)
        foley_loop(game, WITH(sound_of(tone(game, hz_of(channel), 0.1, 0.2)), s.channel = channel));
    assert_gains(1, 2, 2);
    run("trim game '*/ \"mu%sic\"' 50%");
    run("solo game 1");
    run("solo game 2");
    run("mute game 2");
    run("trim absent 7 -20dB");
    rig_kill(SIGKILL);
    rig_start(flags);
    struct samples first = rig_render(0.1);
    assert_near(samples_level(first, LEFT, hz_of(EFFECTS)) + samples_level(first, LEFT, hz_of(STEPS)), 0,
                0.002);
    assert_gains(0.5, 0, 0);
    assert_null(strstr(rig_log(), "warning"));
    assert_string_equal(run("trims"),
                        "absent, channel 7: 10% (-20.0 dB); no client of that name is connected now\n"
                        "game, channel 1 */ \"mu%sic\": 50% (-6.0 dB), solo\n"
                        "game, channel 2: 100% (0.0 dB), muted, solo\n");
    const char *code = run("trims --code");
    assert_contains(code, "foley_set_channel_gain(audio, 7, 0.1f, 0);");
    assert_contains(code, "foley_set_channel_gain(audio, 1, 0.25f, 0);");
    const char *program = formatted("void mix(foley *audio)\n{\n%s}\n", code);
    file_write(sandbox_path("mix.c"), program, strlen(program));
    assert_string_equal(process_run("cc -Wall -Werror -fsyntax-only -include client-lib/include/foley.h %s",
                                    sandbox_path("mix.c"))
                            .text,
                        "");
}

TEST(bad_trims_in_the_state_file_are_named_and_the_good_ones_apply)
{
    const char *text = "version = 1\n[trim]\nclient = game\nchannel = 64\nvolume = 0\n[trim]\nclient = game\n"
                       "channel = 1\nvolume = 0.5\n[trim]\nclient = game\nchannel = 1\nvolume = 0\n"
                       "[disconnected]\nclient = game\n";
    process_run("mkdir -p %s", sandbox_path("foley"));
    file_write(sandbox_path("foley/state"), text, strlen(text));
    start_mix();
    assert_gains(0.5, 1, 1);
    assert_contains(rig_log(), "state:2: a trim needs a client and a channel");
    assert_contains(rig_log(), "state:10: this channel is listed twice");
    assert_contains(rig_log(), "state:14: this section needs client, pid and started");
}

TEST(mistakes_and_limits_are_named)
{
    foley *game = rig_start("--state none");
    foley_set_channel_name(game, 1, "music");
    foley_set_channel_name(game, 2, "twin");
    foley_set_channel_name(game, 3, "twin");
    rig_render(0.01);
    assert_refused("trim game musik 1", 1,
                   "no channel \"musik\"; give a number from 0 to 63 or one of: music");
    assert_refused("trim game 64 1", 1, "from 0 to 63");
    assert_refused("trim game twin 1", 1, "channels 2 and 3");
    assert_refused("trim gmae music 1", 1, "no client called \"gmae\"");
    assert_refused("trim game music loud", 2, "loud");
    assert_refused("solo game music maybe", 2, "on, off or toggle");
    assert_refused("untrim gmae", 1, "no trim is saved");
    assert_refused("stop game 5", 1, "no voice \"5\"");
    assert_refused("disconnect gmae", 1, "no client \"gmae\"");
    assert_refused("readmit game", 1, "has been disconnected");
    assert_contains(rig_refusal("trim", "{'client': 'game', 'channel': 1, 'gain': 11}"), "invalid: gain");
    assert_contains(rig_refusal("stop_voice", "{'client': 'game', 'voice': 5}"), "not_found");
    assert_contains(rig_refusal("disconnect", "{'client': 'game', 'pid': 1}"), "not_found");
    for (int i = 0; i < 1024; i++)
        session_send(&rig.wire, false, "trim",
                     rig_args(formatted("{'client': 'c%d', 'channel': %d, 'muted': true}", i / 64, i % 64)),
                     -1);
    assert_contains(rig_refusal("trim", "{'client': 'game', 'channel': 1, 'solo': true}"),
                    "at most 1024 channels");
    rig_call("trim", "{'client': 'c0', 'channel': 1, 'gain': 0.5}");
    assert_string_equal(
        process_run("bash -c '. client-lib/foleyctl/completion.bash; COMP_WORDS=(foleyctl solo game m)"
                    " COMP_CWORD=3; _foleyctl " FOLEYCTL "; echo ${COMPREPLY[@]}'")
            .text,
        "music\n");
}

TEST(stopped_loop_stays_stopped_until_the_game_drops_its_key)
{
    foley *game = rig_start("");
    foley_emitter engine = FOLEY_EMITTER_INIT;
    engine.clip = tone(game, hz_of(MUSIC), 0.1, 0.2);
    engine.flat = true;
    foley_set_loops(game, &engine, 1);
    foley_loop(game, PLAIN(tone(game, hz_of(EFFECTS), 0.1, 0.2)));
    assert_gains(1, 1, 0);
    double own_step = samples_largest_step(rig_output(RATE / 20));
    foley_voice voice = foley_loop_voice(game, 0);
    run(formatted("stop %d %llu", getpid(), (unsigned long long)voice.id));
    assert_gains(0, 1, 0);
    assert_between(samples_largest_step(rig_output(RATE / 20)), 0, 1.1 * own_step);
    foley_event event = next_event(game, FOLEY_EVENT_ENDED);
    assert_int_equal(event.reason, FOLEY_END_OPERATOR);
    assert_string_equal(event.message, "the operator stopped it");
    foley_set_loops(game, &engine, 1);
    assert_gains(0, 1, 0);
    rig_kill(SIGKILL);
    rig_start("");
    foley_set_loops(game, &engine, 1);
    assert_gains(0, 1, 0);
    foley_set_loops(game, NULL, 0);
    foley_set_loops(game, &engine, 1);
    assert_gains(1, 1, 0);
}

TEST(client_of_level_1_is_given_reasons_that_it_knows)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 1, 0.2);
    rig_call("loop", "{'voice': 1, 'clip': 1}");
    rig_call("play", "{'voice': 2, 'clip': 1}");
    const char *name = text_at(rig_call("voices", "{}"), "0.name");
    assert_contains(run(formatted("stop wire '%s'", name)), "(voice 2)");
    assert_near(samples_peak(rig_render(0.01)), 0, 0);
    for (int i = 0; i < 2; i++) {
        const json_t *ended = rig_event("ended");
        assert_string_equal(text_at(ended, "reason"), number_at(ended, "voice") == 1 ? "failed" : "stopped");
    }
}

static void await_refusal(foley *game)
{
    foley_status status = FOLEY_STATUS_INIT;
    AWAIT((foley_update(game), foley_get_status(game, &status),
           rig_status("refused_messages") > 0 && strstr(status.problem, "the operator has disconnected")));
    assert_false(status.connected);
}

static double level_without_waiting_for_games(double hz)
{
    int games = rig.game_count;
    rig.game_count = 0;
    double level = settled_level(hz);
    rig.game_count = games;
    return level;
}

TEST(disconnected_game_stays_out_through_a_restart_until_it_is_readmitted)
{
    foley *game = start_mix(), *other = rig_game("other");
    foley_loop(other, PLAIN(tone(other, 3000, 0.1, 0.2)));
    rig_render(0.01);
    run("disconnect game");
    await_refusal(game);
    assert_near(level_without_waiting_for_games(hz_of(MUSIC)), 0, 1e-4);
    assert_near(level_without_waiting_for_games(3000), 0.2, 0.001);
    rig_kill(SIGKILL);
    rig_start_daemon("");
    await_refusal(game);
    assert_contains(run("status"), formatted("game (pid %d) has been disconnected", getpid()));
    run("readmit game");
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    assert_gains(1, 1, 1);
}

TEST(only_so_many_programs_are_kept_disconnected)
{
    rig_start_daemon("--state none");
    for (int i = 0; i <= 256; i++) {
        struct session other;
        assert_true(session_open(&other, NULL, formatted("c%d", i)));
        if (i < 256)
            rig_call("disconnect", "{'client': 'c%d'}", i);
        else
            assert_contains(rig_refusal("disconnect", "{'client': 'c%d'}", i), "at most 256");
        session_close(&other);
    }
}

TEST(ban_does_not_catch_a_later_process_with_the_same_id)
{
    const char *text =
        formatted("version = 1\n[disconnected]\nclient = game\npid = %d\nstarted = 1\n", getpid());
    process_run("mkdir -p %s", sandbox_path("foley"));
    file_write(sandbox_path("foley/state"), text, strlen(text));
    start_mix();
    assert_gains(1, 1, 1);
    assert_int_equal(json_array_size(json_at(rig_call("status", "{}"), "disconnected")), 0);
}

RUN_TESTS(RIGGED(only_so_many_programs_are_kept_disconnected),
          RIGGED(trim_multiplies_the_games_gain_and_covers_the_channels_within),
          RIGGED(mute_and_solo_follow_the_nesting_and_leave_other_clients_alone),
          RIGGED(game_does_not_notice_a_mute), RIGGED(trimmed_channel_is_ranked_as_it_is_heard),
          RIGGED(no_change_clicks), RIGGED(trims_are_added_to_a_released_state_file_and_outlive_a_restart),
          RIGGED(bad_trims_in_the_state_file_are_named_and_the_good_ones_apply),
          RIGGED(mistakes_and_limits_are_named),
          RIGGED(stopped_loop_stays_stopped_until_the_game_drops_its_key),
          RIGGED(client_of_level_1_is_given_reasons_that_it_knows),
          RIGGED(disconnected_game_stays_out_through_a_restart_until_it_is_readmitted),
          RIGGED(ban_does_not_catch_a_later_process_with_the_same_id))
