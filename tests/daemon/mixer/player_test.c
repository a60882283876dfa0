/* A voice that stops, pauses, resumes or seeks makes no click, and a resampled voice does not drift. */
#include "tests/support/rig.h"

static void check_clicks(const char *flags, bool positioned)
{
    foley *game = rig_start(flags);
    foley_voice voice =
        foley_loop(game, WITH(sound_at(tone(game, 100, 1, 0.5), 1, 0, -1), s.positioned = positioned));
    double own = samples_largest_step(samples_part(rig_render(0.2), 0.1, 0.2));
    assert_true(own > 0.001);
    for (int i = 0; i < 12; i++) {
        foley_set_paused(game, voice, true);
        rig_render(0.047);
        foley_set_paused(game, voice, false);
        rig_render(0.053 + i * 0.004);
        foley_set_gain(game, voice, 0.01f, 0);
        rig_render(0.04);
        foley_set_gain(game, voice, 1, 0);
        rig_render(0.04);
    }
    foley_stop(game, voice, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.04, 0.1)), 0, 0);
    assert_between(samples_largest_step(rig_output(RATE / 10)), own * 0.99, own * 2);
}

TEST(stop_pause_and_resume_do_not_click_in_2d)
{
    check_clicks("", false);
}

TEST(stop_pause_and_resume_do_not_click_when_resampled)
{
    check_clicks("--rate 44100", false);
}

TEST(stop_pause_and_resume_do_not_click_in_3d)
{
    check_clicks("", true);
}

TEST(stop_pause_and_resume_do_not_click_under_hrtf)
{
    check_clicks("--hrtf on", true);
    assert_true(rig_status("hrtf.active"));
}

TEST(seek_lands_on_its_sample_without_a_click)
{
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, PLAIN(ruler(game, 20)));
    rig_render(48 * BLOCK_S);
    foley_seek(game, voice, 15);
    struct samples output = rig_render(48 * BLOCK_S);
    assert_near(heard_position(output, 4800), 15.1, 1e-5);
    assert_between(samples_largest_step(output), 0, 0.001);
    foley_seek(game, voice, 25);
    rig_render(0.1);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
}

TEST(resampled_stems_stay_in_phase_through_a_minute_of_being_virtual)
{
    foley *game = rig_start("");
    float *stem = keep(calloc(2 * 22050, sizeof(float))), *inverse = stem + 22050;
    for (int i = 0; i < 22050; i++)
        inverse[i] = -(stem[i] = (float)(0.4 * sin(2 * M_PI * 100 * i / 22050)));
    double at = foley_clock(game) + 0.1;
    foley_loop(game, WITH(sound_of(foley_load_pcm(game, stem, 22050, FOLEY_F32, 22050, 1)), s.at = at));
    foley_voice other = foley_loop(
        game, WITH(sound_of(foley_load_pcm(game, inverse, 22050, FOLEY_F32, 22050, 1)), s.at = at));
    assert_near(samples_peak(rig_render(1)), 0, 1e-6);
    foley_set_gain(game, other, 0, 0);
    rig_render(60);
    foley_set_gain(game, other, 1, 0);
    /* Two frames apart, these would leave 0.016; the 13 ms that OpenAL drifts would leave 0.45. */
    assert_between(samples_peak(samples_part(rig_render(0.5), 0.1, 0.5)), 0, 0.02);
}

RUN_TESTS(RIGGED(stop_pause_and_resume_do_not_click_in_2d),
          RIGGED(stop_pause_and_resume_do_not_click_when_resampled),
          RIGGED(stop_pause_and_resume_do_not_click_in_3d),
          RIGGED(stop_pause_and_resume_do_not_click_under_hrtf),
          RIGGED(seek_lands_on_its_sample_without_a_click),
          RIGGED(resampled_stems_stay_in_phase_through_a_minute_of_being_virtual))
