/* The set of loops that a game posts whole, each frame. */
#pragma once

#include "client-lib/src/state.h"

void loops_finish(struct loops *loops);
