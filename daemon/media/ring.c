#include "daemon/media/ring.h"

#include <stdlib.h>
#include <string.h>

bool ring_init(struct ring *ring, int64_t capacity, int channels)
{
    *ring = (struct ring){calloc((size_t)(capacity * channels), sizeof(float)), capacity, channels};
    return ring->samples != NULL;
}

void ring_finish(struct ring *ring)
{
    free(ring->samples);
    *ring = (struct ring){0};
}

float *ring_span(const struct ring *ring, int64_t place, int64_t *frames)
{
    int64_t index = place % ring->capacity;
    if (*frames > ring->capacity - index)
        *frames = ring->capacity - index;
    return ring->samples + index * ring->channels;
}

void ring_read(const struct ring *ring, int64_t place, int64_t frames, float *samples)
{
    for (int64_t done = 0, run; done < frames; done += run) {
        run = frames - done;
        const float *span = ring_span(ring, place + done, &run);
        memcpy(samples + done * ring->channels, span, (size_t)(run * ring->channels) * sizeof(float));
    }
}
