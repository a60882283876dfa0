/* Quotas that hold for a process or a user, however many connections it opens. */
#include "daemon/session/account.h"
#include "tests/support/bystander.h"
#include "tests/support/other_process.h"

TEST(each_process_of_the_operator_has_an_account_and_any_other_user_has_one_in_all)
{
    struct accounts accounts = {0};
    list_init(&accounts.all);
    const struct credentials peers[] = {{1, 1000, true},  {1, 1000, true},  {2, 1000, true},
                                        {3, 1001, false}, {4, 1001, false}, {5, 1002, false}};
    const int holders[] = {0, 0, 1, 2, 2, 3};
    struct account *found[6];
    for (int i = 0; i < 6; i++) {
        found[i] = account_acquire(&accounts, &peers[i]);
        for (int other = 0; other < i; other++)
            assert_int_equal(found[i] == found[other], holders[i] == holders[other]);
    }
    for (int i = 0; i < 6; i++)
        account_release(found[i]);
    assert_true(list_is_empty(&accounts.all));
}

static bool load_silence(struct session *session, int clip, size_t bytes)
{
    json_t *args = rig_args(formatted("{'clip': %d, 'format': 'f32', 'rate': 48000, 'channels': 1}", clip));
    json_object_set_new(args, "data", json_stringn_nocheck(keep(calloc(1, bytes)), bytes));
    json_t *reply = session_call(session, "clip", args);
    json_decref(reply);
    return reply != NULL;
}

TEST(second_connection_of_a_process_shares_its_memory_limit)
{
    start_bystander("--client-memory 4MiB");
    int clips = 0;
    while (load_silence(&rig.wire, clips + 1, 500000))
        clips++;
    assert_between(clips, 5, 8);
    assert_false(load_silence(&offender, 1, 500000));
    assert_contains(offender.fault.message, "limit of 4 MiB for one client");
    struct session other;
    assert_true(session_open_from_another_process(&other, "other"));
    assert_true(load_silence(&other, 1, 500000));
    session_close(&other);
    close_offender();
}

TEST(voices_count_toward_the_memory_limit_but_a_few_always_play)
{
    foley *game = start_bystander("--client-memory 4MiB");
    foley_clip clip = tone(game, 500, 1, 0.2);
    check_bystander();
    assert_true(load_silence(&offender, 1, 4800));
    double before = rig_status("memory_bytes");
    json_t *messages = json_array();
    for (int i = 1; i <= 5000; i++)
        json_array_append_new(messages,
                              json_pack("[s {si si si}]", "loop", "voice", i, "clip", 1, "gain", 0));
    json_t *reply = session_call(&offender, "batch", json_pack("{so}", "messages", messages));
    assert_contains(text_at(reply, "errors.0.message"), "voice: it passes the memory limit of 4 MiB");
    json_decref(reply);
    assert_between(rig_status("memory_bytes"), 3 << 20, 4 << 20);
    for (int i = 0; i < 200; i++)
        foley_loop(game, WITH(sound_of(clip), s.gain = 0));
    foley_loop(game, PLAIN(clip));
    assert_near(settled_level(500), 0.2, 0.003);
    foley_stop_all(game, 0);
    session_close(&offender);
    AWAIT(rig_render(0.01).frames && rig_status("memory_bytes") < before);
}

TEST(process_that_holds_every_connection_gives_its_newest_to_another_process)
{
    static struct session held[LIMIT_CLIENTS];
    start_bystander("");
    int count = 0;
    while (session_open(&held[count], NULL, "greedy"))
        count++;
    session_close(&held[count]);
    struct session others[2 * RESERVED_CONNECTIONS];
    for (int i = 0; i < 2 * RESERVED_CONNECTIONS; i++) {
        assert_true(session_open_from_another_process(&others[i], "other"));
        struct session *newest = &held[--count];
        assert_null(session_result(newest));
        assert_contains(newest->fault.message, "another program needs one");
        session_close(newest);
        assert_false(session_open(newest, NULL, "greedy"));
        session_close(newest);
    }
    assert_int_equal(json_array_size(json_at(rig_call("status", "{}"), "clients")), LIMIT_CLIENTS);
    close_offender();
    for (int i = 0; i < 2 * RESERVED_CONNECTIONS; i++)
        session_close(&others[i]);
    while (count)
        session_close(&held[--count]);
}

RUN_TESTS(SANDBOXED(each_process_of_the_operator_has_an_account_and_any_other_user_has_one_in_all),
          RIGGED(second_connection_of_a_process_shares_its_memory_limit),
          RIGGED(voices_count_toward_the_memory_limit_but_a_few_always_play),
          RIGGED(process_that_holds_every_connection_gives_its_newest_to_another_process))
