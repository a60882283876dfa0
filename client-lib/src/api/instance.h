/* What a `foley *` points at. Only the files that run the library include this: open.c, call.c, update.c,
 * thread.c and waits.c. The other public functions see just the model, through call.h. */
#pragma once

#include "client-lib/src/model/model.h"
#include "client-lib/src/replica/replicas.h"

#include <pthread.h>

enum thread_state { THREAD_NONE, THREAD_RUNNING, THREAD_STOPPING };

struct foley {
    volatile char *is_own_process; /* points at a page that reads as zero in a child of fork */
    pthread_mutex_t lock;          /* it guards everything below */
    struct replicas replicas;
    int epoll; /* what foley_fd returns */

    double changed_s;  /* when the oldest unsent change was made, on CLOCK_MONOTONIC; 0 for none */
    bool marks_frames; /* the game has called foley_update */
    bool is_polled;    /* the game has called foley_fd, so it may be asleep on that at any time */
    uint32_t frames;   /* counts the calls of foley_update */
    bool is_asking;    /* a wait has a request with the daemon */

    enum thread_state thread_state;
    pthread_t thread;
    int wake_fd; /* an eventfd that wakes the library's thread */

    struct model model;
};
