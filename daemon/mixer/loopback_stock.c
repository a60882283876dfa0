#include "daemon/mixer/loopback_stock.h"

#include "daemon/base/openal_lock.h"
#include "daemon/base/worker.h"
#include "protocol/base/clock.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* After a failure, the stock's thread waits this long before it tries again. */
#define RETRY_S 0.25

/* An entry goes round ABSENT, OPENING, SPARE and CLOSING, and from SPARE to TAKEN and back. The stock's
 * thread owns it while it is OPENING or CLOSING, and the audio thread at all other times. */
enum entry_state { ENTRY_ABSENT, ENTRY_OPENING, ENTRY_SPARE, ENTRY_TAKEN, ENTRY_CLOSING };

struct entry {
    _Atomic enum entry_state state;
    int mode;
    struct loopback *loopback;
};

struct loopback_stock {
    const struct mixer_config *config;
    struct entry entries[MAX_LOOPBACKS];
    struct loopback_traits traits;
    atomic_bool gives_hrtf[2];
    pthread_t thread;
    bool has_thread;
    sem_t wakeup;
    atomic_bool stopping;
};

static bool open_entry(struct loopback_stock *stock, struct entry *entry, struct fault *fault)
{
    if (!(entry->loopback = loopback_open(stock->config, entry->mode, fault)))
        return false;
    stock->gives_hrtf[entry->mode & MODE_HRTF] = loopback_traits(entry->loopback)->hrtf;
    entry->state = ENTRY_SPARE;
    return true;
}

/* Opens and closes what has been asked for. Returns whether all of it was done. */
static bool do_requests(struct loopback_stock *stock)
{
    bool done = true, closed = false;
    for (struct entry *entry = stock->entries; entry < stock->entries + MAX_LOOPBACKS; entry++) {
        enum entry_state state = entry->state;
        struct fault fault;
        if (state != ENTRY_OPENING && state != ENTRY_CLOSING)
            continue;
        if (!openal_lock_for_mixer())
            return false;
        if (state == ENTRY_OPENING) {
            done &= open_entry(stock, entry, &fault);
        } else {
            loopback_close(entry->loopback);
            entry->state = ENTRY_ABSENT;
            closed = true;
        }
        openal_unlock();
    }
    /* The C library would keep the megabytes that a device has freed. */
    if (closed)
        malloc_trim(0);
    return done;
}

static void *run(void *argument)
{
    struct loopback_stock *stock = argument;
    bool done = true;
    for (;;) {
        worker_wait(&stock->wakeup, done ? WORKER_NEVER : monotonic_s() + RETRY_S);
        if (stock->stopping)
            return NULL;
        done = do_requests(stock);
        stock->config->wake(stock->config->owner);
    }
}

struct loopback_stock *loopback_stock_open(const struct mixer_config *config, int mode, struct fault *fault)
{
    struct loopback_stock *stock = calloc(1, sizeof *stock);
    if (!stock) {
        fault_no_memory(fault);
        return NULL;
    }
    stock->config = config;
    stock->entries[0].mode = mode;
    sem_init(&stock->wakeup, 0, 0);
    if (open_entry(stock, &stock->entries[0], fault)) {
        stock->traits = *loopback_traits(stock->entries[0].loopback);
        if (config->manual_clock)
            return stock;
        int error = worker_start(&stock->thread, "foley-stock", run, stock);
        stock->has_thread = !error;
        if (!error)
            return stock;
        fault_set(fault, FAULT_SYSTEM, "cannot start the mixer's thread: %s", strerror(error));
    }
    loopback_stock_close(stock);
    return NULL;
}

void loopback_stock_close(struct loopback_stock *stock)
{
    if (!stock)
        return;
    stock->stopping = true;
    sem_post(&stock->wakeup);
    if (stock->has_thread)
        pthread_join(stock->thread, NULL);
    if (openal_lock_for_mixer()) {
        for (struct entry *entry = stock->entries; entry < stock->entries + MAX_LOOPBACKS; entry++)
            if (entry->state != ENTRY_ABSENT && entry->state != ENTRY_OPENING)
                loopback_close(entry->loopback);
        openal_unlock();
    }
    sem_destroy(&stock->wakeup);
    free(stock);
}

static void request(struct loopback_stock *stock, struct entry *entry, enum entry_state state)
{
    entry->state = state;
    if (stock->has_thread)
        sem_post(&stock->wakeup);
    else if (!do_requests(stock) && state == ENTRY_OPENING)
        entry->state = ENTRY_ABSENT;
}

static int count(const struct loopback_stock *stock, enum entry_state state, unsigned modes)
{
    int found = 0;
    for (const struct entry *entry = stock->entries; entry < stock->entries + MAX_LOOPBACKS; entry++)
        found += entry->state == state && (modes & BIT(entry->mode));
    return found;
}

/* Returns the spare that has made the most sources. It is the best one to use, and frees the most memory when
 * it is closed. */
static struct entry *find_spare(struct loopback_stock *stock, int mode)
{
    struct entry *best = NULL;
    for (struct entry *entry = stock->entries; entry < stock->entries + MAX_LOOPBACKS; entry++)
        if (entry->state == ENTRY_SPARE && entry->mode == mode &&
            (!best || loopback_sources_made(entry->loopback) > loopback_sources_made(best->loopback)))
            best = entry;
    return best;
}

static void refill(struct loopback_stock *stock, int mode)
{
    /* An entry that is opening can become a spare at any moment, so those are counted first. */
    if (count(stock, ENTRY_OPENING, 1U << mode) || count(stock, ENTRY_SPARE, 1U << mode))
        return;
    /* When the table is full, a mode that has several spares makes room. */
    for (int other = 0; other < LOOPBACK_MODES; other++)
        if (!count(stock, ENTRY_CLOSING, ~0U) && !count(stock, ENTRY_ABSENT, ~0U) &&
            count(stock, ENTRY_SPARE, 1U << other) > 1)
            request(stock, find_spare(stock, other), ENTRY_CLOSING);
    for (struct entry *entry = stock->entries; entry < stock->entries + MAX_LOOPBACKS; entry++)
        if (entry->state == ENTRY_ABSENT) {
            entry->mode = mode;
            request(stock, entry, ENTRY_OPENING);
            return;
        }
}

void loopback_stock_refill(struct loopback_stock *stock, unsigned modes)
{
    for (int mode = 0; mode < LOOPBACK_MODES; mode++)
        if (modes & BIT(mode))
            refill(stock, mode);
}

void loopback_stock_trim(struct loopback_stock *stock, unsigned modes)
{
    for (int mode = 0; mode < LOOPBACK_MODES; mode++) {
        /* A spare in the wrong mode is better than none, so it stays until the right one is ready. */
        int keep = (modes & BIT(mode)) || !count(stock, ENTRY_SPARE, ~(1U << mode));
        while (count(stock, ENTRY_SPARE, 1U << mode) > keep)
            request(stock, find_spare(stock, mode), ENTRY_CLOSING);
    }
}

struct loopback *loopback_stock_take(struct loopback_stock *stock, int mode)
{
    if (!stock->has_thread)
        refill(stock, mode);
    struct entry *entry = find_spare(stock, mode);
    if (!entry)
        return NULL;
    entry->state = ENTRY_TAKEN;
    return entry->loopback;
}

void loopback_stock_give_back(struct loopback_stock *stock, const struct loopback *loopback)
{
    for (struct entry *entry = stock->entries; entry < stock->entries + MAX_LOOPBACKS; entry++)
        if (entry->state == ENTRY_TAKEN && entry->loopback == loopback)
            entry->state = ENTRY_SPARE;
}

int loopback_stock_count(const struct loopback_stock *stock)
{
    return count(stock, ENTRY_SPARE, ~0U) + count(stock, ENTRY_TAKEN, ~0U) + count(stock, ENTRY_CLOSING, ~0U);
}

const struct loopback_traits *loopback_stock_traits(const struct loopback_stock *stock)
{
    return &stock->traits;
}

bool loopback_stock_gives_hrtf(const struct loopback_stock *stock, bool hrtf)
{
    return stock->gives_hrtf[hrtf];
}
