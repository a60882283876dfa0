/* The library's end of the memory that it shares with one daemon (protocol/wire/shared_frames.h). Whatever
 * does not fit, or comes before the daemon has started to use the memory, goes on the socket instead. Under
 * the library's lock. */
#pragma once

#include "protocol/wire/shared_frames.h"

/* All zero is no memory. */
struct shared_memory {
    struct shared_frames *shared;
    int fd; /* it is kept until the daemon has mapped it, for the last seal */
    bool is_sealed;
    bool is_in_use; /* the daemon has been seen to use it */
    uint32_t frame; /* the number of the last table */
    uint32_t batch_bytes_written, batch_bytes_read, events_read;
};

/* Makes the memory, and returns a descriptor of it for `hello`, or -1 if there can be none. */
int shared_memory_open(struct shared_memory *memory);
/* The daemon has mapped it. If this succeeds, send `wake`. */
bool shared_memory_seal(struct shared_memory *memory);
void shared_memory_close(struct shared_memory *memory);
/* For a child of fork, which does not inherit the mapping. */
void shared_memory_abandon(const struct shared_memory *memory);

/* Whether the daemon lives, and has sent nothing on the socket beyond the bytes that have been received. */
bool shared_memory_rules_out_news(struct shared_memory *memory, uint32_t socket_bytes);
/* Whether the daemon has died, and so has sent all that it ever will. */
bool shared_memory_shows_death(const struct shared_memory *memory);
/* Whether the daemon has taken a batch since the last call, which shows that it is not hung. */
bool shared_memory_shows_progress(struct shared_memory *memory);

/* Returns the next table, for the caller to fill, or NULL if the daemon has yet to read all three. */
struct shared_table *shared_memory_next_table(struct shared_memory *memory);
/* Gives that table its number. The batch that names this number must be sent next. */
uint32_t shared_memory_number_table(struct shared_memory *memory);

/* Adds a message that comes after `socket_bytes` of the socket. Returns false if it does not fit. */
bool shared_memory_put_batch(struct shared_memory *memory, const char *bytes, size_t size,
                             uint32_t socket_bytes);
/* After that, says whether the daemon must be sent `wake`. */
static inline bool shared_memory_must_wake(const struct shared_memory *memory)
{
    return !memory->shared->is_watching;
}

/* Whether there is an event that comes within `socket_bytes` of the socket. */
bool shared_memory_has_event(const struct shared_memory *memory, uint32_t socket_bytes);

/* Copies the next events, as far as they come within `socket_bytes` of the socket. Returns how many, or -1 if
 * the memory is damaged. */
int shared_memory_take_events(struct shared_memory *memory, uint32_t socket_bytes,
                              struct shared_event *copies, int most);
/* Says whether the daemon is to send `wake` with its next event. After true, look for events once more. */
void shared_memory_set_waiting(struct shared_memory *memory, bool is_waiting);
