/* Renders the scene, a block at a time, on an OpenAL loopback device. Audio thread, except where noted. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/mixer/pool.h"
#include "daemon/scene/scene.h"

struct mixer_status {
    struct pool_counts pool;
    int cap; /* lower than was asked when the driver has too few sources */
    int reverbs;
    bool efx, hrtf;
    float peak, limiter_gain;
    uint64_t limited_blocks;
    char openal[64], resampler[64];
};

struct mixer;

/* Any thread. The first OpenAL call of a process greets the sound server, so this may be slow. */
struct mixer *mixer_open(const struct mixer_config *config, bool hrtf, struct fault *fault);
/* Makes it the calling thread's. This fails while a sound server holds OpenAL up. */
bool mixer_adopt(struct mixer *mixer);
/* At such a time, what OpenAL holds is left for the process's end. */
void mixer_close(struct mixer *mixer);

/* For the scene's stage. */
struct source *mixer_seat(struct mixer *mixer);
void mixer_release(struct mixer *mixer, const struct voice *voice, enum parting parting);
void mixer_forget(struct mixer *mixer, const struct world *world);

/* Renders the block at which the scene stands. A change of `hrtf` dips the volume, as OpenAL's
 * switch clicks. The caller holds the gate of openal_gate.h. */
void mixer_render(struct mixer *mixer, struct scene *scene, float volume, bool hrtf, float *block);

/* Takes a change of HRTF at once, if nothing sounds. */
void mixer_set_hrtf_if_silent(struct mixer *mixer, bool hrtf);
/* No source plays and no reverb rings. */
bool mixer_is_silent(const struct mixer *mixer);
/* The volume has faded to nothing. */
bool mixer_is_muted(const struct mixer *mixer);
const struct pool *mixer_pool(const struct mixer *mixer);
void mixer_status(const struct mixer *mixer, struct mixer_status *status);
