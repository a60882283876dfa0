#include "daemon/engine/shedding.h"

#include <stdbool.h>
#include <sys/param.h>

/* These leave part of the core for the loop thread, the device thread and the sound server. */
#define HIGH_LOAD 0.8f
#define AIMED_LOAD 0.55f
#define LOW_LOAD 0.45f
#define RAISE_AFTER_S 0.5

enum { FEWEST_VOICES = 16 };

void shedding_init(struct shedding *shedding, int most)
{
    *shedding = (struct shedding){.most = most, .cap = most};
}

void shedding_step(struct shedding *shedding, double took_s, double block_s, int real_voices, int fade_blocks)
{
    /* A single slow block is probably the scheduler's doing, so it counts as a load of at most 1. */
    float load = (float)(took_s / block_s);
    bool sustained = shedding->load > HIGH_LOAD;
    shedding->load += (MIN(load, sustained ? 4 : 1) - shedding->load) / 8;
    if (shedding->settle_blocks > 0) {
        shedding->settle_blocks--;
    } else if (sustained && load > HIGH_LOAD && real_voices > FEWEST_VOICES) {
        int cap = (int)((float)real_voices * AIMED_LOAD / MIN(load, 2 * shedding->load));
        shedding->cap = MAX(cap, FEWEST_VOICES);
        shedding->settle_blocks = fade_blocks + 16;
        shedding->times++;
    }
    shedding->calm_s = shedding->load < LOW_LOAD ? shedding->calm_s + block_s : 0;
    if (shedding->calm_s >= RAISE_AFTER_S) {
        shedding->cap = MIN(shedding->cap + shedding->cap / 8 + 1, shedding->most);
        shedding->calm_s = shedding->load < LOW_LOAD / 2 ? RAISE_AFTER_S * 0.8 : 0;
    }
}
