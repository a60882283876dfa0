/* One client's instance limits, such as "at most three voices of this clip at once". The scene enforces them.
 * This file keeps the record that the voices of a limited clip share. That record is reference counted: after
 * the limit is removed, it lives until its last voice has gone. Loop thread only. */
#pragma once

#include "daemon/session/base/command_batch.h"
#include "daemon/session/base/request.h"

struct limits;

/* Returns NULL if memory has run out. */
struct limits *limits_open(struct command_batches *batches);
/* Call this after the voices have been freed. */
void limits_free(struct limits *limits);

/* Handles `limit`, for a clip or for a channel. */
bool limits_set(struct limits *limits, struct request *request);
/* Removes a clip's limit, if it has one. */
void limits_remove(struct limits *limits, uint64_t clip);

/* Takes a reference to a clip's limit, and returns it in the form that the scene reads. Returns NULL if the
 * clip has none, and limits_release accepts that. */
struct limit_group *limits_acquire(struct limits *limits, uint64_t clip);
void limits_release(struct limits *limits, struct limit_group *group);
