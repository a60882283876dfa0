/* Collects one client's commands for the audio thread into batches, and sends them. Loop thread only.
 *
 * The audio thread makes a whole batch heard from one block, and returns it once it has been run. It never
 * frees anything. So when the loop thread has finished with something that a command may still point at, it
 * defers the release until the client's newest batch has come back.
 *
 * Each command has an estimated cost (see COST_A_BLOCK). While too much cost is on its way, the client's
 * socket is not read. */
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/scene/commands.h"
#include "daemon/session/base/client_hooks.h"

struct command_batches;

/* Returns NULL if memory has run out. The world joins the scene with the first command_batch_send. */
struct command_batches *command_batches_open(struct engine *engine, struct world *world,
                                             const struct client_hooks *hooks);
/* Call this only when the batches are idle, or before any has been sent. */
void command_batches_free(struct command_batches *batches);

/* Whether the audio thread has returned every batch. */
bool command_batches_are_idle(const struct command_batches *batches);
bool command_batches_are_over_budget(const struct command_batches *batches);

/* Makes space for one message's commands, with so many bytes of payload in all. A handler calls this before
 * it changes anything, so that adding the commands cannot fail half-way. */
bool command_batch_reserve(struct command_batches *batches, size_t bytes, struct fault *fault);

/* Adds a command in reserved space, and returns its payload for the caller to fill in. */
void *command_batch_add(struct command_batches *batches, enum command_kind kind, struct voice *voice,
                        size_t bytes, int cost);
#define COMMAND_BATCH_ADD(batches, kind, voice, payload, cost)                                   \
    memcpy(command_batch_add(batches, COMMAND_##kind, voice, sizeof(payload), cost), &(payload), \
           sizeof(payload))

/* Cuts the payload of the last command down to the bytes that were used. */
void command_batch_shorten(struct command_batches *batches, void *payload, size_t bytes);

/* Adds the cost of work that the loop thread itself does, after a reserve. Returns false, and adds nothing,
 * if the batch already costs more than `most`. */
bool command_batch_charge(struct command_batches *batches, int cost, int64_t most);

/* Sends the commands that have been added, if there are any. */
void command_batch_send(struct command_batches *batches);
/* Sends a final batch, which takes the world out of the scene. It was allocated at the start, so this cannot
 * fail. */
void command_batch_send_final(struct command_batches *batches);

/* Takes back a batch that the audio thread has run. This may free its client. */
void command_batch_returned(struct engine_message *message);

struct deferred_release {
    struct list link;
    void (*release)(struct deferred_release *deferred);
};

/* Calls `release` once every command added so far has been run, which may be at once. */
void command_batch_defer(struct command_batches *batches, struct deferred_release *deferred,
                         void (*release)(struct deferred_release *deferred));

/* A malloc and a deferred free, for memory that the audio thread reads. The second accepts NULL. */
void *command_batch_allocate(size_t bytes);
void command_batch_discard(struct command_batches *batches, void *memory);
