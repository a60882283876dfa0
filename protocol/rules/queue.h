/* How long the queue of a fed stream is. Any thread. */
#pragma once

#include <stdint.h>

#define MAX_QUEUE_S 10.0

/* The queue that was asked for, or if that is too short to play without gaps, the shortest that does.
 * `block_s` is the length of the daemon's block. */
double queue_that_works_s(double queue_s, double block_s, float pitch);

int64_t queue_frames(double queue_s, int rate);
