/* The game's generators: callbacks that compute a keyed clip or feed a stream. The model only queues them.
 * api/callbacks.c calls them, because that needs the lock to be released. Under the library's lock. */
#pragma once

#include "foley.h"
#include "protocol/base/list.h"

struct generator {
    foley_generator given;
    uint64_t owner; /* the id of its clip or voice; 0 when all that is left is to call `release` */
    struct list link;
};

struct generators {
    struct list queue;
    bool has_news;    /* one has been queued, and the library's thread has yet to be woken */
    bool are_running; /* some thread is calling them now */
};

static inline void generators_add(struct generators *generators, struct generator *generator, uint64_t owner)
{
    generator->owner = owner;
    list_join(&generators->queue, &generator->link);
    generators->has_news = true;
}

/* Has the generator's `release` called later. Takes NULL. */
static inline void generators_retire(struct generators *generators, struct generator *generator)
{
    if (generator)
        generators_add(generators, generator, 0);
}
