#include "daemon/media/refiller.h"

#include "daemon/base/worker.h"

#include <stdlib.h>

struct refiller {
    bool in_step;
    pthread_t thread;
    sem_t bell;
    atomic_bool closing;
    pthread_mutex_t arrivals_lock, file_streams_lock; /* only the second is held while decoding */
    struct list arrivals, file_streams;
};

static void take_arrivals(struct refiller *refiller)
{
    pthread_mutex_lock(&refiller->arrivals_lock);
    list_splice(&refiller->file_streams, &refiller->arrivals);
    pthread_mutex_unlock(&refiller->arrivals_lock);
}

/* The file streams take turns, a run at a time, so that one that is slow to decode delays the others little.
 */
static void fill_all(struct refiller *refiller)
{
    pthread_mutex_lock(&refiller->file_streams_lock);
    for (bool busy = true; busy;) {
        busy = false;
        take_arrivals(refiller);
        LIST_EACH (link, &refiller->file_streams) {
            struct file_stream *file_stream = CONTAINER(link, struct file_stream, link);
            if (file_stream->retired) {
                list_remove(link);
                file_stream_close(file_stream);
            } else {
                busy |= file_stream_refill(file_stream);
            }
        }
    }
    pthread_mutex_unlock(&refiller->file_streams_lock);
}

static void *run(void *argument)
{
    struct refiller *refiller = argument;
    for (bool last = false; !last;) {
        worker_wait(&refiller->bell, WORKER_NEVER);
        last = refiller->closing;
        fill_all(refiller);
    }
    return NULL;
}

struct refiller *refiller_open(bool in_step)
{
    struct refiller *refiller = malloc(sizeof *refiller);
    if (!refiller)
        return NULL;
    *refiller = (struct refiller){.in_step = in_step,
                                  .arrivals_lock = PTHREAD_MUTEX_INITIALIZER,
                                  .file_streams_lock = PTHREAD_MUTEX_INITIALIZER};
    list_init(&refiller->arrivals);
    list_init(&refiller->file_streams);
    sem_init(&refiller->bell, 0, 0);
    if (worker_start(&refiller->thread, "foley-refill", run, refiller) == 0)
        return refiller;
    free(refiller);
    return NULL;
}

void refiller_close(struct refiller *refiller)
{
    if (!refiller)
        return;
    refiller->closing = true;
    sem_post(&refiller->bell);
    pthread_join(refiller->thread, NULL);
    sem_destroy(&refiller->bell);
    free(refiller);
}

void refiller_add(struct refiller *refiller, struct file_stream *file_stream)
{
    pthread_mutex_lock(&refiller->arrivals_lock);
    list_append(&refiller->arrivals, &file_stream->link);
    pthread_mutex_unlock(&refiller->arrivals_lock);
}

void refiller_retire(struct refiller *refiller, struct file_stream *file_stream)
{
    file_stream->retired = true;
    sem_post(&refiller->bell);
}

void refiller_ring(struct refiller *refiller)
{
    if (refiller->in_step)
        fill_all(refiller);
    else
        sem_post(&refiller->bell);
}
