/* The threads that run tasks. libuv has a pool too, but it starts all its threads at the first task, and
 * aborts if one cannot start. This pool starts threads as they are needed, and manages with those that it
 * gets. Loop thread only. */
#pragma once

#include "daemon/base/task.h"
#include "protocol/base/fault.h"

struct task_pool;

/* A pool thread calls `notify` after each task, to ask for a call of task_pool_collect. Opening fails if not
 * even one thread can be started. */
struct task_pool *task_pool_open(void (*notify)(void *owner), void *owner, struct fault *fault);
/* Call this only when the pool is idle. */
void task_pool_close(struct task_pool *pool);

struct task_runner task_pool_runner(struct task_pool *pool);
/* Calls `done` for each task that has run. */
void task_pool_collect(struct task_pool *pool);
/* Whether every task that was started has been collected. */
bool task_pool_is_idle(const struct task_pool *pool);
