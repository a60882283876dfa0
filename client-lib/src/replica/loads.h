/* A load is a clip or a file stream whose descriptor has been sent to the daemon. This file limits how many
 * are unanswered at once, and finds the file to blame when daemons keep dying. Under the library's lock. */
#pragma once

#include "client-lib/src/model/loaded/assets.h"
#include "client-lib/src/replica/link/connection.h"
#include "client-lib/src/replica/records.h"

/* Returns NULL when memory has run out. */
struct loads *loads_make(struct assets *assets, struct connection *connection);
/* Takes NULL. */
void loads_free(struct loads *loads);

/* A daemon has answered, and said how many loads it takes at once. */
void loads_gain_daemon(struct loads *loads, int at_once);
/* Call it before each batch. It decides how many loads may be unanswered after that batch. */
void loads_begin_batch(struct loads *loads, bool is_standby);

/* Whether a load that no voice is waiting for could be started now. */
bool loads_have_room(const struct loads *loads);
/* Tries to give the record's descriptor to the connection. `is_wanted` says that a voice waits for it. On
 * success, the caller must write its message. Otherwise its asset has failed, or it is to be tried later. */
bool loads_start(struct loads *loads, struct record *record, bool is_wanted);

/* The daemon's two answers. */
void loads_succeed(struct loads *loads, struct record *record, const struct loaded_args *facts);
void loads_fail(struct loads *loads, struct record *record, const struct fault *fault);
/* The daemon has finished with the record, which need not be a load, and it is to be sent again. */
void loads_take_back(struct loads *loads, struct record *record);

/* The record's object is being removed, or is losing its asset. Harmless if it is no load. */
void loads_cancel(struct loads *loads, struct record *record);

/* A daemon reads on until it has heard that a load is cancelled, and would take bytes that vanish for a
 * damaged file. So the bytes of a cancelled load are kept in the store. This counts such loads. */
size_t loads_cancelled_count(const struct loads *loads);
/* The daemon has finished with the oldest `count` of them. */
void loads_release_cancelled(struct loads *loads, size_t count);

/* Clears from suspicion the streams that the daemon has survived opening. `now_s` is on CLOCK_MONOTONIC. */
void loads_pass_time(struct loads *loads, double now_s);
/* The daemon has gone. `has_died` is false if it only hung, or ended in good order. */
void loads_lose_daemon(struct loads *loads, bool has_died);

/* Why loads cannot be started now. Its code is FAULT_NONE if they can. */
const struct fault *loads_problem(const struct loads *loads);
/* Call it when nothing is left to load. */
void loads_clear_problem(struct loads *loads);
