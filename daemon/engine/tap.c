#include "daemon/engine/tap.h"

#include <stdlib.h>

enum { RING_S = 1 };

struct tap {
    struct block_ring ring;
    _Atomic uint64_t key;
    int64_t missed_frames;
};

struct taps {
    struct tap all[TAP_COUNT];
};

struct taps *taps_open(const struct mixer_config *config)
{
    struct taps *taps = calloc(1, sizeof *taps);
    for (int tap = 0; taps && tap < TAP_COUNT; tap++)
        if (!block_ring_init(&taps->all[tap].ring, RING_S * config->rate / config->block_frames,
                             config->block_frames * config->channels)) {
            taps_close(taps);
            return NULL;
        }
    return taps;
}

void taps_close(struct taps *taps)
{
    for (int tap = 0; taps && tap < TAP_COUNT; tap++)
        block_ring_finish(&taps->all[tap].ring);
    free(taps);
}

void taps_set_key(struct taps *taps, int tap, uint64_t key)
{
    taps->all[tap].key = key;
}

uint64_t taps_key(const struct taps *taps, int tap)
{
    return taps->all[tap].key;
}

bool taps_any_on(const struct taps *taps)
{
    for (int tap = 0; tap < TAP_COUNT; tap++)
        if (taps->all[tap].key)
            return true;
    return false;
}

bool taps_any_full(struct taps *taps)
{
    for (int tap = 0; tap < TAP_COUNT; tap++)
        if (taps->all[tap].key && !block_ring_next(&taps->all[tap].ring))
            return true;
    return false;
}

struct block_ring *taps_ring(struct taps *taps, int tap)
{
    return &taps->all[tap].ring;
}

float *taps_begin_write(struct taps *taps, int tap, int frames)
{
    struct tap *own = &taps->all[tap];
    struct ring_block *block = own->key ? block_ring_next(&own->ring) : NULL;
    if (!block) {
        own->missed_frames = own->key ? own->missed_frames + frames : 0;
        return NULL;
    }
    block->gap_frames = own->missed_frames;
    block->frames = frames;
    own->missed_frames = 0;
    return block->samples;
}
