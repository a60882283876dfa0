#include "daemon/base/closer.h"

#include "daemon/base/worker.h"
#include "protocol/base/buffer.h"

#include <unistd.h>

/* A descriptor's number is free as soon as its close begins. So a close that blocks costs only a thread, and
 * the others wait only when this many are blocked at once. */
enum { MAX_THREADS = 64 };

static struct {
    pthread_mutex_t lock;
    struct buffer queue; /* This holds descriptors, oldest first. */
    pthread_cond_t has_work;
    int threads;
    bool one_is_idle; /* One thread stays when the queue is empty, so that most closes need no new one. */
} closer = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};

/* Returns -1 if the thread is not needed any more. */
static int take_next(void)
{
    int fd = -1;
    pthread_mutex_lock(&closer.lock);
    while (!buffer_size(&closer.queue) && !closer.one_is_idle) {
        closer.one_is_idle = true;
        pthread_cond_wait(&closer.has_work, &closer.lock);
        closer.one_is_idle = false;
    }
    if (buffer_size(&closer.queue)) {
        memcpy(&fd, closer.queue.data + closer.queue.start, sizeof fd);
        buffer_consume(&closer.queue, sizeof fd);
    } else {
        closer.threads--;
    }
    pthread_mutex_unlock(&closer.lock);
    return fd;
}

static void *run(void *unused)
{
    for (int fd; (fd = take_next()) >= 0;)
        close(fd);
    return unused;
}

void closer_close(int fd)
{
    pthread_mutex_lock(&closer.lock);
    bool queued = buffer_reserve(&closer.queue, sizeof fd);
    if (closer.one_is_idle && !buffer_size(&closer.queue))
        pthread_cond_signal(&closer.has_work);
    else if (queued && closer.threads < MAX_THREADS)
        closer.threads += worker_start_detached(run, NULL) == 0;
    queued &= closer.threads > 0;
    if (queued)
        buffer_append(&closer.queue, &fd, sizeof fd);
    pthread_mutex_unlock(&closer.lock);
    /* Without memory or a thread, the risk of waiting is better than a leak. */
    if (!queued)
        close(fd);
}

int closer_backlog(void)
{
    pthread_mutex_lock(&closer.lock);
    size_t count = buffer_size(&closer.queue) / sizeof(int);
    pthread_mutex_unlock(&closer.lock);
    return (int)count;
}
