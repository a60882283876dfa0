#include "daemon/media/refiller.h"

#include "daemon/base/worker.h"

#include <stdatomic.h>
#include <stdlib.h>

struct refiller {
    bool synchronous;
    pthread_t thread;
    sem_t wakeup;
    atomic_bool closing;
    /* New file streams wait in `arrivals`. Its lock is never held during decoding, so the loop thread never
     * waits for the disk. */
    pthread_mutex_t arrivals_lock, file_streams_lock;
    struct list arrivals, file_streams;
};

static void take_arrivals(struct refiller *refiller)
{
    pthread_mutex_lock(&refiller->arrivals_lock);
    list_splice(&refiller->file_streams, &refiller->arrivals);
    pthread_mutex_unlock(&refiller->arrivals_lock);
}

/* The file streams take turns, one run of frames each, so that a slow one does not delay the others much. */
static void fill_all(struct refiller *refiller)
{
    pthread_mutex_lock(&refiller->file_streams_lock);
    for (bool busy = true; busy;) {
        busy = false;
        take_arrivals(refiller);
        LIST_EACH (link, &refiller->file_streams) {
            struct file_stream *file_stream = file_stream_of_link(link);
            if (file_stream_state(file_stream) == FILE_STREAM_RETIRED) {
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
        worker_wait(&refiller->wakeup, WORKER_NEVER);
        last = refiller->closing;
        fill_all(refiller);
    }
    return NULL;
}

struct refiller *refiller_open(bool synchronous)
{
    struct refiller *refiller = malloc(sizeof *refiller);
    if (!refiller)
        return NULL;
    *refiller = (struct refiller){.synchronous = synchronous,
                                  .arrivals_lock = PTHREAD_MUTEX_INITIALIZER,
                                  .file_streams_lock = PTHREAD_MUTEX_INITIALIZER};
    list_init(&refiller->arrivals);
    list_init(&refiller->file_streams);
    sem_init(&refiller->wakeup, 0, 0);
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
    sem_post(&refiller->wakeup);
    pthread_join(refiller->thread, NULL);
    sem_destroy(&refiller->wakeup);
    free(refiller);
}

void refiller_add(struct refiller *refiller, struct file_stream *file_stream)
{
    pthread_mutex_lock(&refiller->arrivals_lock);
    list_append(&refiller->arrivals, file_stream_link(file_stream));
    pthread_mutex_unlock(&refiller->arrivals_lock);
}

void refiller_retire(struct refiller *refiller, struct file_stream *file_stream)
{
    file_stream_retire(file_stream);
    sem_post(&refiller->wakeup);
}

void refiller_wake(struct refiller *refiller)
{
    if (refiller->synchronous)
        fill_all(refiller);
    else
        sem_post(&refiller->wakeup);
}
