/* The library's thread in a game whose runtime stops threads by signal: Boehm's collector, and Mono. */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include "tests/support/rig.h"

#include <gc/gc.h>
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

RUN_TESTS(RIGGED(boehms_collector_can_stop_the_librarys_thread),
          RIGGED(mono_collects_and_exits_without_closing),
          RIGGED(signals_for_the_process_never_go_to_the_librarys_thread))
