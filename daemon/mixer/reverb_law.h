/* What distance does to the sound that a voice sends to the reverb. It is what OpenAL would do if it knew the
 * distance, so that a game that comes from OpenAL keeps its balance. Pure functions. */
#pragma once

#include "daemon/scene/world.h"

/* In each law the reverb has already decayed for as long as the sound took to arrive. */
enum reverb_law {
    REVERB_LAW_1_19, /* high frequencies have decayed at their own rate */
    REVERB_LAW_1_24, /* it never falls below the direct sound, and the reverb's own air dulls it */
};

/* The law of the OpenAL Soft that gives this as its AL_VERSION. */
enum reverb_law reverb_law_of(const char *openal_version);

/* Turns down the `wet` and `wet_hf` of a positioned voice's sound. */
void reverb_law_apply(enum reverb_law law, const struct voice *voice, struct sound *sound);
