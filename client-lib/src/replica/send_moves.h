/* Adds `move` entries to a batch. One such entry carries the same few properties of many voices as packed
 * binary records, which makes it the cheap way to send what changes every frame. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"
#include "protocol/wire/moves.h"

/* Sends the rows of the model's motions that have changed: in a table of the shared memory as far as that
 * goes, and the rest in an entry. */
void send_motions(struct batch *batch);

/* The entry that is being written. Start from all zero. */
struct move_entry {
    struct move_layout layout;
    size_t data_start; /* 0 while no entry is open */
};

/* Adds the voice's changes to the entry, or to a new one if they do not fit its layout. Returns false, and
 * adds nothing, if `move` cannot carry them. */
bool move_entry_add(struct move_entry *entry, struct batch *batch, const struct voice *voice,
                    uint64_t changes);
/* Call it before adding anything else to the batch. */
void move_entry_close(struct move_entry *entry, struct batch *batch);
