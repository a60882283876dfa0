/* One client's reverb zones. A change makes a new record, which replaces the old one on the audio thread.
 * Loop thread only. */
#pragma once

#include "daemon/session/base/command_batch.h"
#include "daemon/session/base/memory_quota.h"
#include "daemon/session/base/request.h"

/* It starts with only the first two fields set. */
struct zone_table {
    struct command_batches *batches;
    struct memory_quota *memory;
    int count;
    struct zone_store *store; /* This is allocated for the first zone. */
};

/* Call this only when the batches are idle. */
void zone_table_finish(struct zone_table *table);

/* Handles the method `zone`. */
bool zone_table_define(struct zone_table *table, struct request *request);

bool zone_table_contains(const struct zone_table *table, uint64_t id);
/* The zone must exist, and a `struct zone_command` must have been reserved. */
void zone_table_remove(struct zone_table *table, uint64_t id);
