/* What a game needs in order to ship the library: nothing but the C library, and no clash with its own code.
 */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <float.h>
#include <signal.h>

/* The library's own functions of libm, under other names, so that they can be compared with libm's. */
#define floor own_floor
#define ceil own_ceil
#define llround own_llround
#define fmod own_fmod
#define fmin own_fmin
#define fmax own_fmax
#define fminf own_fminf
#define fmaxf own_fmaxf
#include "client-lib/standalone/math.c" /* NOLINT(bugprone-suspicious-include) */
#undef floor
#undef ceil
#undef llround
#undef fmod
#undef fmin
#undef fmax
#undef fminf
#undef fmaxf

/* A library built with a sanitizer needs that sanitizer's own. */
static void only_as_shipped(void)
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
    assert_true(take_peak(rig_output(0)) > 0.2);
}

TEST(shared_library_needs_only_the_c_library)
{
    only_as_shipped();
    /* The loader, which the C library needs too, serves thread-local variables. */
    assert_string_equal(
        process_run("objdump -p build/libfoley.so | awk '$1 == \"NEEDED\" && $2 !~ /^ld/ { print $2 }'").text,
        "libc.so.6\n");
}

TEST(static_library_links_with_no_other_library)
{
    only_as_shipped();
    build_game("build/libfoley.a");
    hear_game();
}

/* The game's msgpack is of another version, as far as libfoley can tell: every function of it aborts. */
static void check_game_with_its_own_msgpack(const char *library)
{
    only_as_shipped();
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

static void assert_same(double ours, double theirs)
{
    if (ours != theirs && !(isnan(ours) && isnan(theirs)))
        fail_msg("%a is not %a", ours, theirs);
}

TEST(own_math_gives_the_results_of_libm)
{
    const double sizes[] = {0,   DBL_TRUE_MIN, 1e-9,    0.1,   0.49999999999999994, 0.5,  1,       1.5,
                            2.5, M_PI,         47999.5, 48000, 0x1p52 - 0.5,        1e18, DBL_MAX, INFINITY,
                            NAN};
    enum { COUNT = 2 * sizeof sizes / sizeof *sizes };
    for (int i = 0; i < COUNT; i++) {
        double a = i % 2 ? -sizes[i / 2] : sizes[i / 2];
        assert_same(own_floor(a), floor(a));
        assert_same(own_ceil(a), ceil(a));
        if (fabs(a) <= 1e18)
            assert_int_equal(own_llround(a), llround(a));
        for (int j = 0; j < COUNT; j++) {
            double b = j % 2 ? -sizes[j / 2] : sizes[j / 2];
            assert_same(own_fmod(a, b), fmod(a, b));
            assert_same(own_fmin(a, b), fmin(a, b));
            assert_same(own_fmax(a, b), fmax(a, b));
            assert_same(own_fminf((float)a, (float)b), fminf((float)a, (float)b));
            assert_same(own_fmaxf((float)a, (float)b), fmaxf((float)a, (float)b));
        }
    }
}

RUN_TESTS(RIGGED(shared_library_needs_only_the_c_library), RIGGED(static_library_links_with_no_other_library),
          RIGGED(game_with_its_own_msgpack_plays_on_the_static_library),
          RIGGED(game_with_its_own_msgpack_plays_on_a_copy_of_the_shared_library_beside_it),
          RIGGED(own_math_gives_the_results_of_libm))
