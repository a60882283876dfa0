/* Curves and limits on clips: records that many voices point at, and that outlive their id until the last of
 * those lets go. Loop thread. */
#pragma once

#include "daemon/session/client.h"

struct shared {
    union { /* the audio thread's */
        struct falloff falloff;
        struct limit_group group;
    };
    uint64_t id;
    int holders; /* the table, and each voice */
    struct curve_point *points;
    struct list link;
    UT_hash_handle hh;
};

struct shared *shared_find(struct shared *table, uint64_t id);
/* Both take NULL. */
struct shared *shared_hold(struct shared *shared);
void shared_release(struct client *client, struct shared *shared);

/* Takes the id out of the table, if it is there. */
bool shared_forget(struct client *client, struct shared **table, uint64_t id);
void shared_free_all(struct client *client);
