/* Decides whether a stream, or a clip that is still loading, has the frames to play on, and what it does when
 * it has too few. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Takes the frames that a fed stream's client has added, by a message or in the shared ring. */
void voice_take_fed_frames(const struct scene *scene, struct voice *voice);
/* Asks for the frames that the voice will need. Returns `hold`, or HOLD_STARVED if only a lack of frames
 * holds it. */
enum hold voice_check_supply(struct scene *scene, struct voice *voice, enum hold hold);

/* Keeps a real stream supplied while its world is not live, and changes nothing else about it. */
void voice_keep_streaming(struct scene *scene, struct voice *voice);
