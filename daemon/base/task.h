/* A task is slow work, such as freeing a large clip or writing a file, that the loop thread hands to another
 * thread so that it can go on serving clients. Only the loop thread starts tasks. */
#pragma once

#include "protocol/base/list.h"

/* The owner embeds this in a struct of its own, and finds that struct again with CONTAINER. */
struct task {
    void (*run)(struct task *task);  /* Does the work, on another thread. */
    void (*done)(struct task *task); /* Called afterwards on the loop thread. It may free the task. */
    struct list link;                /* For the runner's use. */
};

/* Something that runs tasks: a thread pool in the daemon, and a plain loop in tests. */
struct task_runner {
    void (*start)(void *owner, struct task *task);
    void *owner;
};

static inline void task_start(const struct task_runner *runner, struct task *task)
{
    runner->start(runner->owner, task);
}
