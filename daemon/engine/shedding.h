/* Load shedding: when blocks take too long to mix, this lowers the cap on real voices, so that the mix does
 * not break up. It raises the cap again when there is time to spare. It only does arithmetic, on any one
 * thread. */
#pragma once

#include <stdint.h>

struct shedding {
    int most, cap;
    float load; /* This is the smoothed fraction of a block's duration that mixing it takes. */
    /* The load has been low for this long. */
    double calm_s;
    /* The cap is not lowered again for this many blocks. */
    int settle_blocks;
    uint64_t times;
};

void shedding_init(struct shedding *shedding, int most);

/* Call this after each block. `fade_blocks` is how long a voice that was shed still takes time to mix. */
void shedding_step(struct shedding *shedding, double took_s, double block_s, int real_voices,
                   int fade_blocks);
