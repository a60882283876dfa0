/* A game's frames through the shared memory: what they cost, their order, and a game that goes wrong. */
static _Thread_local long allocations;

#include "protocol/base/clock.h"
#include "protocol/wire/shared_frames.h"
#include "tests/allocation/counted_malloc.h"
#include "tests/support/bystander.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ON_NULL "--clock real --output null --voices 8"

/* A steady run is longer than the time between two pings. */
enum { LOOPS = 256, SHOTS = 8, STEADY_FRAMES = 24, FRAME_US = 16000 };

/* Returns a shared memory of this process's games, other than `known`. */
static struct shared_frames *find_memory(const struct shared_frames *known)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    void *found = NULL, *start;
    for (char line[512]; !found && fgets(line, sizeof line, maps);)
        if (strstr(line, "foley-frames") && sscanf(line, "%p", &start) == 1 && start != known)
            found = start;
    fclose(maps);
    return found;
}

static struct {
    foley *game;
    foley_clip loop, shot;
    atomic_int listener; /* the descriptor on which the game thread's system calls arrive */
    atomic_long calls;
    long calls_of_probe;
    int frames, steady_frames, steady_ends;
} run;

/* Returns how many voices ended. */
static int play_frame(int number)
{
    static foley_emitter emitters[LOOPS];
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = (float)number / 100;
    for (int i = 0; i < LOOPS; i++)
        emitters[i] = (foley_emitter){
            (uint64_t)i, run.loop, {(float)i, 0, (float)number / 10}, {0, 0, 6}, 1, 1, 0, 0, NULL};
    foley_set_listener(run.game, &listener);
    foley_set_loops(run.game, emitters, LOOPS);
    for (int i = 0; i < SHOTS; i++)
        foley_play(run.game, AT(run.shot, (float)i, 0, 0));
    foley_update(run.game);
    int ends = 0;
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(run.game, &event);)
        ends += event.type == FOLEY_EVENT_ENDED && event.reason == FOLEY_END_FINISHED;
    return ends;
}

/* The first frames load and allocate, and on a busy machine a frame may come so late that the daemon has gone
 * to sleep. So this plays until enough frames in a row have been free of both. */
static void *play_frames(void *unused)
{
    struct sock_filter ask = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    run.listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                                &(struct sock_fprog){1, &ask});
    long before = run.calls;
    syscall(SYS_getppid);
    run.calls_of_probe = run.calls - before;
    for (double until_s = timeout_ends_s(); run.steady_frames < STEADY_FRAMES && await_in_time(until_s);) {
        before = run.calls + allocations;
        int ends = play_frame(run.frames++);
        bool is_steady = run.calls + allocations == before;
        run.steady_ends = is_steady ? run.steady_ends + ends : 0;
        run.steady_frames = is_steady && (run.steady_frames || ends) ? run.steady_frames + 1 : 0;
        usleep(FRAME_US);
    }
    return unused;
}

/* Lets one system call go ahead. Reading the clock is one only where the machine has no fast clock. */
static void count_call(void)
{
    struct seccomp_notif call = {0};
    if (poll(&(struct pollfd){run.listener, POLLIN, 0}, 1, 5) <= 0 ||
        ioctl(run.listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;
    run.calls += call.data.nr != SYS_clock_gettime;
    ioctl(run.listener, SECCOMP_IOCTL_NOTIF_SEND,
          &(struct seccomp_notif_resp){.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

TEST(steady_frame_makes_no_system_call_and_allocates_nothing)
{
    /* TSan makes system calls of its own, while it holds locks that the counting thread needs. */
    if (UNDER_TSAN)
        skip();
    /* Long blocks give the loop thread time for its looks, even under a sanitizer. */
    run.game = rig_start(ON_NULL " --block 1024");
    run.loop = tone(run.game, 220, 0.1, 0.01);
    run.shot = tone(run.game, 440, 0.02, 0.01);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, play_frames, NULL), 0);
    AWAIT(run.listener);
    while (pthread_tryjoin_np(thread, NULL) != 0)
        count_call();
    close(run.listener);
    assert_int_equal(run.calls_of_probe, 1);
    assert_int_equal(run.steady_frames, STEADY_FRAMES);
    assert_between(run.steady_ends, SHOTS * STEADY_FRAMES / 2.0, SHOTS * run.frames);
    assert_between(find_memory(NULL)->frame_read, STEADY_FRAMES / 2.0, run.frames);
    assert_int_equal(rig_status("refused_messages"), 0);
}

static bool is_connected(foley *game)
{
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(game, &status);
    return status.connected;
}

TEST(first_update_after_the_daemon_dies_notices_it)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(steady(game, 0.1, 0.01)));
    rig_render(0.01);
    assert_true(shared_frames_has_daemon(find_memory(NULL)));
    rig_kill(SIGKILL);
    foley_update(game);
    assert_false(is_connected(game));
}

static bool loop_thread_sleeps_a_while(void)
{
    long before = process_figure(rig.pid, "voluntary_ctxt_switches");
    usleep(150000);
    return process_figure(rig.pid, "voluntary_ctxt_switches") == before;
}

TEST(daemon_stops_looking_when_the_frames_stop_and_the_next_frame_wakes_it)
{
    foley *game = rig_start(ON_NULL " --rest never");
    foley_clip clip = steady(game, 0.1, 0.01);
    foley_voice voice = foley_loop(game, AT(clip, 1, 0, 0));
    const struct shared_frames *shared = find_memory(NULL);
    float x = 1;
    AWAIT((foley_set_position(game, voice, (foley_vec3){x += 0.001f, 0, 0}, (foley_vec3){0}),
           foley_update(game), shared->is_watching));
    AWAIT(loop_thread_sleeps_a_while());
    assert_false(shared->is_watching);
    foley_play(game, PLAIN(clip));
    foley_update(game);
    AWAIT(rig_status("voices.started") == 2);
}

TEST(event_in_the_shared_memory_wakes_a_poll_loop)
{
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, PLAIN(steady(game, 0.1, 0.02)));
    struct pollfd ready = {foley_fd(game), POLLIN, 0};
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    for (int round = 0; round < 2; round++) {
        rig_call("advance", "{'frames': %d}", 3 * BLOCK);
        assert_int_equal(poll(&ready, 1, 1000 * TIMEOUT_S), 1);
        rig_call("sync", "{}");
        foley_update(game);
        assert_int_equal(end_of(game, voice), round ? FOLEY_END_FINISHED : -1);
    }
}

TEST(frames_keep_their_order_while_the_daemon_falls_behind)
{
    foley *game = rig_start("");
    foley_sound sound = sound_at(tone(game, 200, 0.1, 0.2), 0, 0, -2);
    foley_voice voice = foley_loop(game, &sound);
    double full = settled_level(200);
    /* The frames take the three tables, then the ring, and the socket whenever they load a clip. */
    for (int last = 2; last < 9; last += 3) {
        kill(rig.pid, SIGSTOP);
        for (int frame = 0; frame <= last; frame++) {
            if (frame % 4 == 1) {
                steady(game, 0, 0.001);
                foley_set_sound(game, voice, &sound, 0);
            }
            if (frame != 1)
                foley_set_position(game, voice, (foley_vec3){0, 0, (float)(-2 * frame)}, (foley_vec3){0});
            foley_update(game);
        }
        kill(rig.pid, SIGCONT);
        assert_near(settled_level(200) / full, 1.0 / last, 0.005);
    }
    assert_int_equal(rig_status("refused_messages"), 0);
}

TEST(what_overflows_the_tables_and_the_rings_takes_the_socket)
{
    enum { VOICES = SHARED_TABLE_ROWS + 500 };
    static foley_motion motions[VOICES];
    foley *game = rig_start("--voices 4");
    foley_sound sound = *WITH(sound_at(steady(game, 0.001, 0.1), 0, 0, -2), s.cull = 50);
    for (int i = 0; i < VOICES; i++)
        motions[i] = (foley_motion){foley_play(game, &sound), {0, 0, -100}, {0, 0, 0}};
    assert_true(samples_peak(rig_render(0.02)) > 0.001);
    foley_move_voices(game, motions, VOICES);
    rig_render(0.04);
    assert_int_equal(rig_status("voices.audible"), 0);
    rig_render(0.1);
    for (int i = 0; i < VOICES; i++)
        assert_int_equal(next_event(game, FOLEY_EVENT_ENDED).type, FOLEY_EVENT_ENDED);
    assert_int_equal(next_event(game, FOLEY_EVENT_ENDED).type, FOLEY_EVENT_NONE);
}

TEST(game_that_scribbles_on_its_memory_loses_only_its_own_connection_and_recovers)
{
    start_bystander("");
    const struct shared_frames *bystanders = find_memory(NULL);
    foley *game = rig_game("scribbler");
    foley_loop(game, PLAIN(tone(game, 400, 0.1, 0.1)));
    for (unsigned seed = 1; seed <= 3; seed++) {
        rig_render(0.01);
        unsigned char *bytes = (unsigned char *)find_memory(bystanders);
        for (size_t i = 0; i < sizeof(struct shared_frames); i++)
            bytes[i] = (unsigned char)((seed * 7919 + i) * 2654435761U >> 13);
        foley_wait_loaded(game, TIMEOUT_S);
        assert_int_equal(next_event(game, FOLEY_EVENT_DISCONNECTED).type, FOLEY_EVENT_DISCONNECTED);
        assert_near(settled_level(400), 0.1, 0.002);
        check_bystander();
    }
    session_close(&offender);
}

static void kill_self(int number)
{
    (void)number;
    raise(SIGKILL);
}

/* The frame moves a faint loop near and plays it loudly. The game dies with the table written and the batch
 * half copied, because the ring's later pages are read-only. */
static void die_in_a_frame(void)
{
    foley *game = foley_open("doomed", NULL);
    foley_clip clip = tone(game, 400, 0.1, 0.5);
    foley_voice voice = foley_loop(game, WITH(sound_at(clip, 0, 0, -1000), s.max = 1000));
    foley_wait_loaded(game, TIMEOUT_S);
    foley_wait_advance(game, 4 * BLOCK, TIMEOUT_S);
    /* The daemon will find the `wake` of this silent frame only after the death, and so look at the ring. */
    kill(rig.pid, SIGSTOP);
    foley_play(game, WITH(sound_of(clip), s.gain = 0));
    foley_update(game);
    foley_set_position(game, voice, (foley_vec3){0, 0, -1}, (foley_vec3){0});
    for (int i = 0; i < 200; i++)
        foley_play(game, PLAIN(clip));
    size_t page = (size_t)sysconf(_SC_PAGESIZE), start = offsetof(struct shared_frames, batches);
    mprotect((char *)find_memory(NULL) + (start / page + 1) * page, page, PROT_READ);
    signal(SIGSEGV, kill_self);
    foley_update(game);
    _exit(0);
}

TEST(nothing_is_heard_of_a_frame_in_which_its_game_was_killed)
{
    start_bystander("");
    pid_t child = fork();
    if (child == 0)
        die_in_a_frame();
    assert_int_equal(process_end(child, 0), 128 + SIGKILL);
    kill(rig.pid, SIGCONT);
    AWAIT(rig_status("voices.started") >= 3);
    rig.frames_read += 4 * BLOCK;
    struct samples output = rig_render(0.05);
    assert_near(samples_level(output, LEFT, 400), 0, 0.002);
    assert_near(samples_level(output, LEFT, 1000), 0.3 * CENTRED, 0.003);
    assert_int_equal(rig_status("voices.started"), 3);
    assert_null(strstr(rig_log(), "closed the connection"));
    close_offender();
}

RUN_TESTS(RIGGED(steady_frame_makes_no_system_call_and_allocates_nothing),
          RIGGED(first_update_after_the_daemon_dies_notices_it),
          RIGGED(daemon_stops_looking_when_the_frames_stop_and_the_next_frame_wakes_it),
          RIGGED(event_in_the_shared_memory_wakes_a_poll_loop),
          RIGGED(frames_keep_their_order_while_the_daemon_falls_behind),
          RIGGED(what_overflows_the_tables_and_the_rings_takes_the_socket),
          RIGGED(game_that_scribbles_on_its_memory_loses_only_its_own_connection_and_recovers),
          RIGGED(nothing_is_heard_of_a_frame_in_which_its_game_was_killed))
