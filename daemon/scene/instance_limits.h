/* Enforces the limits on how many voices of a clip or a channel may play at once, and on how soon another may
 * start. Checking a voice against them is called admitting it. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Admits the voice, ending others if that is needed to make room. Returns NULL, or the reason why the voice
 * is refused. */
const char *instance_limits_admit(struct scene *scene, struct voice *voice);

/* A voice that does not start at once is admitted only when it does start. This puts such a voice in its
 * world's `starting` list, which is kept in the order of the starts. */
void instance_limits_queue(struct scene *scene, struct voice *voice);
