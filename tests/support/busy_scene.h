/* The busy scene: 256 loops that move about a walking listener, in a room with reverb. The benchmarks time
 * it, and tests judge how it sounds. It is the same on every run. Test thread.
 *
 * The loops are spread evenly over the distances from 2 to 60 m, which is the whole range of the default
 * falloff. Each goes round a circle of its own, so it comes nearer and goes away, and the order of loudness
 * keeps changing. They play eight 16-bit clips at 44.1 kHz, from a low engine to a high hiss, each loop at
 * its own pitch and from its own offset. All the clips are equally loud and the gains differ by at most 6 dB,
 * so little but its distance makes a loop quiet. */
#pragma once

#include "tests/support/rig.h"

enum { BUSY_VOICES = 256, BUSY_CLIPS = 8, BUSY_CLIP_RATE = 44100 };

#define BUSY_REVERB "generic"

struct busy_scene {
    foley_clip clips[BUSY_CLIPS];
    foley_sound sounds[BUSY_VOICES];
    foley_listener listener;
    foley_emitter emitters[BUSY_VOICES];
};

/* Loads the clips and turns on the reverb. The daemon needs --voices 256 to mix the whole scene. With a NULL
 * game this only describes the scene, for another player. The scene is freed when the sandbox closes. */
struct busy_scene *busy_scene_open(foley *game);
/* Puts the listener and the emitters where they are at this time. */
void busy_scene_move(struct busy_scene *scene, double time_s);
/* Gives them to the library, as a game does in each frame. It does not call foley_update. */
void busy_scene_post(const struct busy_scene *scene, foley *game);

struct busy_clip {
    const int16_t *samples; /* mono, and freed when the sandbox closes */
    int frames;
};

/* Voice `i` plays clip `i % BUSY_CLIPS`. */
struct busy_clip busy_clip(int number);
