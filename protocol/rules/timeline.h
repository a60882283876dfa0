/* A timeline is a sound with its repeats laid end to end: the intro, then the loop `repeat` times, then the
 * ending. One pass through the loop is a round. A place is a number of frames from the start of the timeline.
 * A voice's place only grows as it plays, so that one number says both where the voice is in the sound and
 * which round it is in.
 *
 * For example, a sound of 100 frames that loops frames 20 to 80 twice has a timeline of 160 frames, and place
 * 90 is frame 30 of the sound.
 *
 * Any thread may call these functions. */
#pragma once

#include <stdint.h>

#define TIMELINE_ENDLESS INT64_MAX

struct timeline {
    int64_t frames;               /* the length of the sound itself; at least 1 */
    int64_t loop_start, loop_end; /* they lie within the sound, and the loop is never empty */
    int32_t repeat;               /* the number of rounds; 0 means without end */
};

/* Makes a valid timeline. A `loop_end` of 0, or one past the end of the sound, becomes the end of the sound.
 * If `loop_start` is not before the loop's end, the loop starts at frame 0. */
struct timeline timeline_make(int64_t frames, int64_t loop_start, int64_t loop_end, int32_t repeat);

/* Returns the length in frames, or TIMELINE_ENDLESS. */
int64_t timeline_length(const struct timeline *timeline);

/* Returns the frame of the sound that plays at a place. `run` receives how many frames can be read from there
 * before the next jump or the end. It is 0 for a place past the end. */
int64_t timeline_frame(const struct timeline *timeline, int64_t place, int64_t *run);

/* Returns the place at which the last round ends, or TIMELINE_ENDLESS if there is no last round. */
int64_t timeline_exit(const struct timeline *timeline);

/* Returns the new `repeat` for a voice at `place` whose looping is turned on or off. With `loop` set that is
 * 0, for without end. Otherwise it is the count that makes the present round the last. Once the ending has
 * begun it is too late for either, and the result is the present `repeat`. */
int32_t timeline_repeat_after(const struct timeline *timeline, int64_t place, int loop);

/* Returns the `repeat` for a voice that moves from `place` on one timeline to `new_place` on another, so that
 * it has as many rounds left as it had. The `repeat` of the new timeline is not read. */
int32_t timeline_repeat_carried(const struct timeline *timeline, int64_t place,
                                const struct timeline *new_timeline, int64_t new_place);
