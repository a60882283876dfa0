#include "protocol/rules/beats.h"

#include "protocol/base/rounding.h"

#include <math.h>
#include <sys/param.h>

/* Loop points are whole frames and beats are not, so a loop of whole bars misses the bar line slightly. With
 * no allowance for that, the beat at the seam would come twice or not at all. */
#define SEAM_S 0.001
#define SLOWEST_TEMPO 0.001
#define UNKNOWN_FRAMES (INT64_C(1) << 60)

struct beat_grid beat_grid_make(double tempo, double first_beat_s, int rate, const struct timeline *timeline)
{
    return (struct beat_grid){.timeline = timeline ? *timeline : timeline_make(UNKNOWN_FRAMES, 0, 0, 1),
                              .first = first_beat_s * rate,
                              .period = 60.0 * rate / MAX(tempo, SLOWEST_TEMPO),
                              .seam = SEAM_S * rate};
}

/* Rounds count from 0. The first includes the intro, and the last includes the ending. */
static struct beat next_in_round(const struct beat_grid *grid, int64_t round, double place, int every)
{
    const struct timeline *timeline = &grid->timeline;
    double shift = (double)round * (double)(timeline->loop_end - timeline->loop_start);
    double start = round ? (double)timeline->loop_start : 0;
    double end = (double)(round + 1 == timeline->repeat ? timeline->frames : timeline->loop_end);
    double from = place - shift > start ? place - shift : start - grid->seam;
    int64_t number = round_up(MAX(from - grid->first, 0) / (grid->period * every)) * every;
    double frame = grid->first + (double)number * grid->period;
    return (struct beat){frame < end - grid->seam ? MAX(frame, start) + shift : (double)INFINITY, number};
}

struct beat beat_next(const struct beat_grid *grid, double place, int every)
{
    const struct timeline *timeline = &grid->timeline;
    int64_t looped = MAX((int64_t)place - timeline->loop_start, 0);
    int64_t round = looped / (timeline->loop_end - timeline->loop_start);
    int64_t last = timeline->repeat ? timeline->repeat - 1 : round + 1;
    /* The rounds in between are all alike, so if the next one has no beat, only the ending can have one. */
    const int64_t rounds[] = {MIN(round, last), MIN(round + 1, last), last};
    struct beat beat = {(double)INFINITY, 0};
    for (int i = 0; i < 3 && isinf(beat.place); i++)
        beat = next_in_round(grid, rounds[i], place, every);
    return beat;
}

int64_t beat_number_at(const struct beat_grid *grid, double place)
{
    int64_t run, frame = timeline_frame(&grid->timeline, (int64_t)MAX(place, 0), &run);
    double beats = ((double)frame + grid->seam - grid->first) / grid->period;
    return beats < 0 ? -1 : (int64_t)beats;
}
