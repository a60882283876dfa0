/* Which voices a new daemon gets first. */
#include "tests/support/library_view.h"
#include "tests/support/rig.h"

enum { VOICES = 5 };

static void assert_order(foley *game, const foley_voice wanted[VOICES])
{
    uint64_t order[VOICES];
    assert_int_equal(library_restore_order(game, order, VOICES), VOICES);
    for (int i = 0; i < VOICES; i++)
        assert_int_equal(order[i], wanted[i].id);
}

TEST(loud_voices_come_first_unless_a_limit_needs_their_order)
{
    foley *game = rig_game("game");
    foley_clip clip = steady(game, 0.5, 0.01);
    foley_voice paused = foley_loop(game, WITH(sound_of(clip), s.paused = true)),
                quiet = foley_loop(game, WITH(sound_of(clip), s.gain = 0.1f)),
                far = foley_loop(game, AT(clip, 0, 0, -100)), near = foley_loop(game, AT(clip, 0, 0, -2)),
                plain = foley_loop(game, PLAIN(clip));
    assert_order(game, (foley_voice[]){near, plain, quiet, far, paused});
    assert_int_equal(foley_limit_clip(game, clip, 8, FOLEY_STEAL_OLDEST, 0), FOLEY_OK);
    assert_order(game, (foley_voice[]){quiet, far, near, plain, paused});
}

RUN_TESTS(RIGGED(loud_voices_come_first_unless_a_limit_needs_their_order))
