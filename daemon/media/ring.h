/* A stream's frames on their way to the mixer, addressed by their place in the whole stream. The writer and
 * the reader agree by other means on which places are valid. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ring {
    float *samples;
    int64_t capacity; /* frames */
    int channels;
};

bool ring_init(struct ring *ring, int64_t capacity, int channels);
void ring_finish(struct ring *ring);

/* Where a place is kept. Lowers `frames` to those that follow it before the ring wraps. */
float *ring_span(const struct ring *ring, int64_t place, int64_t *frames);

void ring_read(const struct ring *ring, int64_t place, int64_t frames, float *samples);
