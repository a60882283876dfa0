/* A sound with its repeats laid end to end: the intro, the loop so many times, then the ending. A voice's
 * place on this line only ever grows, so one number says where it is and which round it is in. Any thread. */
#pragma once

#include <stdint.h>

#define TIMELINE_ENDLESS INT64_MAX

struct timeline {
    int64_t frames;               /* of the sound itself; at least 1 */
    int64_t loop_start, loop_end; /* within the sound, and never empty */
    int32_t repeat;               /* 0 is without end */
};

/* A loop end of 0, or past the sound, is the sound's end. A loop that starts past the sound is all of it. */
struct timeline timeline_make(int64_t frames, int64_t loop_start, int64_t loop_end, int32_t repeat);

int64_t timeline_length(const struct timeline *timeline);

/* The sound's frame at a place on the line. `run` gets how many frames follow it in order: 0 past the end. */
int64_t timeline_frame(const struct timeline *timeline, int64_t place, int64_t *run);

/* The place where the last round ends; TIMELINE_ENDLESS when there is no last. */
int64_t timeline_exit(const struct timeline *timeline);

/* The `repeat` that makes the round at this place the last, or that repeats without end. Once the ending has
 * begun, it is too late for either, and `repeat` stays as it is. */
int32_t timeline_repeat_after(const struct timeline *timeline, int64_t place, int loop);
