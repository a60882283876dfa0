/* Load shedding: when blocks take too long to mix, this lowers the number of real voices that the costliest
 * clients may have, so that the mix does not break up. It gives the voices back as soon as they fit. It reads
 * no clock, and sets only each world's `shed_cap` and `effect_cap`. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

struct shedding {
    int most; /* This is --voices. */
    int cap;  /* While any world is shed, all of them together have about this many voices. Otherwise `most`.
               */
    bool any_shed, any_effects_shed;
    float load;          /* This is the smoothed fraction of a block's duration that mixing it takes. */
    int settle_blocks;   /* After a change, nothing changes again until `load` has had this long to follow. */
    int crushing_blocks; /* This many blocks in a row have each taken several times as long as they last. */
    uint64_t times;
};

void shedding_init(struct shedding *shedding, int most);

/* Call this after each block, with the time that it took. */
void shedding_step(struct shedding *shedding, struct scene *scene, double took_s);
