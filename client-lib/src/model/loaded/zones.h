/* The game's reverb zones. The arguments have been checked against their tables. Under the library's lock. */
#pragma once

#include "client-lib/src/model/base/context.h"
#include "protocol/wire/effects.h"

/* Each of the two records is a whole setting, which leaves nothing of an earlier one. */
struct zone_setting {
    struct zone_args area;
    struct reverb_args reverb;
};

struct zone {
    struct object object;
    struct zone_setting setting;
    struct list link;
};

struct zones {
    struct context *context;
    struct list all;
    int count;
};

void zones_init(struct zones *zones, struct context *context);
void zones_finish(struct zones *zones);

/* Returns NULL for a handle that is stale. */
struct zone *zones_find(const struct zones *zones, uint64_t id);

struct zone *zone_make(struct zones *zones, const struct zone_setting *setting);
void zone_set(struct zones *zones, struct zone *zone, const struct zone_setting *setting);
void zone_free(struct zones *zones, struct zone *zone);
