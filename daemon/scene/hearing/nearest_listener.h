/* Decides which of a world's listeners hears each voice, on a split screen. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* A listener takes a real voice from another once its distance is less than the other's times this. So a
 * voice that hovers half-way between two does not flutter. */
#define HANDOVER_MARGIN 0.95f

/* Returns the active listener that is nearest to the voice. The lowest index wins a tie, and so gets every
 * voice that is relative or 2D. */
int nearest_listener(const struct listeners *listeners, const struct voice_args *args);

/* Returns who hears the voice now. A voice without a source belongs wholly to the nearest listener. */
struct hearing nearest_listener_hearing(const struct listeners *listeners, const struct voice *voice);

/* Moves the voice one block's way toward its nearest listener, and has it refreshed until it is there. Call
 * it before the voice's speed and sound are worked out. Only a world that is split needs it. */
void nearest_listener_follow(const struct scene *scene, struct voice *voice);
