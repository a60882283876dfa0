/* The tap copies the final mix into a ring, for clients that record it. The audio thread writes the ring, and
 * the loop thread reads it and turns the tap on and off. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/output/block_ring.h"

struct tap;

/* Returns NULL when memory has run out. */
struct tap *tap_open(const struct mixer_config *config);
void tap_close(struct tap *tap);

void tap_set_on(struct tap *tap, bool on);
bool tap_is_on(const struct tap *tap);
struct block_ring *tap_ring(struct tap *tap);

/* Audio thread. Returns whether the frames went into the ring. Frames that find it full are lost, and the
 * next block records the gap. */
bool tap_write(struct tap *tap, const float *samples, int frames);
