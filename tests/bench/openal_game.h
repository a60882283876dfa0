/* The rival that most games would use: OpenAL Soft inside the game, with recycled sources and deferred
 * updates. */
#pragma once

#include "daemon/base/openal.h"
#include "tests/bench/bench.h"

enum { SHOT_SOURCES = 64 };

struct openal_game {
    ALCdevice *device;
    ALuint loops[LOOPS], shots[SHOT_SOURCES], shot;
    int next_shot;
};

/* On the default device if `attributes` is NULL, and otherwise on a loopback device. */
void openal_game_open(struct openal_game *game, const ALCint *attributes);
ALuint openal_game_buffer(const float *samples, int frames);
/* Gives a source Foley's default falloff and air. `slot` may be 0. */
void openal_game_set_up_loop(ALuint source, ALuint buffer, ALuint slot);
void openal_game_start_loops(struct openal_game *game, int count, ALuint buffer, ALuint slot);
void openal_game_frame(struct openal_game *game, const foley_listener *listener,
                       const foley_emitter *emitters, int shots);

/* Test sounds that both sides play, at RATE. */
float *hum_samples(double level);
