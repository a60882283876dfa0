/* Installs outside the checkout, builds an example with pkg-config alone, and hears it. */
#include "tests/support/on_demand.h"
#include "tests/support/soundfile.h"

#include <signal.h>

static void succeed(struct outcome outcome)
{
    /* cmocka would cut a long message before its end, where the cause is. */
    if (outcome.status) {
        fputs(outcome.text, stderr);
        fail_msg("the command ended with status %d", outcome.status);
    }
}

/* These tests build the whole tree afresh without sanitizers, so running them in another variant would add
 * nothing. */
static void skip_in_variants(void)
{
    if (strcmp(BUILD_DIR, "build") != 0)
        skip();
}

/* The installation is moved to a path with a space, and "run" must find everything there, the daemon too. */
static void hear_unmodified_programs(const char *prefix)
{
    const char *moved = sandbox_path("moved here");
    assert_int_equal(rename(prefix, moved), 0);
    assert_contains(process_run("'%s/bin/foleyctl' run ldd '%s/bin/foleyd'", moved, moved).text,
                    "moved here/lib64/foley/libopenal.so.1");
    succeed(process_run("'%s/bin/foleyctl' run aplay %s", moved, sandbox_path("shot.wav")));
    pid_t daemon = listening_daemon();
    assert_true(daemon > 0 && kill(daemon, SIGTERM) == 0);
    AWAIT(process_is_gone(daemon));
    assert_true(samples_peak(rig_output(0)) > 0.2);
    assert_int_equal(rename(moved, prefix), 0);
}

static void install_and_hear(const char *tree)
{
    const char *prefix = sandbox_path("prefix"), *game = sandbox_path("game");
    const char *places = formatted("PREFIX=%s LIBDIR=%s/lib64", prefix, prefix);
    succeed(process_run("make -s -j2 -C %s install CFLAGS=-O0 %s DESTDIR=%s && mv %s%s %s", tree, places,
                        sandbox_path("stage"), sandbox_path("stage"), prefix, prefix));
    soundfile_save(&(struct soundfile){.frames = 4800}, sandbox_path("shot.wav"));
    const char *builds[] = {"cc -std=c99 -pedantic $C $(pkg-config --cflags --libs foley)",
                            "c++ -x c++ -pedantic $C $(pkg-config --cflags --libs foley)",
                            "cc -static $C $(pkg-config --static --cflags --libs foley)"};
    for (int i = 0; i < 3; i++) {
        succeed(process_run("export PKG_CONFIG_PATH=%s/lib64/pkgconfig C=%s/client-lib/examples/smallest.c; "
                            "%s -Wall -Wextra -Werror -o %s",
                            prefix, tree, builds[i], game));
        pid_t daemon =
            process_start("%s/bin/foleyd --output file:%s 2>/dev/null", prefix, sandbox_path("mix.wav"));
        AWAIT(process_run("%s/bin/foleyctl status", prefix).status == 0);
        succeed(process_run("LD_LIBRARY_PATH=%s/lib64 %s %s", prefix, game, sandbox_path("shot.wav")));
        assert_int_equal(process_end(daemon, SIGTERM), 0);
        assert_true(samples_peak(rig_output(0)) > 0.2);
    }
    assert_contains(process_run("readelf -d %s/lib64/libfoley.so", prefix).text, "[libfoley.so.0]");
    assert_string_equal(process_run("find %s -name 'libopenal*' ! -path '*/lib64/foley/*'", prefix).text, "");
    hear_unmodified_programs(prefix);
    succeed(process_run("make -s -C %s uninstall %s", tree, places));
    assert_string_equal(process_run("find %s ! -type d", prefix).text, "");
}

TEST(tarball_installs_and_plays)
{
    skip_in_variants();
    succeed(
        process_run("make -s dist && tar -xzf build/foley-" FOLEY_RELEASE ".tar.gz -C %s", sandbox_path("")));
    install_and_hear(sandbox_path("foley-" FOLEY_RELEASE));
}

TEST(clone_installs_and_plays)
{
    skip_in_variants();
    if (process_run("test -e .git").status)
        skip();
    succeed(process_run("git config --global safe.directory '*' && git clone -q \"file://$PWD\" %s",
                        sandbox_path("clone")));
    install_and_hear(sandbox_path("clone"));
}

RUN_TESTS(ON_DEMAND(tarball_installs_and_plays), ON_DEMAND(clone_installs_and_plays))
