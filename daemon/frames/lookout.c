#include "daemon/frames/lookout.h"

#include "daemon/base/worker.h"
#include "protocol/base/clock.h"

#include <stdlib.h>

/* A client is watched while its batches come no further apart than this. One that sends them more seldom
 * costs less by waking the daemon for each. */
#define WATCH_S 0.1
/* The audio thread waits for a look for this part of a block. Shedding does not count the wait, because it
 * fits in the fifth of a block that shedding keeps free. */
#define WAITING_PART 0.125
/* A look that takes longer shows that the loop thread needs more notice. So for this long nobody is watched,
 * and each client wakes that thread as soon as it has a batch. */
#define BUSY_S 0.25

struct lookout {
    struct lookout_config config;
    struct list watches;
    pthread_mutex_t lock; /* The loop thread holds this to change the list. The audio thread only tries it. */
    _Atomic uint64_t looks_asked, looks_finished;
    uint64_t looks_begun;
    sem_t finished;
    _Atomic double busy_until_s;
};

struct lookout *lookout_open(const struct lookout_config *config)
{
    struct lookout *lookout = malloc(sizeof *lookout);
    if (!lookout)
        return NULL;
    *lookout = (struct lookout){.config = *config, .lock = PTHREAD_MUTEX_INITIALIZER};
    list_init(&lookout->watches);
    sem_init(&lookout->finished, 0, 0);
    return lookout;
}

void lookout_close(struct lookout *lookout)
{
    if (lookout)
        sem_destroy(&lookout->finished);
    free(lookout);
}

static bool deserves_watching(const struct lookout *lookout, const struct watch *watch, double now_s)
{
    return !lookout->config.manual_clock && !lookout->config.gauges->suspended &&
           now_s > lookout->busy_until_s && now_s - watch->batch_s < WATCH_S;
}

void lookout_note_batch(struct lookout *lookout, struct watch *watch)
{
    double now_s = monotonic_s();
    if (list_is_empty(&watch->link) && deserves_watching(lookout, watch, now_s)) {
        pthread_mutex_lock(&lookout->lock);
        list_append(&lookout->watches, &watch->link);
        pthread_mutex_unlock(&lookout->lock);
        client_memory_set_watching(watch->memory, true);
    }
    watch->batch_s = now_s;
}

void lookout_forget(struct lookout *lookout, struct watch *watch)
{
    pthread_mutex_lock(&lookout->lock);
    list_remove(&watch->link);
    pthread_mutex_unlock(&lookout->lock);
}

void lookout_look(struct lookout *lookout)
{
    double now_s = monotonic_s();
    lookout->looks_begun = lookout->looks_asked;
    LIST_EACH (link, &lookout->watches) {
        struct watch *watch = CONTAINER(link, struct watch, link);
        if (!deserves_watching(lookout, watch, now_s)) {
            lookout_forget(lookout, watch);
            client_memory_set_watching(watch->memory, false);
        }
        if (client_memory_has_batches(watch->memory))
            watch->request_service(watch->client);
    }
}

void lookout_finish_look(struct lookout *lookout)
{
    if (atomic_exchange(&lookout->looks_finished, lookout->looks_begun) != lookout->looks_begun)
        sem_post(&lookout->finished);
}

static bool needs_look(struct lookout *lookout, double now_s)
{
    if (pthread_mutex_trylock(&lookout->lock) != 0)
        return true;
    bool has_news = false;
    LIST_EACH (link, &lookout->watches) {
        struct watch *watch = CONTAINER(link, struct watch, link);
        uint32_t written = client_memory_batch_bytes_written(watch->memory);
        has_news |= written != watch->seen_bytes || !deserves_watching(lookout, watch, now_s);
        watch->seen_bytes = written;
    }
    pthread_mutex_unlock(&lookout->lock);
    return has_news;
}

void lookout_await_batches(struct lookout *lookout)
{
    double now_s = monotonic_s(), deadline_s = now_s + WAITING_PART * lookout->config.block_s;
    if (lookout->looks_finished != lookout->looks_asked || !needs_look(lookout, now_s))
        return;
    uint64_t look = ++lookout->looks_asked;
    lookout->config.notify(lookout->config.owner);
    while (lookout->looks_finished != look && monotonic_s() < deadline_s)
        worker_wait(&lookout->finished, deadline_s);
    if (lookout->looks_finished != look)
        lookout->busy_until_s = deadline_s + BUSY_S;
}
