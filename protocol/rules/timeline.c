#include "protocol/rules/timeline.h"

struct timeline timeline_make(int64_t frames, int64_t loop_start, int64_t loop_end, int32_t repeat)
{
    if (loop_end <= 0 || loop_end > frames)
        loop_end = frames;
    if (loop_start >= loop_end)
        loop_start = 0;
    return (struct timeline){frames, loop_start, loop_end, repeat};
}

int64_t timeline_exit(const struct timeline *timeline)
{
    int64_t looped, round = timeline->loop_end - timeline->loop_start;
    if (!timeline->repeat || __builtin_mul_overflow(round, timeline->repeat, &looped) ||
        looped > INT64_MAX / 2)
        return TIMELINE_ENDLESS;
    return timeline->loop_start + looped;
}

int64_t timeline_length(const struct timeline *timeline)
{
    int64_t exit = timeline_exit(timeline);
    return exit == TIMELINE_ENDLESS ? exit : exit + (timeline->frames - timeline->loop_end);
}

int64_t timeline_frame(const struct timeline *timeline, int64_t place, int64_t *run)
{
    int64_t round = timeline->loop_end - timeline->loop_start, exit = timeline_exit(timeline);
    if (place >= exit - round) { /* the last round runs on into the ending */
        int64_t frame = place - exit + timeline->loop_end;
        *run = frame < timeline->frames ? timeline->frames - frame : 0;
        return frame < timeline->frames ? frame : timeline->frames;
    }
    int64_t frame =
        place < timeline->loop_end ? place : timeline->loop_start + (place - timeline->loop_start) % round;
    *run = (timeline->repeat == 1 ? timeline->frames : timeline->loop_end) - frame;
    return frame;
}

static int64_t rounds_begun(const struct timeline *timeline, int64_t place)
{
    int64_t round = timeline->loop_end - timeline->loop_start;
    return place > timeline->loop_end ? (place - timeline->loop_start + round - 1) / round : 1;
}

int32_t timeline_repeat_after(const struct timeline *timeline, int64_t place, int loop)
{
    if (place > timeline_exit(timeline))
        return timeline->repeat;
    if (loop)
        return 0;
    int64_t rounds = rounds_begun(timeline, place);
    return rounds < INT32_MAX ? (int32_t)rounds : INT32_MAX;
}

int32_t timeline_repeat_carried(const struct timeline *timeline, int64_t place,
                                const struct timeline *new_timeline, int64_t new_place)
{
    if (timeline->repeat <= 1)
        return timeline->repeat;
    int64_t left = timeline->repeat - rounds_begun(timeline, place);
    int64_t rounds = rounds_begun(new_timeline, new_place) + (left > 0 ? left : 0);
    return rounds < INT32_MAX ? (int32_t)rounds : INT32_MAX;
}
