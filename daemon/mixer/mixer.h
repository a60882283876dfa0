/* Renders the scene, a block at a time, on an OpenAL loopback device, which mixes into memory instead of a
 * sound card. This is the only header of the mixer that other folders include. Audio thread, except where
 * noted.
 *
 * While a sound server is hung, OpenAL can be blocked for every thread: see base/openal_lock.h. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/mixer_status.h"
#include "daemon/scene/scene.h"

struct mixer;

/* Any thread. The first OpenAL call of a process connects to the sound server, so this may be slow. */
struct mixer *mixer_open(const struct mixer_config *config, bool hrtf, struct fault *fault);
/* Any thread. If OpenAL is blocked, its objects are not freed, and last until the process ends. */
void mixer_close(struct mixer *mixer);

/* A thread must attach before it uses the mixer, and detach before it ends. Attaching fails while OpenAL is
 * blocked. */
bool mixer_attach_thread(struct mixer *mixer);
void mixer_detach_thread(void);

/* These implement struct scene_hooks. */
struct source *mixer_acquire_source(struct mixer *mixer);
void mixer_release_source(struct mixer *mixer, const struct voice *voice, enum release_mode mode);
double mixer_source_lead(const struct source *source);
void mixer_forget_world(struct mixer *mixer, const struct world *world);

/* Returns false while OpenAL is blocked. If it returns true, the caller must go on to mixer_render. */
bool mixer_begin_block(void);
/* Renders the block that starts at the scene's `now`. It may exchange a voice's source for another. When
 * `hrtf` changes, the volume fades out and in again, because OpenAL's switch clicks. */
void mixer_render(struct mixer *mixer, struct scene *scene, float volume, bool hrtf, float *block);

/* Applies a change of HRTF at once, if nothing is sounding. */
void mixer_set_hrtf_if_silent(struct mixer *mixer, bool hrtf);
/* Returns whether no source is playing and no reverb is ringing. */
bool mixer_is_silent(const struct mixer *mixer);
/* Returns whether the master volume has faded to zero. */
bool mixer_is_muted(const struct mixer *mixer);
/* Returns the most voices that can be real at once. */
int mixer_cap(const struct mixer *mixer);
const struct pool_counts *mixer_pool_counts(const struct mixer *mixer);
void mixer_status(const struct mixer *mixer, struct mixer_status *status);
/* Returns the largest sample of a real voice near a place, for the meters. */
float mixer_voice_peak(const struct voice *voice, double place);
