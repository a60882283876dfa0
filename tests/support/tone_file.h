/* An Ogg Vorbis file of one tone, for tests that need a file but do not test decoding. Test thread. */
#pragma once

#include "tests/support/rig.h"

/* Writes the file into the sandbox, and returns its path. */
const char *save_tone(const char *name, double hz, double seconds);

/* Has each game load a file of a 500 Hz tone thirty times and play the last of those clips. Checks that every
 * game is heard, and that none has lost its connection. */
void load_and_play(const char *path);
