/* Repeats and loop points, as they are heard from a clip and from a file stream. */
#include "protocol/rules/timeline.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

TEST(sound_repeats_a_given_number_of_times)
{
    foley *game = rig_start("");
    foley_play(game, WITH(sound_of(steady(game, 0.5, 0.1)), s.repeat = 3));
    assert_int_equal(samples_last(rig_render(0.5), 0), 3 * 4800 - 1);
}

static void check_loop_points(bool streams, int blocks_before_leaving)
{
    foley *game = rig_start("");
    struct soundfile file = {
        .format = SOUNDFILE_WAV_FLOAT, .samples = ruler_samples(1), .loop_start = 12000, .loop_end = 24000};
    soundfile_save(&file, sandbox_path("a.wav"));
    const foley_sound *sound = WITH(sound_of(foley_load_file(game, sandbox_path("a.wav"))), s.repeat = 0);
    foley_voice voice =
        streams ? foley_stream_file(game, sound, sandbox_path("a.wav")) : foley_play(game, sound);
    struct samples output = rig_render(blocks_before_leaving * BLOCK_S);
    for (int frame = 0; frame < output.frames; frame++)
        assert_int_equal(lround(heard_position(output, frame) * RATE),
                         frame < 24000 ? frame : 12000 + frame % 12000);
    foley_set_looping(game, voice, false);
    int left = 12000 - blocks_before_leaving * BLOCK % 12000;
    output = rig_render(1);
    assert_int_equal(samples_last(output, 0), left + 24000 - 1);
    assert_near(heard_position(output, left + 2400), 0.55, 1e-5);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
}

TEST(intro_plays_once_the_body_repeats_and_leaving_plays_the_ending)
{
    check_loop_points(false, 400);
}

TEST(stream_leaves_its_loop_as_a_clip_does)
{
    check_loop_points(true, 400);
}

TEST(loop_can_be_left_in_its_last_block)
{
    check_loop_points(false, 421);
}

TEST(timeline_lays_out_intro_rounds_and_ending)
{
    struct timeline timeline = timeline_make(6, 2, 4, 3);
    const int64_t frames[] = {0, 1, 2, 3, 2, 3, 2, 3, 4, 5};
    int64_t run;
    assert_int_equal(timeline_length(&timeline), 10);
    for (int place = 0; place < 10; place++)
        assert_int_equal(timeline_frame(&timeline, place, &run), frames[place]);
    timeline_frame(&timeline, 10, &run);
    assert_int_equal(run, 0);
    assert_int_equal(timeline_repeat_after(&timeline, 5, false), 2);
    assert_int_equal(timeline_repeat_after(&timeline, 9, true), 3);
}

RUN_TESTS(SANDBOXED(timeline_lays_out_intro_rounds_and_ending), RIGGED(sound_repeats_a_given_number_of_times),
          RIGGED(intro_plays_once_the_body_repeats_and_leaving_plays_the_ending),
          RIGGED(stream_leaves_its_loop_as_a_clip_does), RIGGED(loop_can_be_left_in_its_last_block))
