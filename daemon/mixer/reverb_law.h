/* Works out how distance lowers the sound that a voice sends to the reverb. OpenAL would do this itself if it
 * knew the distance. The formulas are the same as OpenAL's, so that a game that comes from OpenAL keeps its
 * balance. These are pure functions, for the audio thread. */
#pragma once

#include "daemon/scene/world.h"

/* The formula depends on OpenAL Soft's version. In both, the reverb has already decayed for as long as the
 * sound took to arrive. */
enum reverb_law {
    REVERB_LAW_1_19, /* High frequencies have decayed at their own rate. */
    REVERB_LAW_1_24, /* It never falls below the direct sound, and the reverb's own air dulls it. */
};

/* Returns the law of the OpenAL Soft that has this AL_VERSION. */
enum reverb_law reverb_law_of(const char *openal_version);

/* Turns down the `wet` and `wet_hf` of a positioned voice's sound. */
void reverb_law_apply(enum reverb_law law, const struct voice *voice, struct sound *sound);
