/* Starts, wakes and ends the daemon's threads. Any thread. */
#pragma once

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* A deadline that never comes. */
#define WORKER_NEVER ((double)INFINITY)

/* Starts a named thread, and returns 0 or an errno value. Every signal is blocked in that thread, and in any
 * that a library starts from it. So a broken pipe or a file size limit becomes an error to report, and does
 * not end the process. */
int worker_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
/* Does the same for a short-lived thread that nobody joins, and gives it a small stack. */
int worker_start_detached(void *(*run)(void *), void *argument);

/* Joins a thread that may be stuck waiting for a sound server when the daemon ends. If the thread has not
 * ended by `deadline_s` on CLOCK_MONOTONIC, it is abandoned: this returns false, and the caller must not free
 * any memory that the thread uses. The process will then exit without running any library's destructor. */
bool worker_join_or_abandon(pthread_t thread, double deadline_s);

/* A thread that could be abandoned calls its owner through this function. It does nothing once any thread has
 * been abandoned, so that the owner can be freed safely. */
void worker_call_back(void (*callback)(void *owner), void *owner);

/* Waits until the semaphore is posted, or until `deadline_s` on CLOCK_MONOTONIC. It consumes all the posts
 * made so far, so that many requests cause one wake-up. */
void worker_wait(sem_t *wakeup, double deadline_s);
