/* A ring buffer for a stream's frames on their way to the mixer. A frame is addressed by its place, which is
 * its number in the whole stream. One thread may write while another reads, but the ring has no lock and no
 * counters: those two must agree by other means on which places are valid. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ring {
    float *samples;
    int64_t capacity; /* This counts frames. */
    int channels;
};

bool ring_init(struct ring *ring, int64_t capacity, int channels);
void ring_finish(struct ring *ring);

/* Returns where the frame at `place` is kept, and lowers `frames` to the number that follow before the ring
 * wraps. */
float *ring_span(const struct ring *ring, int64_t place, int64_t *frames);

void ring_read(const struct ring *ring, int64_t place, int64_t frames, float *samples);
