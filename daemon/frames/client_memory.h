/* The daemon's end of one client's shared memory (protocol/wire/shared_frames.h). The client can write any
 * of it at any time. So whatever is read is copied first and then checked, and the daemon's own counts are
 * kept out of the client's reach. Loop thread, except where noted. */
#pragma once

#include "protocol/wire/reader.h"
#include "protocol/wire/shared_frames.h"

struct client_memory;

/* Maps the memfd that came with `hello`, and takes the descriptor if it succeeds. Nothing is read or written
 * until client_memory_start, because the client has yet to add the last seal. */
struct client_memory *client_memory_open(int fd, struct fault *fault);
/* Closes the descriptor, and puts the memory into use. The client has been sent `socket_bytes` so far. If
 * this fails, the memory must be closed. */
bool client_memory_start(struct client_memory *memory, uint32_t socket_bytes, struct fault *fault);
/* Tells the client to read its socket from now on. Takes NULL. */
void client_memory_close(struct client_memory *memory);

/* The rest is for memory that is in use. */

/* Whether the client has written anything to the ring of batches that has not been taken. */
bool client_memory_has_batches(const struct client_memory *memory);
/* Any thread. The client can make this any number, so it serves only as a hint. */
uint32_t client_memory_batch_bytes_written(const struct client_memory *memory);
/* Copies the next message into `reader`, which must be empty, and reads it as reader_next does. Returns
 * READ_MORE if there is none, or if it must wait for more of the socket than `socket_bytes`. */
enum read_result client_memory_take_batch(struct client_memory *memory, uint32_t socket_bytes,
                                          struct reader *reader, msgpack_zone *zone, struct rpc *rpc,
                                          struct fault *fault);
/* Copies a frame's table, and lets the client use it again. The caller must still check the rows. */
bool client_memory_take_table(struct client_memory *memory, uint32_t frame, struct shared_table *copy,
                              struct fault *fault);
/* Tells the client whether it can do without `wake`. After false, look for batches once more. */
void client_memory_set_watching(struct client_memory *memory, bool is_watching);

/* Tells the client how many bytes it has been sent on the socket, so that it knows when to read. */
void client_memory_note_socket_bytes(struct client_memory *memory, uint32_t socket_bytes);
/* Returns false if the event must go on the socket, because of its form or because the ring is full. */
bool client_memory_put_event(struct client_memory *memory, enum event event, const void *args);
/* Call this after putting an event. It returns true, and fills in `wake`, once for each time that the client
 * has said that it waits. */
bool client_memory_must_wake(struct client_memory *memory, struct wake_args *wake);
