/* The taps copy sound into rings, for clients that record it. Each copies the final mix, or the submixes of
 * the clients of one name. The audio thread writes the rings, and the loop thread reads them and sets what
 * each tap copies. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/output/backend/block_ring.h"

/* The first tap is for the final mix, and the others are for clients. */
enum { MIX_TAP = 0, CLIENT_TAPS = 8, TAP_COUNT = 1 + CLIENT_TAPS };

struct taps;

/* Returns NULL when memory has run out. */
struct taps *taps_open(const struct mixer_config *config);
void taps_close(struct taps *taps);

/* A tap is off while its key is 0. A client's tap has the `name_key` of its world, and MIX_TAP has any key.
 */
void taps_set_key(struct taps *taps, int tap, uint64_t key);
uint64_t taps_key(const struct taps *taps, int tap);
bool taps_any_on(const struct taps *taps);
/* Returns whether a tap that is on would lose the next frames. */
bool taps_any_full(struct taps *taps);
struct block_ring *taps_ring(struct taps *taps, int tap);

/* Audio thread. Returns where to write the frames, and the caller then commits them to the ring. It returns
 * NULL if the tap is off or its ring is full. Those frames are lost, and the next block records the gap. */
float *taps_begin_write(struct taps *taps, int tap, int frames);
