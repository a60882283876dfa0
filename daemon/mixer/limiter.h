/* A look-ahead limiter's gain. It only does arithmetic, on any one thread.
 *
 * Sound passes a limiter in steps of a few milliseconds. The limiter sees each step together with the frames
 * that follow it, and these make its window. It picks one gain that keeps the whole window within 1, and
 * moves to that gain during the step's first frames. Those frames ended the last window, so the old gain is
 * safe for them too, and the gain has settled before the loud sound arrives. That is why an onset is not
 * distorted. While the gain is 1, every sample stays exactly as it is.
 *
 * OpenAL's own limiter overshoots, and takes 10 s to recover from an overload. */
#pragma once

#include <stdbool.h>

/* A limiter acts when a sample would pass 1, and then aims at this. The margin keeps the gain still while the
 * peaks of a steady sound vary a little. */
#define LIMITER_AIM 0.99f
/* A limited sound that peaks above this still needs its gain. */
#define LIMITER_NEAR 0.97f

struct limiter_step {
    int rate, channels;
    int frames, window_frames;
    /* This many of the first frames were in the last window. It is 0 when frames had to be delivered before
     * their successors existed, and then a loud sound comes without warning. */
    int seen_frames;
};

/* The gain moves from `from` to `gain` in the first `ramp_frames` of the step. */
struct limiter {
    float from, gain;
    int ramp_frames;
    int hold_frames; /* The gain does not rise for this long. */
};

#define LIMITER_AT_REST ((struct limiter){.from = 1, .gain = 1})

/* Chooses the gain for the next step. `peak` is the largest sample of the window. */
void limiter_plan(struct limiter *limiter, const struct limiter_step *step, const float *window, float peak);
/* Lowers the gain that was planned, for the sake of another sound. */
void limiter_give_way(struct limiter *limiter, const struct limiter_step *step, float gain);
/* Keeps the gain from rising for a while. */
void limiter_hold(struct limiter *limiter, const struct limiter_step *step);
/* Applies the gain to the frames of the step, in place. */
void limiter_apply(const struct limiter *limiter, const struct limiter_step *step, float *samples);

static inline bool limiter_is_at_rest(const struct limiter *limiter)
{
    return limiter->from == 1 && limiter->gain == 1;
}

/* Returns the largest magnitude among the samples, or NaN if there is one. */
float limiter_peak(const float *samples, int count);
/* Returns the new reading of a meter after the limiter. It jumps to the window's peak, at the limiter's gain,
 * and otherwise falls slowly. */
float limiter_meter(const struct limiter *limiter, const struct limiter_step *step, float reading,
                    float peak);
