/* Where each voice is, worked out from its last anchor with no round trip. In an outage a voice keeps its
 * anchored speed, and only the game's pause, seek, pitch and stop change that. Times are on the
 * game's clock. */
#pragma once

#include "client-lib/src/api/instance.h"
#include "protocol/rules/timeline.h"

double clock_daemon_now(const struct clock *clock);
/* The game's clock, which never goes back. */
double clock_now(foley *audio);

/* Its own pitch with its channels'. */
double position_pitch(const foley *audio, const struct voice *voice, double time_s);

double position_offset(const foley *audio, const struct voice *voice, double time_s);
/* Whether any of it has played since it was started, or last sought. */
bool position_has_begun(const foley *audio, const struct voice *voice, double time_s);
/* False while the sound's length is unknown. */
bool position_timeline(const struct voice *voice, struct timeline *timeline);

/* Moves the anchor to now. Call it before changing anything that the voice's speed depends on. */
void position_settle(const foley *audio, struct voice *voice, double now_s);
void position_settle_all(foley *audio);
/* Call these after a change to what pauses voices. */
void position_repause(const foley *audio, struct voice *voice, double now_s);
void position_repause_all(foley *audio);

/* `at` is on the game's clock. */
void position_take_anchor(const foley *audio, struct voice *voice, const struct anchor_args *anchor);

/* When a voice that runs on as it is ends; infinite if it never does, or if that is unknown. */
double position_end_s(const foley *audio, const struct voice *voice, double now_s);
