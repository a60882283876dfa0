/* Limits on the instances of a clip or a channel, and on how soon it may start again. Audio thread. */
#pragma once

#include "daemon/scene/world.h"

/* Counts the voice in, ending others to make room. Returns why it is refused instead, or NULL. */
const char *groups_admit(struct scene *scene, struct voice *voice);

/* A voice that was not to start at once faces the limits only when it does start. This puts it in its world's
 * `starting` list, which is in the order of the starts. */
void groups_queue(const struct scene *scene, struct voice *voice);

/* From now on the voice does not count. Harmless for one that is not counted. */
void groups_leave(struct voice *voice);
