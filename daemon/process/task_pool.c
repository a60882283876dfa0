#include "daemon/process/task_pool.h"

#include "daemon/base/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The threads run at a low priority, so that a task does not take the processor from a game. */
enum { MAX_THREADS = 8, NICENESS = 10 };

struct task_pool {
    void (*notify)(void *owner);
    void *owner;
    pthread_t threads[MAX_THREADS];
    int thread_count;
    int task_count; /* Tasks that have been started and not yet collected. */

    pthread_mutex_t lock; /* Guards the fields below. */
    pthread_cond_t has_work;
    struct list queued, finished;
    bool closing;
};

static struct task *take_first(struct list *list)
{
    if (list_is_empty(list))
        return NULL;
    struct task *task = CONTAINER(list->next, struct task, link);
    list_remove(&task->link);
    return task;
}

static void *run(void *argument)
{
    struct task_pool *pool = argument;
    setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        struct task *task = take_first(&pool->queued);
        if (!task) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        pthread_mutex_unlock(&pool->lock);
        task->run(task);
        pthread_mutex_lock(&pool->lock);
        list_append(&pool->finished, &task->link);
        pool->notify(pool->owner);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static int add_thread(struct task_pool *pool)
{
    int error = worker_start(&pool->threads[pool->thread_count], "foley-task", run, pool);
    pool->thread_count += !error;
    return error;
}

struct task_pool *task_pool_open(void (*notify)(void *owner), void *owner, struct fault *fault)
{
    struct task_pool *pool = malloc(sizeof *pool);
    if (!pool) {
        fault_no_memory(fault);
        return NULL;
    }
    *pool = (struct task_pool){.notify = notify,
                               .owner = owner,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .has_work = PTHREAD_COND_INITIALIZER};
    list_init(&pool->queued);
    list_init(&pool->finished);
    int error = add_thread(pool);
    if (!error)
        return pool;
    free(pool);
    fault_set(fault, FAULT_SYSTEM, "cannot start a thread for slow tasks: %s", strerror(error));
    return NULL;
}

void task_pool_close(struct task_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}

static void start(void *owner, struct task *task)
{
    struct task_pool *pool = owner;
    if (++pool->task_count > pool->thread_count && pool->thread_count < MAX_THREADS)
        add_thread(pool);
    list_init(&task->link);
    pthread_mutex_lock(&pool->lock);
    list_append(&pool->queued, &task->link);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_work);
}

struct task_runner task_pool_runner(struct task_pool *pool)
{
    return (struct task_runner){.start = start, .owner = pool};
}

static struct task *take_finished(struct task_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct task *task = take_first(&pool->finished);
    pthread_mutex_unlock(&pool->lock);
    return task;
}

void task_pool_collect(struct task_pool *pool)
{
    for (struct task *task; (task = take_finished(pool));) {
        pool->task_count--;
        task->done(task);
    }
}

bool task_pool_is_idle(const struct task_pool *pool)
{
    return !pool->task_count;
}
