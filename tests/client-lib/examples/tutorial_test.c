/* The tutorial's game sounds as docs/tutorial.md says, and that page shows the code that is tested here.
 *
 * The game's source is included, so that a test can run it frame by frame on the manual clock. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <sys/stat.h>

#define main tutorial_main
#define RATE TUTORIAL_RATE
#include "client-lib/examples/tutorial.c" /* NOLINT(bugprone-suspicious-include) */
#undef RATE
#undef main

#define SOURCE "client-lib/examples/tutorial.c"
#define PAGE "docs/tutorial.md"

/* The music is a tone far above the engine's harmonics and the beeps, so each can be measured alone. */
enum { MUSIC_HZ = 5000, ENGINE_HZ = 100, BEEP_HZ = 1200 };
#define MUSIC_LEVEL (0.4 * 0.5 * CENTRED)
#define BEEP_LEVEL (0.2 * CENTRED)

static const char *save_music(void)
{
    const char *path = sandbox_path("music.wav");
    soundfile_save(&(struct soundfile){.frames = RATE / 2, .hz = MUSIC_HZ, .peak = 0.4}, path);
    return path;
}

static struct game start_game(const char *music_path)
{
    struct game game = {.audio = rig_start(""), .angle = -1.5f};
    start_sounds(&game, music_path);
    return game;
}

/* Presses a key, or none for 0, and runs the game for about so long. Returns what was heard. */
static struct samples press(struct game *game, char key, double seconds)
{
    int64_t first = rig.frames_read;
    for (long frame = 0; frame < lround(seconds * 1000 / FRAME_MS); frame++) {
        run_frame(game, frame == 0 ? key : 0);
        rig_render(FRAME_MS / 1000.0);
    }
    return rig_output(first);
}

static void turn_music_off(struct game *game)
{
    press(game, 'p', 0.05);
    press(game, 'm', 0.3);
    press(game, 'p', 0.3);
}

TEST(music_repeats_at_half_gain)
{
    struct game game = start_game(save_music());
    struct samples second_round = samples_part(press(&game, 0, 0.8), 0.55, 0.75);
    assert_near(samples_level(second_round, LEFT, MUSIC_HZ), MUSIC_LEVEL, 0.005);
}

TEST(engine_passes_from_left_to_right_and_drops_in_pitch)
{
    struct game game = start_game(save_music());
    turn_music_off(&game);
    struct samples coming = press(&game, 0, 0.4);
    press(&game, 0, 0.7);
    struct samples passing = press(&game, 0, 0.2);
    press(&game, 0, 0.7);
    struct samples going = press(&game, 0, 0.4);

    assert_true(samples_rms(coming, LEFT) > 2 * samples_rms(coming, RIGHT));
    assert_true(samples_rms(going, RIGHT) > 2 * samples_rms(going, LEFT));
    assert_true(samples_peak(passing) > 2 * samples_peak(coming));
    /* The car closes in, and then draws away, at about 9.4 m/s. */
    assert_near(samples_pitch(coming, LEFT), ENGINE_HZ * 1.028, 0.5);
    assert_near(samples_pitch(going, RIGHT), ENGINE_HZ * 0.973, 0.5);
}

TEST(menu_beeps_holds_the_engine_and_lowers_the_music_until_it_closes)
{
    struct game game = start_game(save_music());
    press(&game, 0, 0.2);
    struct samples menu = press(&game, 'p', 0.5);
    assert_near(samples_level(samples_part(menu, 0.03, 0.09), LEFT, BEEP_HZ), BEEP_LEVEL, 0.01);
    struct samples settled = samples_part(menu, 0.3, 0.48);
    assert_near(samples_level(settled, LEFT, MUSIC_HZ), MUSIC_LEVEL / 4, 0.001);
    assert_near(samples_peak(settled), MUSIC_LEVEL / 4, 0.001); /* so nothing else sounds */

    struct samples resumed = samples_part(press(&game, 'p', 0.5), 0.3, 0.48);
    assert_near(samples_level(resumed, LEFT, MUSIC_HZ), MUSIC_LEVEL, 0.005);
    assert_true(samples_level(resumed, LEFT, ENGINE_HZ * 1.028) > 0.02);
}

TEST(music_that_is_turned_off_stays_off_when_the_menu_closes)
{
    struct game game = start_game(save_music());
    turn_music_off(&game);
    assert_near(samples_level(press(&game, 0, 0.2), LEFT, MUSIC_HZ), 0, 0.001);
}

TEST(miss_beeps_low_and_hit_beeps_high)
{
    struct game game = start_game(save_music());
    struct samples miss = samples_part(press(&game, ' ', 1.5), 0.02, 0.18);
    assert_near(samples_level(miss, RIGHT, BEEP_HZ * 0.5), BEEP_LEVEL, 0.01);
    assert_int_equal(game.score, 0);
    struct samples hit = samples_part(press(&game, ' ', 0.1), 0.01, 0.04);
    assert_near(samples_level(hit, RIGHT, BEEP_HZ * 2), BEEP_LEVEL, 0.01);
    assert_int_equal(game.score, 1);
}

/* Returns the text of the page's next fenced block that opens with `fence`, or NULL. */
static char *next_block(const char **page, const char *fence)
{
    const char *start = strstr(*page, fence);
    if (!start)
        return NULL;
    start += strlen(fence);
    *page = strstr(start, "```\n");
    assert_non_null(*page);
    return keep(strndup(start, (size_t)(*page - start)));
}

static char *without_indentation(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != ' ' || (to > text && to[-1] != '\n'))
            *to++ = *from;
    *to = '\0';
    return text;
}

TEST(page_shows_the_whole_program_and_quotes_it_exactly)
{
    const char *page = file_text(PAGE);
    const char *program = next_block(&page, "```c\n");
    assert_non_null(program);
    assert_string_equal(program, file_text(SOURCE));

    const char *source = without_indentation(file_text(SOURCE));
    int excerpts = 0;
    for (char *excerpt; (excerpt = next_block(&page, "```c excerpt\n")); excerpts++)
        assert_contains(source, without_indentation(excerpt));
    assert_true(excerpts > 0);
}

/* Builds the game with the page's own command. That cannot link a library that was built with a sanitizer, so
 * those variants run the Makefile's build of the game. */
static const char *build_game(void)
{
    if (strcmp(BUILD_DIR, "build") != 0)
        return BUILD_DIR "/examples/tutorial";
    const char *folder = sandbox_path("");
    struct outcome built = process_run("command=$(grep '^cc ' " PAGE ") && cp " SOURCE " %s/game.c && "
                                       "ln -s \"$PWD/client-lib\" \"$PWD/build\" %s && cd %s && $command",
                                       folder, folder, folder);
    assert_string_equal(built.text, "");
    assert_int_equal(built.status, 0);
    return sandbox_path("game");
}

/* The last tenth of a second of the mix has the music at this level. */
static bool music_is_at(double level)
{
    struct samples mix = rig_output(0);
    double end_s = (double)mix.frames / mix.rate;
    return end_s > 0.1 &&
           fabs(samples_level(samples_part(mix, end_s - 0.1, end_s), LEFT, MUSIC_HZ) / level - 1) < 0.05;
}

TEST(program_built_as_the_page_says_plays_pauses_and_quits)
{
    const char *program = build_game(), *keys_path = sandbox_path("keys");
    assert_int_equal(mkfifo(keys_path, 0600), 0);
    int keys = open(keys_path, O_RDWR | O_CLOEXEC);
    rig_start_daemon("--clock real");
    pid_t game = process_start("%s %s <%s >%s 2>&1", program, save_music(), keys_path, sandbox_path("text"));
    AWAIT(music_is_at(MUSIC_LEVEL));
    assert_int_equal(write(keys, "p", 1), 1);
    AWAIT(music_is_at(MUSIC_LEVEL / 4));
    assert_int_equal(write(keys, "q", 1), 1);
    assert_int_equal(process_end(game, 0), 0);
    close(keys);
    assert_contains(file_text(sandbox_path("text")), "Paused.");
}

RUN_TESTS(RIGGED(music_repeats_at_half_gain), RIGGED(engine_passes_from_left_to_right_and_drops_in_pitch),
          RIGGED(menu_beeps_holds_the_engine_and_lowers_the_music_until_it_closes),
          RIGGED(music_that_is_turned_off_stays_off_when_the_menu_closes),
          RIGGED(miss_beeps_low_and_hit_beeps_high),
          SANDBOXED(page_shows_the_whole_program_and_quotes_it_exactly),
          RIGGED(program_built_as_the_page_says_plays_pauses_and_quits))
