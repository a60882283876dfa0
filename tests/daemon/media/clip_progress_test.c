/* The order in which a long clip's pieces are decoded, and how far a voice may play meanwhile. */
#include "daemon/media/clip_progress.h"
#include "tests/support/process.h"

enum { PIECE = 32768, FRAMES = 10 * PIECE + 5, WINDOW = 96000 };

static struct clip_progress *open_clip(void)
{
    return clip_progress_open(&(struct format){.rate = 48000, .channels = 2, .frames = FRAMES}, 2);
}

/* Returns the number of the piece that it has decoded, or -1. */
static int64_t decode_one(struct clip_progress *progress, int64_t length_frames)
{
    struct piece piece;
    if (!clip_progress_next(progress, &piece))
        return -1;
    clip_progress_finish_piece(progress, length_frames);
    return piece.first_frame / PIECE;
}

TEST(pieces_that_voices_need_come_first_and_each_piece_comes_once)
{
    struct clip_progress *progress = open_clip();
    struct timeline timeline = timeline_make(FRAMES, 0, 0, 1);
    assert_int_equal(decode_one(progress, FRAMES), 0);
    assert_int_equal(clip_progress_follow(progress, &timeline, 7 * PIECE + 9), 7 * PIECE + 9);
    assert_int_equal(clip_progress_follow(progress, &timeline, 4 * PIECE), 4 * PIECE);
    const int64_t order[] = {4, 7, 8, 9, 10, 1, 2, 3, 5, 6, -1};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        assert_int_equal(decode_one(progress, FRAMES), order[i]);
    assert_int_equal(clip_progress_follow(progress, &timeline, 5), 5 + WINDOW);
    assert_int_equal(clip_progress_follow(progress, &timeline, 10 * PIECE), FRAMES);
    clip_progress_free(progress);
}

TEST(voice_in_a_loop_needs_only_the_loop_and_then_its_ending)
{
    struct clip_progress *progress = open_clip();
    struct timeline endless = timeline_make(FRAMES, 3 * PIECE - 2, 3 * PIECE, 0), twice = endless;
    twice.repeat = 2;
    clip_progress_follow(progress, &endless, 50 * PIECE);
    assert_int_equal(decode_one(progress, FRAMES), 2);
    assert_int_equal(clip_progress_follow(progress, &endless, 50 * PIECE), 50 * PIECE + WINDOW);
    assert_int_equal(clip_progress_follow(progress, &twice, 2 * PIECE), 3 * PIECE + 2);
    clip_progress_free(progress);
}

TEST(pieces_past_a_length_that_damage_has_lowered_are_left_out)
{
    struct clip_progress *progress = open_clip();
    assert_int_equal(decode_one(progress, PIECE + 1), 0);
    assert_int_equal(decode_one(progress, PIECE + 1), 1);
    assert_int_equal(decode_one(progress, PIECE + 1), -1);
    clip_progress_free(progress);
}

RUN_TESTS(cmocka_unit_test(pieces_that_voices_need_come_first_and_each_piece_comes_once),
          cmocka_unit_test(voice_in_a_loop_needs_only_the_loop_and_then_its_ending),
          cmocka_unit_test(pieces_past_a_length_that_damage_has_lowered_are_left_out))
