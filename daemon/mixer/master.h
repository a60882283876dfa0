/* The last stage of the mix. It applies the master volume, limits each submix and adds them up. When the sum
 * is still too loud, the loudest submixes give way first. A last limiter on the sum catches what is left, so
 * that no sample passes 1. Audio thread.
 *
 * All these limiters look ahead over the same frames, so the mix is delayed only once: the last frames of
 * each block are held back until the next block has been rendered. */
#pragma once

#include "daemon/base/mixer_status.h"
#include "daemon/mixer/submix.h"

/* Finished frames. They start `first_sample` samples into the `samples` of each submix, and `samples` is
 * their sum. They are valid until the next block begins. */
struct finished {
    const float *samples;
    int first_sample, frames;
};

struct master;

/* `submixes` lists those in use. Returns NULL when memory has run out. */
struct master *master_open(const struct mixer_config *config, struct list *submixes);
void master_close(struct master *master);

/* Takes the newest block of every submix, and finishes all frames but the ones that it must hold back. The
 * volume takes the length of a fade to reach `volume`. */
struct finished master_process(struct master *master, float volume);
int master_held_frames(const struct master *master);
/* Finishes the frames that are held back, without waiting to see what follows them. */
struct finished master_flush(struct master *master);

/* Changes the volume with no fade, which would click unless the mix is silent. */
void master_set_volume_now(struct master *master, float volume);
/* Returns whether the volume has faded to zero, for the held frames too. */
bool master_is_muted(const struct master *master);
/* Lets go of the limiter's gain at once. The mix must be silent. */
void master_rest(struct master *master);
/* Fills in the peak and the limiters' figures. */
void master_status(const struct master *master, struct mixer_status *status);
