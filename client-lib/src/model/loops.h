/* The set of loops that a game posts whole, each frame, with foley_set_loops. Each emitter in the set has a
 * key, and this file keeps one voice playing for each key. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* An array of emitters that lie `stride` bytes apart. */
struct emitters {
    const char *bytes;
    size_t count, stride;
};

/* Returns NULL when memory has run out. */
struct loops *loops_make(struct voices *voices);
/* Forgets all keys, once their voices have been freed. */
void loops_clear(struct loops *loops);
/* Takes NULL. */
void loops_free(struct loops *loops);

/* Starts the new keys, stops the missing ones and moves the rest. If an emitter is bad, the others still
 * apply and the call fails. */
bool loops_replace(struct loops *loops, const struct emitters *emitters);
/* The id of the voice that plays a key now, or 0. */
uint64_t loops_find_voice(const struct loops *loops, uint64_t wanted);
/* A clip that had failed has a sound now, so the keys that it silenced start again when they are next posted.
 */
void loops_retry_clip(struct loops *loops, const struct clip *clip);

/* Starts the keys that have lost their voices and now have room. Returns whether it started any. */
bool loops_resume(struct loops *loops);
/* Seconds until loops_resume should be called again, even if nothing happens meanwhile. */
double loops_timeout_s(const struct loops *loops);
