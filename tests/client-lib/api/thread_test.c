/* The library with threads: a game's own, the library's, and runtimes that stop threads by sending them a
 * signal (Boehm's garbage collector, and Mono). */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include "tests/support/rig.h"

#include <gc/gc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static _Atomic bool has_run;

static size_t generate_as_a_runtime_would(void *user, float *samples, size_t frames)
{
    (void)user, (void)samples;
    struct GC_stack_base stack;
    if (!has_run && GC_get_stack_base(&stack) == GC_SUCCESS)
        GC_register_my_thread(&stack);
    has_run = true;
    return frames;
}

static foley *open_threaded(void)
{
    return foley_open("threaded", &(foley_options){sizeof(foley_options), true, NULL});
}

TEST(boehms_collector_can_stop_the_librarys_thread)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(TIMEOUT_S);
        GC_INIT();
        GC_allow_register_threads();
        foley_generator generator = FOLEY_GENERATOR_INIT;
        generator.generate = generate_as_a_runtime_would;
        foley_stream_generator(open_threaded(), NULL, &generator);
        while (!has_run)
            await_pause();
        GC_gcollect();
        _exit(0);
    }
    assert_int_equal(process_end(child, 0), 0);
}

TEST(mono_collects_and_exits_without_closing)
{
    /* A library that was built with a sanitizer cannot be loaded by a program that was not. */
    if (strcmp(BUILD_DIR, "build") != 0 || process_run("command -v mcs mono").status)
        skip();
    rig_start_daemon("--clock real");
    struct outcome built =
        process_run("mcs -warnaserror -out:%s tests/client-lib/api/mono_game.cs", sandbox_path("game.exe"));
    assert_string_equal(built.text, "");
    const char *modes[] = {"preemptive", "hybrid", "coop"};
    for (int i = 0; i < 6; i++) {
        struct outcome ran =
            process_run("env LD_LIBRARY_PATH=build MONO_THREADS_SUSPEND=%s timeout -s KILL %d mono %s %s",
                        modes[i / 2], TIMEOUT_S, sandbox_path("game.exe"), i % 2 ? "idle" : "busy");
        assert_string_equal(ran.text, "collected\n");
        assert_int_equal(ran.status, 0);
        /* The next game's sound must not overlap this one's fade-out. */
        AWAIT(rig_status("pool.in_use") == 0);
    }
    assert_near(samples_peak(rig_output(0)), 0.25, 0.01);
}

TEST(signals_for_the_process_never_go_to_the_librarys_thread)
{
    rig.games[rig.game_count++] = open_threaded();
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, numbers[i]);
        pthread_sigmask(SIG_BLOCK, &one, NULL);
        kill(getpid(), numbers[i]);
        assert_int_equal(sigtimedwait(&one, NULL, &(struct timespec){TIMEOUT_S, 0}), numbers[i]);
        pthread_sigmask(SIG_UNBLOCK, &one, NULL);
    }
}

struct shared_game {
    foley *game;
    atomic_int started, ended;
    atomic_bool should_stop;
};

static size_t generate(void *user, float *samples, size_t frames)
{
    samples[0] = (float)fmod(foley_clock(user), 1);
    return frames;
}

static void count_ends(struct shared_game *shared_game)
{
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(shared_game->game, &event);)
        shared_game->ended += event.type == FOLEY_EVENT_ENDED;
}

static void *play_busily(void *argument)
{
    static const float samples[480] = {0.1f};
    struct shared_game *shared_game = argument;
    foley *game = shared_game->game;
    for (int i = 0; !shared_game->should_stop; i++) {
        foley_clip clip = foley_load_pcm(game, samples, 480, FOLEY_F32, RATE, 1);
        foley_voice voice = foley_play(game, AT(clip, 1, 0, 0));
        foley_voice stream = foley_stream_generator(
            game, NULL, &(foley_generator){sizeof(foley_generator), 8000, 1, 0.05f, generate, NULL, game});
        shared_game->started += (voice.id != 0) + (stream.id != 0);
        foley_set_gain(game, voice, 0.5f, 0.1);
        i % 4 ? foley_update(game) : (void)foley_wait_loaded(game, 0.01);
        foley_get_voice(game, voice, NULL);
        foley_stop(game, stream, 0);
        foley_unload(game, clip);
        count_ends(shared_game);
    }
    return NULL;
}

TEST(many_threads_share_a_connection_through_a_restart)
{
    rig_start_daemon("--clock real --output null");
    static struct shared_game shared_game;
    shared_game.game = rig.games[rig.game_count++] =
        foley_open("shared_game", &(foley_options){sizeof(foley_options), true, NULL});
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, play_busily, &shared_game);
    AWAIT(rig_status("voices.started") > 300);
    assert_int_equal(rig_kill(SIGTERM), 0);
    rig_start_daemon("--clock real --output null");
    AWAIT(rig_status("voices.started") > 300);
    shared_game.should_stop = true;
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    AWAIT((count_ends(&shared_game), shared_game.ended == shared_game.started));
}

RUN_TESTS(RIGGED(boehms_collector_can_stop_the_librarys_thread),
          RIGGED(mono_collects_and_exits_without_closing),
          RIGGED(signals_for_the_process_never_go_to_the_librarys_thread),
          RIGGED(many_threads_share_a_connection_through_a_restart))
