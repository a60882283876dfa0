/* Limits on the instances of a clip or a channel, and on how soon it may start again. Audio thread. */
#pragma once

#include "daemon/scene/world.h"

/* Counts the voice in, ending others to make room. Returns why it is refused instead, or NULL. */
const char *groups_admit(struct scene *scene, struct voice *voice);

/* Harmless for a voice that is not counted. */
void groups_leave(struct voice *voice);
