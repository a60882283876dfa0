/* Bare ALSA, as on a kiosk: no sound server runs, and nothing tells foleyd or OpenAL which way to take.
 * ALSA's default device is its file plugin, which writes to a pipe. The test reads that at the pace of a
 * sound card. */
#include "protocol/base/clock.h"
#include "tests/support/side_by_side.h"
#include "tests/support/sound_server.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FRAME_BYTES = 2 * sizeof(float), PIPE_BYTES = 4096 };

/* The sandbox's PULSE_SERVER stays, so that nothing reaches a server of the system. */
static void configure_alsa(const char *device)
{
    const char *settings = formatted("pcm.default { %s }\n", device);
    file_write(sandbox_path("alsa.conf"), settings, strlen(settings));
    setenv("ALSA_CONFIG_PATH", sandbox_path("alsa.conf"), 1);
    unsetenv("ALSOFT_DRIVERS");
}

/* The pipe stays open between two uses of the device, because the card holds both its ends. */
static int plug_card(void)
{
    const char *path = sandbox_path("card");
    assert_int_equal(process_run("mkfifo %s", path).status, 0);
    int card = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    assert_true(fcntl(card, F_SETPIPE_SZ, PIPE_BYTES) > 0);
    configure_alsa(formatted("type file format raw file \"%s\" slave.pcm { type null }", path));
    return card;
}

/* Takes sound from the card for about this long. It is shorter if the daemon has the device closed. */
static struct samples play_card(int card, double seconds)
{
    int64_t most = llround(seconds * RATE), frames = 0;
    float *samples = keep(calloc((size_t)most + 1, FRAME_BYTES));
    double start_s = monotonic_s();
    for (int64_t due = 0, offered = 0; offered < most; offered = due, usleep(1000)) {
        due = (int64_t)fmin((monotonic_s() - start_s) * RATE, (double)most);
        ssize_t size = read(card, samples + 2 * frames, (size_t)(due - offered) * FRAME_BYTES);
        frames += size > 0 ? size / FRAME_BYTES : 0;
    }
    foley_update(rig.games[0]);
    return (struct samples){samples, frames, 2, RATE};
}

static bool plays_tone(int card)
{
    struct samples output = play_card(card, 0.1);
    return output.frames > RATE / 20 && fabs(samples_level(output, LEFT, 1000) - 0.5 * CENTRED) < 0.005;
}

static bool output_is(const char *state)
{
    return strcmp(text_at(rig_call("status", "{}"), "output.state"), state) == 0;
}

/* ALSA's file plugin can abort its process if the pipe closes first. */
static void unplug_card(int card)
{
    kill(rig.pid, SIGTERM);
    siginfo_t end = {0};
    AWAIT(
        (play_card(card, 0.05), waitid(P_PID, (id_t)rig.pid, &end, WEXITED | WNOHANG | WNOWAIT), end.si_pid));
    close(card);
}

TEST(sound_plays_and_rests_and_wakes)
{
    int card = plug_card();
    foley *game = rig_start(ON_DEVICE " --rest 0.1");
    foley_clip clip = tone(game, 1000, 1, 0.5);
    foley_voice voice = foley_loop(game, PLAIN(clip));
    AWAIT(plays_tone(card) && output_is("playing") &&
          strstr(text_at(rig_call("status", "{}"), "output.device"), "ALSA"));
    foley_stop(game, voice, 0);
    AWAIT((play_card(card, 0.05), output_is("resting")));
    foley_loop(game, PLAIN(clip));
    AWAIT(plays_tone(card));
    unplug_card(card);
}

TEST(card_that_stops_is_blamed_and_sound_returns_with_it)
{
    int card = plug_card();
    foley *game = rig_start(ON_DEVICE);
    foley_loop(game, PLAIN(tone(game, 1000, 1, 0.5)));
    AWAIT(plays_tone(card));
    AWAIT(strstr(text_at(rig_call("status", "{}"), "output.problem"), "does not answer"));
    foley_voice shot = foley_play(game, PLAIN(steady(game, 0.001, 0.05)));
    assert_int_equal(foley_wait_voice(game, shot, TIMEOUT_S), FOLEY_OK);
    AWAIT(plays_tone(card) && output_is("playing"));
    unplug_card(card);
}

/* OpenAL's mixer waits for the pipe with its lock held, so a call that needs the lock looks like a hang. */
TEST(card_that_keeps_playing_is_never_blamed)
{
    int card = plug_card();
    foley *game = rig_start(ON_DEVICE);
    foley_loop(game, PLAIN(tone(game, 1000, 1, 0.5)));
    AWAIT(plays_tone(card));
    size_t logged = strlen(rig_log());
    play_card(card, 3);
    assert_null(strstr(rig_log() + logged, "does not answer"));
    unplug_card(card);
}

/* The null device takes sound as fast as it comes. OpenAL Soft 1.19 spins on it, so the daemon is given no
 * real-time priority here. */
TEST(null_device_does_not_hurry_the_mix)
{
    configure_alsa("type null");
    refuse_priority_by_limits();
    double start_s = monotonic_s();
    foley *game = rig_start(ON_DEVICE);
    assert_int_equal(foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 1))), TIMEOUT_S),
                     FOLEY_OK);
    assert_between(monotonic_s() - start_s, 0.4, TIMEOUT_S);
    AWAIT(output_is("playing"));
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(card_that_keeps_playing_is_never_blamed),
                       RIGGED(sound_plays_and_rests_and_wakes),
                       RIGGED(card_that_stops_is_blamed_and_sound_returns_with_it),
                       RIGGED(null_device_does_not_hurry_the_mix))
