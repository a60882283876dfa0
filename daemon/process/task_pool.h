/* The threads that run chores. libuv's pool starts all of its threads at the first chore, and aborts if one
 * cannot start. This one starts them as they are needed, and does with those that it gets. Loop thread. */
#pragma once

#include "daemon/control/server.h"

struct chore_pool;

/* `notify` is called on a pool thread when a chore has run. Fails unless one thread can be started. */
struct chore_pool *chore_pool_open(void (*notify)(void *owner), void *owner, struct fault *fault);
/* Once every chore has been taken back. */
void chore_pool_close(struct chore_pool *pool);

void chore_pool_start(struct chore_pool *pool, struct chore *chore);
/* The next chore that has run, or NULL. */
struct chore *chore_pool_take(struct chore_pool *pool);
