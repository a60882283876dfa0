/* The set of loops that a game posts whole, each frame. */
#pragma once

#include "client-lib/src/api/instance.h"

/* The voice ends or begins to fade out. If it was a key's, the reason decides when that key plays again. */
void loops_lose_voice(foley *audio, struct voice *voice, enum end_reason reason);
/* Starts the keys that wait and now have room. Returns whether it started any. */
bool loops_resume(foley *audio);
/* Seconds until loops_resume should be called, even if nothing happens meanwhile. */
double loops_timeout_s(const foley *audio);

void loops_finish(struct loops *loops);
