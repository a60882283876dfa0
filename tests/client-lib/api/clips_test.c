/* Loading and unloading clips, clips that the game generates, and variation sets. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>

TEST(file_clip_reports_its_length_and_plays)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.format = SOUNDFILE_VORBIS, .rate = 22050, .frames = 11025},
                   sandbox_path("a.ogg"));
    foley_play(game, PLAIN(foley_load_file(game, sandbox_path("a.ogg"))));
    assert_near(samples_level(samples_part(rig_render(0.6), 0.1, 0.4), LEFT, 440), 0.5 * CENTRED, 0.02);
    foley_event loaded = next_event(game, FOLEY_EVENT_LOADED);
    assert_near(loaded.duration, 0.5, 1e-9);
    assert_int_equal(loaded.rate, 22050);
    assert_int_equal(loaded.channels, 1);
}

struct counts {
    int renders, releases;
};

static size_t render_level(void *user, float *samples, size_t frames)
{
    ((struct counts *)user)->renders++;
    for (size_t i = 0; i < frames; i++)
        samples[i] = 0.1f;
    return frames;
}

static void count_release(void *user)
{
    ((struct counts *)user)->releases++;
}

TEST(keyed_clip_is_rendered_once_even_across_a_restart)
{
    foley *game = rig_start("");
    static struct counts counts;
    foley_generator generator = {sizeof generator, RATE, 1, 1, render_level, count_release, &counts};
    foley_loop(game, PLAIN(foley_load_keyed(game, 7, &generator)));
    foley_loop(game, PLAIN(foley_load_keyed(game, 7, &generator)));
    assert_near(samples_at(rig_render(0.1), 0, LEFT), 0.2 * CENTRED, 1e-6);
    rig_kill(SIGKILL);
    rig_start("");
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.2 * CENTRED, 1e-6);
    assert_int_equal(counts.renders, 1);
    assert_int_equal(counts.releases, 2);
}

TEST(unloaded_clip_plays_out_and_then_gives_its_memory_back)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.5);
    foley_play(game, PLAIN(clip));
    foley_unload(game, clip);
    assert_int_equal(samples_last(rig_render(0.6), 0.1), RATE / 2 - 1);
    rig_render(0.01);
    AWAIT(rig_status("memory_bytes") == 0);
}

TEST(variations_never_repeat_and_follow_their_seed)
{
    foley *game = rig_start("");
    const foley_clip clips[] = {steady(game, 0.01, 0.01), steady(game, 0.05, 0.01), steady(game, 0.25, 0.01)};
    double levels[2][24];
    int64_t shortest = RATE, longest = 0;
    for (int run = 0; run < 2; run++) {
        foley_clip set = foley_make_variations(
            game, &(foley_variations){sizeof(foley_variations), 3, clips, 0.8f, 1.2f, 0.5f, 2, 42});
        for (int i = 0; i < 24; i++) {
            foley_play(game, PLAIN(set));
            struct samples output = rig_render(6 * BLOCK_S);
            levels[run][i] = samples_at(output, 100, LEFT) / CENTRED;
            int64_t length = samples_last(output, levels[run][i] / 3);
            shortest = length < shortest ? length : shortest;
            longest = length > longest ? length : longest;
            assert_true(!i || fabs(log(levels[run][i] / levels[run][i - 1])) > 1);
            assert_between(levels[run][i] / (0.01 * pow(5, round(log(levels[run][i] / 0.01) / log(5)))), 0.79,
                           1.21);
        }
    }
    assert_memory_equal(levels[0], levels[1], sizeof levels[0]);
    assert_between(shortest, 238, 320);
    assert_between(longest, 600, 962);
}

RUN_TESTS(RIGGED(file_clip_reports_its_length_and_plays),
          RIGGED(keyed_clip_is_rendered_once_even_across_a_restart),
          RIGGED(unloaded_clip_plays_out_and_then_gives_its_memory_back),
          RIGGED(variations_never_repeat_and_follow_their_seed))
