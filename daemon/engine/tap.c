#include "daemon/engine/tap.h"

#include <stdlib.h>
#include <string.h>

enum { RING_S = 1 };

struct tap {
    struct block_ring ring;
    int channels;
    atomic_bool on;
    int64_t missed_frames;
};

struct tap *tap_open(const struct mixer_config *config)
{
    struct tap *tap = calloc(1, sizeof *tap);
    if (!tap || !block_ring_init(&tap->ring, RING_S * config->rate / config->block_frames,
                                 config->block_frames * config->channels)) {
        free(tap);
        return NULL;
    }
    tap->channels = config->channels;
    return tap;
}

void tap_close(struct tap *tap)
{
    if (tap)
        block_ring_finish(&tap->ring);
    free(tap);
}

void tap_set_on(struct tap *tap, bool on)
{
    tap->on = on;
}

bool tap_is_on(const struct tap *tap)
{
    return tap->on;
}

struct block_ring *tap_ring(struct tap *tap)
{
    return &tap->ring;
}

bool tap_write(struct tap *tap, const float *samples, int frames)
{
    struct ring_block *block = tap->on ? block_ring_next(&tap->ring) : NULL;
    if (!block) {
        tap->missed_frames = tap->on ? tap->missed_frames + frames : 0;
        return false;
    }
    block->gap_frames = tap->missed_frames;
    block->frames = frames;
    memcpy(block->samples, samples, (size_t)(frames * tap->channels) * sizeof(float));
    block_ring_commit(&tap->ring);
    tap->missed_frames = 0;
    return true;
}
