/* The sums into which the bed's voices are added, and their way out. Each point of the grid has a bus. So do
 * the left and the right speaker, for 2D sounds and for what head.h makes of the points. Each effect slot has
 * four, which hold its input as first-order ambisonics: the whole sound, and that sound times each coordinate
 * of its direction. One thread at a time. */
#pragma once

#include "daemon/mixer/bed/grid.h"
#include "daemon/mixer/bed/outlet.h"

enum { BUS_LEFT = GRID_POINTS, BUS_RIGHT };

/* An OpenAL context has this many effect slots. Each is fed from both ends of the three axes. */
enum { BUS_SLOTS = 64, OUTLETS_A_SLOT = 6 };
/* The buses may need this many OpenAL sources. */
enum { BUS_OUTLETS = GRID_POINTS + BUS_SLOTS * OUTLETS_A_SLOT };

struct buses;

/* This needs the context. `hrtf` says whether the device has it. Returns NULL when memory has run out. */
struct buses *buses_open(const struct outlet_setup *setup, bool hrtf);
void buses_close(struct buses *buses);

/* Returns the first of the slot's four buses. */
int buses_of_slot(struct buses *buses, ALuint slot);

/* Adds frames from the start of the next block, at most a fade's length of them. Their gain in each bus moves
 * in a straight line from one set of shares to the other. */
void buses_add(struct buses *buses, const float *samples, int frames, const struct shares *from,
               const struct shares *to);

/* Hands the next block to the outlets. This needs the device's context. */
void buses_send(struct buses *buses);
/* Adds the left and the right bus to the block that OpenAL has rendered. */
void buses_add_2d(struct buses *buses, float *block);
/* Returns whether any bus or outlet sounded in that block. */
bool buses_sounded(const struct buses *buses);
