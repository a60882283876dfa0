/* The few things inside the library that tests must see or move. The library and the daemon use some of the
 * same names, so tests.mk hides all of the library's but these and the public ones. */
#pragma once

#include "foley.h"

#include <stdbool.h>

const struct model *library_model(foley *game);
/* A voice's properties, with its position and velocity up to date. */
struct voice_args library_voice_args(foley *game, uint64_t voice);
/* The library's own count of seconds into the sound, before it is cut to the sound's length. */
double library_voice_offset_s(foley *game, uint64_t voice);
bool library_has_unsent_changes(foley *game, foley_voice voice);
foley_voice library_newest_voice(foley *game);
double library_now_s(foley *game);
/* Moves the game's clock on. On the manual clock, nothing else does that in an outage. */
void library_skip_time(foley *game, double seconds);

/* Whether its socket is open, even if the daemon has not answered yet. */
bool library_has_socket(foley *game);
bool library_has_standby(foley *game);
/* Of the clips: how many the daemon has been sent, and how many of those it has not answered for. */
int library_sent_clips(foley *game);
int library_unanswered_clips(foley *game);

/* Whether a file stream opened so recently that it would be blamed for a daemon's death. */
bool library_stream_is_suspect(foley *game, foley_voice stream);
void library_prolong_suspicion(foley *game, foley_voice stream, double seconds);

/* Gives the order in which the voices would be restored, and returns how many there are. It empties the
 * backlog of them, so use it only on a game that will meet no daemon. */
int library_restore_order(foley *game, uint64_t *voices, int most);
