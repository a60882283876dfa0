/* Decides the length of a fed stream's queue, which holds the samples that the game has pushed and the daemon
 * has not yet played. The library and the daemon must arrive at the same length. Any thread may call these
 * functions. */
#pragma once

#include <stdint.h>

#define MAX_QUEUE_S 10.0
/* A queue below this length needs protocol level 2, and a client that refills it as soon as there is room. */
#define SHORT_QUEUE_S 0.05
/* This is 0.02, with room for the error of a float. */
#define MIN_QUEUE_S 0.019999

/* Returns `queue_s`, the length that the client asked for. If that is too short to play without gaps, it
 * returns the shortest length that is not. `block_s` is the length of the daemon's block. */
double queue_that_works_s(double queue_s, double block_s, float pitch);

int64_t queue_frames(double queue_s, int rate);
