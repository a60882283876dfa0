/* An outlet is an OpenAL source at a fixed direction, through which one sum of the bed enters OpenAL. It
 * plays only while that sum sounds. Whichever thread has the device's context may call it.
 *
 * It loops a buffer that is one block long, and that is mapped into our memory and rewritten for every block.
 * A queue would have to stay at least a frame ahead so as not to run dry, which would delay the bed. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/openal.h"
#include "protocol/base/vec3.h"

/* What all the outlets of a device share. */
struct outlet_setup {
    const struct mixer_config *config;
    ALuint mute; /* This filter passes nothing. */
    void (*allocate)(ALuint buffer, ALenum format, const void *samples, ALsizei bytes, ALsizei rate,
                     ALuint access);
    void *(*map)(ALuint buffer, ALsizei offset, ALsizei bytes, ALuint access);
};

/* A zeroed outlet has no OpenAL source yet. */
struct outlet {
    ALuint source;
    float *block;
    int blocks_left; /* It stops after this many silent blocks, when its HRTF has rung out. */
};

/* Returns false if this OpenAL cannot map buffers. */
bool outlet_set_up(struct outlet_setup *setup, const struct mixer_config *config);

/* Call one of these two for each block, outside any deferral of OpenAL's updates. The first returns where to
 * write the block, or NULL if OpenAL has no memory. If `slot` is not 0, the sound goes only into that effect
 * slot. `direction` and `slot` must be the same every time. */
float *outlet_sound(struct outlet *outlet, const struct outlet_setup *setup, struct vec3 direction,
                    ALuint slot);
void outlet_rest(struct outlet *outlet, const struct outlet_setup *setup);
