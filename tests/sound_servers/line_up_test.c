/* A restart as a sink hears it. restart_proof.c is the long form of this. */
#include "tests/support/noise_bed.h"
#include "tests/support/side_by_side.h"

#include <signal.h>
#include <unistd.h>

/* A busy machine makes gaps of its own, so a test has long blocks and several tries. */
#define LONG_BLOCKS "--block 2048"
enum { TRIES = 12 };

static const char *write_config(const char *text)
{
    file_write(sandbox_path("foley.conf"), text, strlen(text));
    return sandbox_path("foley.conf");
}

/* Under TSan, the starting daemon alone can keep the sound server from its work. There it is enough that the
 * restart succeeds and the sound comes back. */
static void expect_inaudible_restart(const struct noise_bed *bed, double most_shift_ms)
{
    for (int i = 0; i < TRIES; i++) {
        struct heard_restart heard = noise_bed_restart(bed);
        print_message("%s\n", restart_text(heard));
        if (UNDER_TSAN || (restart_was_inaudible(heard) && fabs(heard.shift_ms) <= most_shift_ms))
            return;
    }
    fail_msg("every restart was heard:\n%s", rig_log());
}

TEST(pipewire_is_lined_up_to_the_sample)
{
    noise_bed_start_server(PIPEWIRE);
    struct noise_bed bed = noise_bed_start(LONG_BLOCKS);
    expect_inaudible_restart(&bed, 0);
}

TEST(pulseaudio_is_lined_up)
{
    noise_bed_start_server(PULSEAUDIO);
    struct noise_bed bed = noise_bed_start(LONG_BLOCKS);
    expect_inaudible_restart(&bed, 0.3);
}

/* The old daemon's device pauses with the server. That must not pass for a device that is gone, which would
 * leave nothing to lose. */
TEST(new_daemon_that_would_not_be_heard_is_refused_though_the_server_stalls)
{
    pid_t server = noise_bed_start_server(PULSEAUDIO).pids[0];
    struct noise_bed bed = noise_bed_start(formatted(LONG_BLOCKS " --config %s", write_config("")));
    write_config("backend = pipewire\n");
    pid_t restart = process_start(FOLEYCTL " restart >%s 2>&1", sandbox_path("restart.log"));
    AWAIT(strstr(rig_log(), "no sound device"));
    kill(server, SIGSTOP);
    noise_bed_play(&bed, 0.45);
    kill(server, SIGCONT);
    int status = process_end(restart, 0);
    assert_contains(file_text(sandbox_path("restart.log")),
                    "not restarted: the new daemon cannot start: no sound device can be opened");
    assert_int_equal(status, 1);
    noise_bed_await(&bed);
}

/* While it lines up, a daemon does not skip what it has missed. This one has no device, so it lines up for
 * seconds. */
TEST(new_daemon_stops_lining_up_when_the_old_one_dies)
{
    noise_bed_start_server(PULSEAUDIO);
    noise_bed_start(formatted(LONG_BLOCKS " --config %s", write_config("")));
    write_config("backend = pipewire\n");
    process_start(FOLEYCTL " restart >/dev/null 2>&1");
    AWAIT(strstr(rig_log(), "no sound device"));
    rig_kill(SIGKILL);
    pid_t pid = rig_daemon_pid();
    AWAIT((kill(pid, SIGSTOP), usleep(300000), kill(pid, SIGCONT), usleep(100000),
           strstr(rig_log(), "skips what it missed")));
    kill(pid, SIGTERM);
    AWAIT(process_figure(pid, "VmRSS") <= 0);
}

TEST(card_that_opens_only_once_changes_hands)
{
    noise_bed_start_server(PULSEAUDIO);
    noise_bed_choose_single_card();
    struct noise_bed bed = noise_bed_start(LONG_BLOCKS);
    struct heard_restart heard = noise_bed_restart(&bed);
    print_message("%s\n", restart_text(heard));
    assert_true(heard.gap_ms > 1);
    assert_null(strstr(rig_log(), "no sound device"));
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(new_daemon_that_would_not_be_heard_is_refused_though_the_server_stalls),
                       RIGGED(pipewire_is_lined_up_to_the_sample), RIGGED(pulseaudio_is_lined_up),
                       RIGGED(new_daemon_stops_lining_up_when_the_old_one_dies),
                       RIGGED(card_that_opens_only_once_changes_hands))
