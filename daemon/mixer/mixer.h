/* Renders the scene, a block at a time. Each client that sounds has a submix (submix.h), and master.h adds
 * these up. This is the only header of the mixer that other folders include. Audio thread, except where
 * noted.
 *
 * While a sound server is hung, OpenAL can be blocked for every thread: see base/openal_lock.h. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/mixer_status.h"
#include "daemon/base/seam.h"
#include "daemon/scene/records/scene.h"

/* What the operator and the sound device say about HRTF. */
struct hrtf_setting {
    enum hrtf_mode mode; /* Unless this is HRTF_AUTO, it overrules the clients' wishes. */
    bool headphones;     /* This decides for a client whose wish is HRTF_AUTO too. */
};

/* Frames of the final mix. They are valid until the next mixer_render or mixer_flush. */
struct mixed {
    const float *samples;
    int frames;
};

struct mixer;

/* Any thread. The first OpenAL call of a process connects to the sound server, so this may be slow. */
struct mixer *mixer_open(const struct mixer_config *config, struct hrtf_setting hrtf, struct fault *fault);
/* Any thread. If OpenAL is blocked, its objects are not freed, and last until the process ends. */
void mixer_close(struct mixer *mixer);

/* These implement struct scene_hooks. */
struct source *mixer_acquire_source(struct mixer *mixer);
void mixer_release_source(struct mixer *mixer, const struct voice *voice, enum release_mode mode);
double mixer_source_lead(const struct source *source);
int64_t mixer_source_read_until(const struct source *source);
void mixer_forget_world(struct mixer *mixer, const struct world *world);

/* The voices whose mode changes cross over to a second device, starting with the next block. */
void mixer_set_hrtf(struct mixer *mixer, struct hrtf_setting hrtf);

/* The caller must go on to mixer_render. This returns false while OpenAL is blocked, and then no voice may be
 * real in the block. */
bool mixer_begin_block(struct mixer *mixer);
/* Renders the block that starts at the scene's `now`. It may exchange a voice's source for another. The
 * limiters hold back the last frames that have been rendered, so the result starts with those of the block
 * before. If none were held, it is shorter than a block. */
struct mixed mixer_render(struct mixer *mixer, struct scene *scene, float volume);
int mixer_held_frames(const struct mixer *mixer);
/* Returns the held frames. The limiters then get no warning of a loud start to the next block. */
struct mixed mixer_flush(struct mixer *mixer);
/* Writes the part that the clients of one name have in the last result, from the frame `first` of it. */
void mixer_read_client(const struct mixer *mixer, uint64_t name_key, int first, int frames, float *samples);
/* Returns one world's part in the last result, or NULL if that is silent. */
const float *mixer_world_samples(const struct mixer *mixer, const struct world *world);

/* Call this instead of rendering while the output is suspended. It frees what only sound needs, and keeps a
 * device ready for each client's mode. */
void mixer_rest(struct mixer *mixer, const struct scene *scene);

/* Returns whether no source is playing, no effect is ringing and no sound is held back. */
bool mixer_is_silent(const struct mixer *mixer);
/* Returns whether the master volume has faded to zero. */
bool mixer_is_muted(const struct mixer *mixer);
/* Returns the law of the OpenAL that is in use. */
enum send_law mixer_send_law(const struct mixer *mixer);
/* Returns the most voices that can be real at once. */
int mixer_cap(const struct mixer *mixer);
const struct pool_counts *mixer_pool_counts(const struct mixer *mixer);
/* `status->hrtf` says whether a client with the wish `hrtf_asked` gets HRTF, so fill that in first. */
void mixer_status(struct mixer *mixer, const struct scene *scene, struct mixer_status *status);
struct submix_status mixer_submix_status(const struct mixer *mixer, const struct world *world);
/* Returns the largest sample of a real voice near a place, for the meters. */
float mixer_voice_peak(const struct voice *voice, double place);

/* In a handover, these say how a source can be passed on, and make a voice's new source go on from there. */
struct seam mixer_source_seam(const struct source *source);
void mixer_join_source(struct mixer *mixer, struct voice *voice, struct seam seam, struct seam_fade fade,
                       int64_t now);
