#include "daemon/media/ring.h"

#include "daemon/decode/samples.h"
#include "daemon/media/clip_chain.h"
#include "protocol/wire/shared_ring.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

bool ring_init(struct ring *ring, int64_t capacity, int channels)
{
    *ring =
        (struct ring){calloc((size_t)(capacity * channels), sizeof(float)), capacity, channels, NULL, NULL};
    return ring->samples != NULL;
}

bool ring_init_shared(struct ring *ring, int64_t capacity, int channels, int fd, struct fault *fault)
{
    size_t bytes = shared_ring_bytes(capacity, channels);
    if (!shared_memfd_check(fd, bytes, SHARED_RING_SEALS, "its ring", fault))
        return false;
    struct shared_ring *shared = mmap(NULL, bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
    if (shared == MAP_FAILED)
        return fault_set(fault, FAULT_SYSTEM, "its ring cannot be mapped: %s", strerror(errno));
    /* The pages count as the client's, so a limit on its memory could send them to swap. This prevents that,
     * as far as RLIMIT_MEMLOCK allows. */
    mlock(shared, bytes);
    *ring = (struct ring){shared->samples, capacity, channels, shared, NULL};
    return true;
}

void ring_finish(struct ring *ring)
{
    if (ring->shared)
        munmap(ring->shared, shared_ring_bytes(ring->capacity, ring->channels));
    else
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
    if (ring->chain) {
        clip_chain_read(ring->chain, place, frames, samples);
        return;
    }
    for (int64_t done = 0, run; done < frames; done += run) {
        run = frames - done;
        const float *span = ring_span(ring, place + done, &run);
        memcpy(samples + done * ring->channels, span, (size_t)(run * ring->channels) * sizeof(float));
    }
    if (ring->shared)
        samples_clamp(samples, (size_t)(frames * ring->channels));
}

int64_t ring_written(const struct ring *ring, int64_t known, int64_t most)
{
    uint32_t more = atomic_load_explicit(&ring->shared->written, memory_order_acquire) - (uint32_t)known;
    return known + more <= most ? known + more : known;
}
