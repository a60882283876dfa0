/* A row of evenly spaced one-shots, for tests of scheduled starts. Test thread. */
#pragma once

#include "tests/support/rig.h"

enum { SHOTS = 8, SHOT_CHANNEL = 3 };

#define SHOT_SPACING_S 0.25
#define SHOT_LEVEL 0.2

/* Schedules SHOTS voices of the clip, the first of them `first_s` from now, and stores their handles. */
void schedule_shots(foley *game, foley_clip clip, double first_s, foley_voice *voices);

/* Checks that the output holds `count` shots, each 0.05 s long and at SHOT_LEVEL. The first is due `first_s`
 * into the output, and each may be early or late by `frames_off`. */
void assert_shots(struct samples output, double first_s, int count, double frames_off);
