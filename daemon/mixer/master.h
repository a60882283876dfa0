/* The last stage of the mix: the master volume, and then a limiter. Audio thread.
 *
 * OpenAL's own limiter delays the mix by 1 ms, overshoots, and takes 10 s to recover from an overload. This
 * one looks ahead only within the block, and never lets a sample pass 1. While it is not limiting, it leaves
 * every sample exactly as it is. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/mixer_status.h"

struct master;

/* Returns NULL when memory has run out. */
struct master *master_open(const struct mixer_config *config);
void master_close(struct master *master);

/* Processes a block in place. The volume takes the length of a fade to reach `volume`. */
void master_process(struct master *master, float *block, float volume);
/* Changes the volume with no fade, which would click unless the mix is silent. */
void master_set_volume_now(struct master *master, float volume);

bool master_is_muted(const struct master *master);
/* Fills in the peak and the limiter's figures. */
void master_status(const struct master *master, struct mixer_status *status);
