/* How the listener's head changes a sound from each point of the grid, on a device with HRTF. The responses
 * are recorded from that device, so they are right for any HRTF and any version of OpenAL. Applying one here
 * costs a fraction of what an outlet would, because it never changes. One thread at a time. */
#pragma once

#include "daemon/base/mixer_config.h"

/* OpenAL's longest response, with its delay, has this many frames. */
enum { HEAD_FRAMES = 192 };
/* head_add may add silence to this many frames more. */
enum { HEAD_SLACK_FRAMES = 32 };

struct head;

/* This needs the context of a stereo device on which nothing plays, and takes about 10 ms. Returns NULL if
 * memory has run out, or if the user's OpenAL settings make a response too long. */
struct head *head_record(const struct mixer_config *config);
void head_free(struct head *head);

/* Adds what an ear hears of a block from a point to `sum`, and returns how many frames that is. */
int head_add(struct head *head, int point, int ear, const float *block, float *sum);
