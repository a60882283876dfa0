/* Works out where a voice is in its sound, with no round trip to the daemon. In an outage a voice keeps the
 * speed that it had, and only the game's pause, seek, pitch and stop change that. Times are on the game's
 * clock. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"
#include "protocol/rules/timeline.h"

/* The voice's own pitch, times that of its channels. */
double playhead_pitch(const struct mix *mix, const struct voice *voice, double time_s);

/* Seconds into the sound, counting through repeats. */
double playhead_offset(const struct mix *mix, const struct voice *voice, double time_s);
/* Whether any of it has played since it was started, or since its last seek. */
bool playhead_has_begun(const struct mix *mix, const struct voice *voice, double time_s);
/* When the voice ends if it runs on as it is. That is infinite if it never does, or its length is unknown. */
double playhead_end_s(const struct mix *mix, const struct voice *voice, double now_s);
/* Returns false while the sound's length is unknown. */
bool playhead_timeline(const struct voice *voice, struct timeline *timeline);

/* Restates the playhead as of now. Call it before changing anything that the voice's speed depends on. */
void playhead_settle(const struct mix *mix, struct voice *voice, double now_s);
/* Call it after changing anything that can pause the voice. */
void playhead_update_pause(const struct mix *mix, struct voice *voice, double now_s);

/* What foley_get_voice reports. */
foley_voice_info playhead_describe(const struct mix *mix, const struct voice *voice, double now_s);
