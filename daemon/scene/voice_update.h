/* Decides whether a voice can play now, must wait, or has ended. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Ends the voice, or sets its `hold` and writes its row in the columns. It is called only for a voice that a
 * command has changed, or whose scheduled update is due. */
void voice_update(struct scene *scene, struct voice *voice);
