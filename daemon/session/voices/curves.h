/* One client's falloff curves, which say how a voice's gain falls with distance. Many voices can use one
 * curve, so a curve is reference counted: after it is unloaded, it lives until its last voice has gone. Loop
 * thread only. */
#pragma once

#include "daemon/session/base/command_batch.h"
#include "daemon/session/base/request.h"

struct curves;

/* Returns NULL if memory has run out. */
struct curves *curves_open(struct command_batches *batches);
/* Call this after the voices have been freed. */
void curves_free(struct curves *curves);

/* Handles `curve`, which defines a curve or changes it under the voices that use it. */
bool curves_define(struct curves *curves, struct request *request);
/* Frees the id for reuse. Returns false if there is no such curve. */
bool curves_unload(struct curves *curves, uint64_t id);

bool curves_contain(const struct curves *curves, uint64_t id);
int curves_count(const struct curves *curves);

/* Takes a reference to a curve, and returns it in the form that the scene reads. Returns NULL if there is no
 * such curve, and curves_release accepts that. */
struct falloff *curves_acquire(struct curves *curves, uint64_t id);
void curves_release(struct curves *curves, struct falloff *falloff);
