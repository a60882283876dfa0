/* A ring buffer for a stream's frames on their way to the mixer. A frame is addressed by its place, which is
 * its number in the whole stream. One thread may write while another reads, but the ring has no lock and no
 * counters: those two must agree by other means on which places are valid.
 *
 * A shared ring (protocol/wire/shared_ring.h) is written by a client, which may put anything in it at any
 * time. So it is read only through ring_read and ring_written, which check what they have copied. */
#pragma once

#include "protocol/base/fault.h"

#include <stdbool.h>
#include <stdint.h>

struct ring {
    float *samples;
    int64_t capacity; /* This counts frames. */
    int channels;
    struct shared_ring *shared; /* This is the mapping that holds the samples, or NULL. */
    struct clip_chain *chain;   /* A queue of clips has no samples of its own, and is read from this. */
};

bool ring_init(struct ring *ring, int64_t capacity, int channels);
/* Maps a client's shared ring, if the audio thread can read it without ever waiting for that client. The
 * caller keeps the descriptor, and may close it. */
bool ring_init_shared(struct ring *ring, int64_t capacity, int channels, int fd, struct fault *fault);
void ring_finish(struct ring *ring);

/* Returns where the frame at `place` is kept, and lowers `frames` to the number that follow before the ring
 * wraps. */
float *ring_span(const struct ring *ring, int64_t place, int64_t *frames);

void ring_read(const struct ring *ring, int64_t place, int64_t frames, float *samples);

/* Returns how many frames the client has written to a shared ring. It had written `known` before, and has had
 * room for no more than `most`. A count that is not between those two is ignored. */
int64_t ring_written(const struct ring *ring, int64_t known, int64_t most);
