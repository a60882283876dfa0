/* How a voice sounds to its listener: the 3D maths, and the gains of 2D voices too. These are pure functions
 * of the world and the voice, which the audio thread owns.
 *
 * A new property that changes how loud or how dull a voice is belongs in space_compute_sound. If it can make
 * the voice much quieter, it belongs in space_rank_gain too. */
#pragma once

#include "daemon/scene/records/attenuation.h"
#include "daemon/scene/records/world.h"

/* These return the index of the listener that hears the voice, and the distance at which it does. */
int space_listener(const struct world *world, const struct voice *voice);
float space_distance(const struct world *world, const struct voice *voice);

/* Returns the factor by which the doppler effect changes the voice's pitch. */
float space_doppler(const struct world *world, const struct voice *voice);
/* Returns the factor by which distance, the cone and the limits on gain change space_rank_gain. The ranking
 * needs it only for the voices that columns.h calls shaped. */
float space_shape(const struct world *world, const struct voice *voice, double time_s);

/* Returns the gain by which the voice is ranked: the most that its own gain, fades and muffling will let
 * through from now on. */
float space_rank_gain(const struct voice *voice, double time_s);

/* Works out every factor of the voice's gain, and from those its sound. */
void space_compute_sound(const struct world *world, const struct voice *voice, double time_s,
                         struct levels *levels, struct sound *sound);
/* Does the same for a pass over thousands of voices. It leaves out their `send` and `sends` where zones would
 * make those costly. */
void space_estimate_sound(const struct world *world, const struct voice *voice, double time_s,
                          struct levels *levels, struct sound *sound);
