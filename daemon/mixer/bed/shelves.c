/* These are the shelves of Robert Bristow-Johnson's cookbook with a slope of 1, in the transposed second
 * direct form. OpenAL's are too, so the two have the same phase, and a crossfade between them keeps its
 * level. */
#include "daemon/mixer/bed/shelves.h"

#include "daemon/mixer/bed/quad.h"

#include <math.h>
#include <stddef.h>
#include <sys/param.h>

#define TREBLE_HZ 5000.0f
#define BASS_HZ 250.0f
#define LEAST_GAIN 0.001f
/* This is added to the memory. In silence it would otherwise decay into denormal numbers, which are very
 * slow. */
#define NEGLIGIBLE 1e-20f

enum { GROUPS = SHELVES_AT_ONCE / 4 };

/* Four filters. */
struct group {
    quad b0, b1, b2, a1, a2;
    quad memory[2];
};

static struct shelf_corner corner_at(float hz, int rate, float side)
{
    float angle = 2 * (float)M_PI * MIN(hz / (float)rate, 0.49f);
    return (struct shelf_corner){cosf(angle), sinf(angle), side};
}

struct shelf_corners shelf_corners_at(int rate)
{
    return (struct shelf_corners){corner_at(TREBLE_HZ, rate, 1), corner_at(BASS_HZ, rate, -1)};
}

static struct group tune(const struct shelf_corner *corner, struct shelf *const *shelves)
{
    struct group group;
    quad gain = {0}, width = {0};
    for (int i = 0; i < 4; i++) {
        gain[i] = MAX(shelves[i]->gain, LEAST_GAIN);
        width[i] = sqrtf(2 * gain[i]) * corner->sine;
        group.memory[0][i] = shelves[i]->memory[0];
        group.memory[1][i] = shelves[i]->memory[1];
    }
    float cosine = corner->side * corner->cosine;
    quad more = gain + 1, less = gain - 1, scale = 1 / (more - less * cosine + width);
    group.b0 = scale * gain * (more + less * cosine + width);
    group.b1 = scale * gain * (less + more * cosine) * (-2 * corner->side);
    group.b2 = scale * gain * (more + less * cosine - width);
    group.a1 = scale * (less - more * cosine) * (2 * corner->side);
    group.a2 = scale * (more - less * cosine - width);
    return group;
}

static inline quad filter_frame(struct group *group, quad in)
{
    quad out = in * group->b0 + group->memory[0];
    group->memory[0] = in * group->b1 + group->memory[1] - out * group->a1;
    group->memory[1] = in * group->b2 + NEGLIGIBLE - out * group->a2;
    return out;
}

/* Filters up to four frames of four rows. */
__attribute__((always_inline)) static inline void filter_square(struct group *group, float *rows,
                                                                ptrdiff_t stride, int frames)
{
    quad square[4] = {quad_load(rows), quad_load(rows + stride), quad_load(rows + 2 * stride),
                      quad_load(rows + 3 * stride)};
    quad_transpose(square);
#pragma GCC unroll 4
    for (int frame = 0; frame < frames; frame++)
        square[frame] = filter_frame(group, square[frame]);
    quad_transpose(square);
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++)
        quad_store(rows + row * stride, square[row]);
}

static void filter_rows(const struct shelf_corner *corner, struct shelf *const *shelves, float *rows,
                        ptrdiff_t stride, int frames)
{
    struct group groups[GROUPS] = {tune(corner, shelves), tune(corner, shelves + 4)};
    int done = 0;
    for (; done + 4 <= frames; done += 4) {
        filter_square(&groups[0], rows + done, stride, 4);
        filter_square(&groups[1], rows + 4 * stride + done, stride, 4);
    }
    if (done < frames) {
        filter_square(&groups[0], rows + done, stride, frames % 4);
        filter_square(&groups[1], rows + 4 * stride + done, stride, frames % 4);
    }
    for (int i = 0; i < SHELVES_AT_ONCE; i++) {
        shelves[i]->memory[0] = groups[i / 4].memory[0][i % 4];
        shelves[i]->memory[1] = groups[i / 4].memory[1][i % 4];
    }
}

void shelves_run(const struct shelf_corners *corners, struct tone *const *tones, int count, float *rows,
                 int stride, int frames)
{
    struct tone unused = {{.gain = 1}, {.gain = 1}};
    struct shelf *trebles[SHELVES_AT_ONCE], *basses[SHELVES_AT_ONCE];
    bool has_bass = false;
    for (int i = 0; i < SHELVES_AT_ONCE; i++) {
        struct tone *tone = i < count ? tones[i] : &unused;
        trebles[i] = &tone->treble;
        basses[i] = &tone->bass;
        has_bass |= !shelf_is_flat(&tone->bass);
    }
    filter_rows(&corners->treble, trebles, rows, stride, frames);
    if (has_bass)
        filter_rows(&corners->bass, basses, rows, stride, frames);
    for (int i = 0; !has_bass && i < count; i++)
        basses[i]->memory[0] = basses[i]->memory[1] = 0;
}
