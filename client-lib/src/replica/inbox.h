/* Applies the daemon's events about voices and clips to the model. Nothing in them is trusted: an event about
 * something that this daemon was never sent is ignored. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/backlog.h"
#include "protocol/wire/shared_frames.h"
#include "protocol/wire/unpack.h"

/* Reads the fields that this library knows, and passes over any that a later daemon has added. */
bool inbox_unpack(const struct table *table, const msgpack_object *map, void *args);
/* Reads an error's code and message into the fault. This cannot fail. */
void inbox_unpack_error(const msgpack_object *map, struct error_args *error, struct fault *fault);

/* Starts to fetch a voice's records into the cache. Done for all of a frame's events before any is taken, it
 * lets their misses overlap. Any id is safe. */
void inbox_expect_voice(const struct backlog *backlog, uint64_t id, bool has_ended);
/* Takes `ended`, `anchor` or `played`, whose arguments have been checked against their table. */
void inbox_take_voice_event(struct backlog *backlog, enum event event, const union frequent_event *args,
                            double clock_shift_s);
void inbox_take_beat(struct backlog *backlog, const msgpack_object *map, double clock_shift_s);
void inbox_take_cue(struct backlog *backlog, const msgpack_object *map, double clock_shift_s);
/* The standby daemon has taken over, so what it has said of the voices now counts. The model takes each end,
 * beat and cue only once, whichever daemon reports it first. */
void inbox_take_held_events(struct backlog *backlog, double clock_shift_s);
void inbox_take_loaded(struct backlog *backlog, const msgpack_object *map);
/* `method` is the one that failed. */
void inbox_take_error(struct backlog *backlog, enum method method, const struct error_args *error,
                      const struct fault *fault);

/* Whether the daemon that has answered `hello` has the same traits as the last, and a real clock that is
 * level with CLOCK_MONOTONIC. A spare's is, and so is that of a daemon that has just started. */
bool inbox_is_fresh_twin(const struct daemon_traits *last, const struct welcome_args *welcome,
                         const struct clock_args *clock);
