/* A game that ships the library needs nothing else but the C library, and the library's names do not clash
 * with the game's. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>

/* A library that is built with a sanitizer depends on the sanitizer's run-time library. */
static void skip_in_variants(void)
{
    if (strcmp(BUILD_DIR, "build") != 0)
        skip();
}

/* Builds the smallest example with more words on the compiler's command line. */
static void build_game(const char *words)
{
    struct outcome built = process_run("cc -Iclient-lib/include client-lib/examples/smallest.c %s -o %s",
                                       words, sandbox_path("game"));
    assert_string_equal(built.text, "");
    assert_int_equal(built.status, 0);
}

static void hear_game(void)
{
    soundfile_save(&(struct soundfile){.frames = 4800}, sandbox_path("shot.wav"));
    rig_start_daemon("--clock real");
    assert_int_equal(process_run("%s %s", sandbox_path("game"), sandbox_path("shot.wav")).status, 0);
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_true(samples_peak(rig_output(0)) > 0.2);
}

TEST(shared_library_needs_only_the_c_library)
{
    skip_in_variants();
    /* The loader, which the C library needs too, serves thread-local variables. */
    assert_string_equal(
        process_run("objdump -p build/libfoley.so | awk '$1 == \"NEEDED\" && $2 !~ /^ld/ { print $2 }'").text,
        "libc.so.6\n");
}

TEST(static_library_links_with_no_other_library)
{
    skip_in_variants();
    build_game("build/libfoley.a");
    hear_game();
}

/* The game defines every msgpack function itself, and each one aborts. So the game dies if libfoley calls the
 * game's copy instead of its own. */
static void check_game_with_its_own_msgpack(const char *library)
{
    skip_in_variants();
    const char *source = sandbox_path("msgpack.c");
    process_run("nm build/libfoley.a | awk '$3 ~ /^msgpack_[a-z_]*$/ && !seen[$3]++ "
                "{ print \"void \" $3 \"(void) { __builtin_abort(); }\" }' >%s",
                source);
    assert_contains(file_text(source), "void msgpack_unpack(void)");
    build_game(formatted("%s -rdynamic %s", source, library));
    hear_game();
}

TEST(game_with_its_own_msgpack_plays_on_the_static_library)
{
    check_game_with_its_own_msgpack("build/libfoley.a");
}

TEST(game_with_its_own_msgpack_plays_on_a_copy_of_the_shared_library_beside_it)
{
    process_run("cp build/libfoley.so.0 %s", sandbox_path(""));
    check_game_with_its_own_msgpack(formatted("%s -Wl,-rpath,'$ORIGIN'", sandbox_path("libfoley.so.0")));
}

RUN_TESTS(RIGGED(shared_library_needs_only_the_c_library), RIGGED(static_library_links_with_no_other_library),
          RIGGED(game_with_its_own_msgpack_plays_on_the_static_library),
          RIGGED(game_with_its_own_msgpack_plays_on_a_copy_of_the_shared_library_beside_it))
