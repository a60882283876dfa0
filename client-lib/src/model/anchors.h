/* Keeps a voice's playhead in step with the daemon that plays it. An anchor is the daemon's word that a voice
 * is at some offset at some time, and runs at some speed. The daemon sends one only when the voice strays
 * from where the library would put it, so the library needs none of the daemon's logic. Times are on the
 * game's clock. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* The voice is being sent to a daemon. This adds to `start`, its message, the fields that say when and where
 * it starts. A new voice starts from its beginning. One that was heard before, or that has run on through an
 * outage, starts from where it is by now. */
void anchor_start(const struct voices *voices, struct voice *voice, double now_s, struct voice_args *start);
/* Does the same for the standby daemon of a handover, and leaves the voice as it is. `is_new` says that the
 * game has only just made the voice, so that both daemons start it from its beginning. */
void anchor_start_standby(const struct voices *voices, const struct voice *voice, bool is_new, double now_s,
                          struct voice_args *start);

/* A seek is being sent to the daemon, so it takes effect now. */
void anchor_seek(struct voice *voice, double now_s);

/* `is_loading` says that the daemon has yet to load the voice's sound. */
void anchor_take(const struct voices *voices, struct voice *voice, const struct anchor_args *anchor,
                 bool is_loading);

/* There is no daemon. If there was one, it was last known to be playing at `since_s`. */
void anchor_lose_daemon(const struct voices *voices, struct voice *voice, double since_s);
