#include "tests/support/shots.h"

void schedule_shots(foley *game, foley_clip clip, double first_s, foley_voice *voices)
{
    double now = foley_clock(game);
    for (int i = 0; i < SHOTS; i++)
        voices[i] = foley_play(
            game, WITH(sound_of(clip), s.at = now + first_s + i * SHOT_SPACING_S, s.channel = SHOT_CHANNEL));
}

void assert_shots(struct samples output, double first_s, int count, double frames_off)
{
    assert_near(samples_peak(output), SHOT_LEVEL * CENTRED, 1e-4);
    for (int i = 0; i < count; i++) {
        double start_s = first_s + i * SHOT_SPACING_S;
        struct samples around = samples_part(output, start_s - 0.05, start_s + 0.15);
        assert_near(samples_onset(around, SHOT_LEVEL / 2), 0.05 * RATE, frames_off);
    }
    assert_near(samples_last(output, SHOT_LEVEL / 2), (first_s + (count - 1) * SHOT_SPACING_S + 0.05) * RATE,
                frames_off + 2);
}
