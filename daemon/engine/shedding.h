/* Under overload, fewer real voices instead of a mix that breaks up. A pure policy. */
#pragma once

#include <stdint.h>

struct shedding {
    int most, cap;
    float load; /* the share of a block's time that mixing it takes, smoothed */
    double calm_s;
    int settle_blocks;
    uint64_t times;
};

void shedding_init(struct shedding *shedding, int most);

/* After each block. `fade_blocks` is how long a shed voice still costs. */
void shedding_step(struct shedding *shedding, double took_s, double block_s, int real_voices,
                   int fade_blocks);
