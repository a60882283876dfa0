/* The work that a client can cause in one block, whatever it sends and whatever it has sent before. */
#include "tests/support/bystander.h"
#include "tests/support/heavy_batches.h"
#include "tests/support/other_process.h"

/* One client may pass the budget only by its last step. */
#define ONE_STEP_OVER 1.25

static void start_offender(void)
{
    start_bystander("");
    send_steady_clip(&offender, 1, 1e-6f, 1);
}

static double offender_voices(const char *kind)
{
    return rig_status(formatted("clients.2.voices.%s", kind));
}

/* The lower bound shows that the case was heavy enough to need the budget. */
static void check_budget_was_met(void)
{
    for (int i = 0; i < 5; i++)
        check_bystander();
    assert_true(rig_status("mixer.work_high_water") >= rig_status("mixer.work_budget"));
    check_work(ONE_STEP_OVER);
}

TEST(reparentings_among_nested_channels_keep_to_the_budget)
{
    start_offender();
    send_batch(&offender, nested_channels(NULL, 0));
    send_batch(&offender, reparentings());
    check_budget_was_met();
    close_offender();
}

TEST(plays_under_nested_limits_keep_to_the_budget)
{
    start_offender();
    const char *const policies[] = {"oldest", "quietest", "none"};
    for (int i = 0; i < 3; i++) {
        send_batch(&offender, nested_channels(policies[i], 1000));
        send_batch(&offender, starts("loop", 1 + i * LIMIT_VOICES, LIMIT_VOICES, "{'channel': 63}"));
        check_budget_was_met();
        assert_int_equal(offender_voices("real") + offender_voices("virtual"), 1000);
        send_request(&offender, "stop", "{'all': true}");
        check_bystander();
    }
    close_offender();
}

TEST(starts_and_ends_that_fall_due_together_keep_to_the_budget)
{
    start_offender();
    send_batch(&offender, nested_channels("oldest", 1000));
    for (int i = 0; i < LIMIT_VOICES; i += 128) {
        send_batch(&offender, starts("play", 1 + i, 128, "{'channel': 63, 'at': 1}"));
        rig_render(BLOCK_S);
    }
    check_work(0.5);
    rig_render(1.5);
    check_budget_was_met();
    assert_int_equal(offender_voices("finished"), 1000);
    close_offender();
}

TEST(one_command_that_touches_every_voice_keeps_to_the_budget)
{
    start_offender();
    send_batch(&offender, starts("loop", 1, LIMIT_VOICES, "{}"));
    const char *const commands[][2] = {{"state", "{'paused': true}"},
                                       {"state", "{'paused': false}"},
                                       {"channel", "{'channel': 0, 'pitch': 2, 'fade': 0.05}"},
                                       {"stop", "{'all': true, 'fade': 0.02}"}};
    for (int i = 0; i < 4; i++) {
        send_request(&offender, commands[i][0], commands[i][1]);
        check_budget_was_met();
    }
    close_offender();
}

TEST(voice_that_thousands_wait_for_keeps_to_the_budget)
{
    start_offender();
    send_request(&offender, "loop", "{'voice': 1, 'clip': 1, 'paused': true}");
    send_batch(&offender, starts("loop", 2, LIMIT_VOICES - 1, "{}"));
    send_request(&offender, "stop", "{'all': true, 'with': 1, 'fade': 0.01}");
    send_batch(&offender, starts("loop", 1 + LIMIT_VOICES, LIMIT_VOICES - 1, "{'after': 1}"));
    check_bystander();
    send_request(&offender, "stop", "{'voice': 1}");
    check_budget_was_met();
    assert_int_equal(offender_voices("stopped"), LIMIT_VOICES);
    assert_int_equal(offender_voices("audible"), LIMIT_VOICES - 1);
    close_offender();
}

TEST(longest_move_keeps_to_the_budget_and_reaches_its_last_record)
{
    start_offender();
    send_steady_clip(&offender, 2, 0.1f, 1);
    send_request(&offender, "loop", "{'voice': 1, 'clip': 2, 'gain': 0}");
    enum { RECORDS = 87000 };
    struct __attribute__((packed)) {
        uint64_t voice;
        float gain;
    } *records = keep(calloc(RECORDS, sizeof *records));
    for (int i = 0; i < RECORDS; i++)
        records[i].voice = 1;
    records[RECORDS - 1].gain = 1;
    json_t *args = rig_args("{'fields': ['gain']}");
    json_object_set_new(args, "data", json_stringn_nocheck((const char *)records, RECORDS * sizeof *records));
    json_decref(session_call(&offender, "move", args));
    check_budget_was_met();
    assert_near(samples_peak(rig_render(0.02)), 0.4 * CENTRED, 0.003);
    close_offender();
}

TEST(many_processes_together_keep_to_twice_the_budget)
{
    start_bystander("");
    struct session others[12];
    for (int i = 0; i < 12; i++) {
        assert_true(session_open_from_another_process(&others[i], "other"));
        send_steady_clip(&others[i], 1, 1e-6f, 1);
        send_batch(&others[i], starts("loop", 1, 6000, "{'gain': 0}"));
    }
    check_bystander();
    check_work(2);
    close_offender();
    for (int i = 0; i < 12; i++)
        session_close(&others[i]);
}

TEST(process_gets_one_share_of_the_sources_however_many_connections_it_has)
{
    rig_start_daemon("--voices 64");
    struct session sessions[5];
    for (int i = 0; i < 5; i++) {
        assert_true(i < 4 ? session_open(&sessions[i], NULL, "many")
                          : session_open_from_another_process(&sessions[i], "one"));
        send_steady_clip(&sessions[i], 1, 0.001f, 0.1);
        send_batch(&sessions[i], starts("loop", 1, 64, i < 4 ? "{'pan': -1}" : "{'pan': 1}"));
    }
    struct samples output = rig_render(0.1);
    assert_near(samples_at(output, 4000, LEFT), 0.032, 1e-4);
    assert_near(samples_at(output, 4000, RIGHT), 0.032, 1e-4);
    for (int i = 0; i < 5; i++)
        session_close(&sessions[i]);
}

TEST(every_connection_that_one_process_may_have_is_heard)
{
    static struct session sessions[LIMIT_CLIENTS - 1];
    rig_start_daemon("--voices 256");
    for (int i = 0; i < LIMIT_CLIENTS - 1; i++) {
        assert_true(session_open(&sessions[i], NULL, "many"));
        send_steady_clip(&sessions[i], 1, 0.001f, 0.01);
        send_request(&sessions[i], "loop", "{'voice': 1, 'clip': 1}");
    }
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.255 * CENTRED, 1e-4);
    check_work(ONE_STEP_OVER);
    for (int i = 0; i < LIMIT_CLIENTS - 1; i++)
        session_close(&sessions[i]);
}

RUN_TESTS(RIGGED(every_connection_that_one_process_may_have_is_heard),
          RIGGED(reparentings_among_nested_channels_keep_to_the_budget),
          RIGGED(plays_under_nested_limits_keep_to_the_budget),
          RIGGED(starts_and_ends_that_fall_due_together_keep_to_the_budget),
          RIGGED(one_command_that_touches_every_voice_keeps_to_the_budget),
          RIGGED(voice_that_thousands_wait_for_keeps_to_the_budget),
          RIGGED(longest_move_keeps_to_the_budget_and_reaches_its_last_record),
          RIGGED(many_processes_together_keep_to_twice_the_budget),
          RIGGED(process_gets_one_share_of_the_sources_however_many_connections_it_has))
