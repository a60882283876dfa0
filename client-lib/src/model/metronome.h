/* Tells the game of each beat exactly once. While a daemon plays a voice, the beats come from there. At other
 * times, and on a daemon of level 1, they are worked out here from the voice's playhead, and so are the cues
 * that fall due. Times are on the game's clock. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* `is_current` is false for a beat from before the voice's last seek. */
void metronome_take_beat(struct voices *voices, struct voice *voice, const struct beat_args *beat,
                         bool is_current);

/* Reports the beats, and makes the cues happen, that have come by now and that no daemon looks after. */
void metronome_pass_time(struct voices *voices);

/* Schedules a fade of a channel's gain for a voice's next beat or bar. A daemon holds such a fade only as a
 * time, so metronome_follow_beats must be called before each frame is sent, to correct that time. */
void metronome_schedule_gain(struct voices *voices, const struct channel_args *args,
                             const struct voice *conductor, enum quantize quantize);
void metronome_follow_beats(struct voices *voices);

/* For a daemon of level 1, which knows no beats: turns each start that waits for a beat into a start at the
 * time for which that beat is expected. */
void metronome_fix_starts(struct voices *voices);
