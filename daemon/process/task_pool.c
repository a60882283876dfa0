#include "daemon/process/task_pool.h"

#include "daemon/base/worker.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* One client's loads take two threads at most. */
enum { MAX_THREADS = 8, NICENESS = 10 };

struct chore_pool {
    void (*notify)(void *owner);
    void *owner;
    pthread_t threads[MAX_THREADS];
    int thread_count, chore_count;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t has_work;
    struct list queued, finished;
    bool closing;
};

static struct chore *take_first(struct list *list)
{
    if (list_is_empty(list))
        return NULL;
    struct chore *chore = CONTAINER(list->next, struct chore, link);
    list_remove(&chore->link);
    return chore;
}

static void *run(void *argument)
{
    struct chore_pool *pool = argument;
    setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        struct chore *chore = take_first(&pool->queued);
        if (!chore) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        pthread_mutex_unlock(&pool->lock);
        chore->run(chore);
        pthread_mutex_lock(&pool->lock);
        list_append(&pool->finished, &chore->link);
        pool->notify(pool->owner);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static int add_thread(struct chore_pool *pool)
{
    int error = worker_start(&pool->threads[pool->thread_count], "foley-chore", run, pool);
    pool->thread_count += !error;
    return error;
}

struct chore_pool *chore_pool_open(void (*notify)(void *owner), void *owner, struct fault *fault)
{
    struct chore_pool *pool = malloc(sizeof *pool);
    if (!pool) {
        fault_no_memory(fault);
        return NULL;
    }
    *pool = (struct chore_pool){.notify = notify,
                                .owner = owner,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_work = PTHREAD_COND_INITIALIZER};
    list_init(&pool->queued);
    list_init(&pool->finished);
    int error = add_thread(pool);
    if (!error)
        return pool;
    free(pool);
    fault_set(fault, FAULT_SYSTEM, "cannot start a thread to load sounds: %s", strerror(error));
    return NULL;
}

void chore_pool_close(struct chore_pool *pool)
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

void chore_pool_start(struct chore_pool *pool, struct chore *chore)
{
    if (++pool->chore_count > pool->thread_count && pool->thread_count < MAX_THREADS)
        add_thread(pool);
    list_init(&chore->link);
    pthread_mutex_lock(&pool->lock);
    list_append(&pool->queued, &chore->link);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_work);
}

struct chore *chore_pool_take(struct chore_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct chore *chore = take_first(&pool->finished);
    pthread_mutex_unlock(&pool->lock);
    pool->chore_count -= chore != NULL;
    return chore;
}
