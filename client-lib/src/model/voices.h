/* Starts and ends voices. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

void voices_init(struct voices *voices, struct context *context, struct mix *mix, struct clips *clips,
                 struct curves *curves);
void voices_finish(struct voices *voices);

/* Makes a voice that has no sound yet. The caller gives it a clip, an asset or a feed. */
struct voice *voice_make(struct voices *voices, enum voice_kind kind, const struct voice_args *args);
/* Plays the clip or set that `args` names, and writes a set's draw into `args`. Returns the voice's id, or 0.
 * The voice may have ended already, for example because the world is paused. */
uint64_t voice_play(struct voices *voices, enum voice_kind kind, struct voice_args *args);

/* Tells the game why the voice has ended, and frees it. Its followers start at `time_s`. */
void voice_end(struct voices *voices, struct voice *voice, enum end_reason reason, const char *message,
               double time_s);
/* With no fade, the voice ends at once. */
void voice_stop(struct voices *voices, struct voice *voice, double fade_s);
/* Stops the voices in a mask of channels: all of them, or only the one-shots. */
void voices_stop(struct voices *voices, uint64_t channels, bool only_one_shots, double fade_s);
