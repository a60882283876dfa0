/* What the daemon's threads have in common. Any thread. */
#pragma once

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

#define WORKER_NEVER ((double)INFINITY)

/* The thread, and any that a library starts from it, takes no signals: a broken pipe or a file size limit is
 * an error to report. Returns 0 or an errno value. */
int worker_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* For a thread that may be waiting for a sound server when the daemon ends. If it has not ended by that time
 * on CLOCK_MONOTONIC, this returns false and the caller must leave the thread's memory alone. The process
 * will then exit without running any library's destructor. */
bool worker_join_or_abandon(pthread_t thread, double deadline_s);

/* How such a thread calls its owner. Once a thread has been abandoned this does nothing, so the owner may be
 * freed. */
void worker_call_back(void (*callback)(void *owner), void *owner);

/* The nearer to the speakers, the higher: on a shared core, a long block must not keep the device from
 * playing those that are ready. PulseAudio's own threads have 5. */
enum worker_priority { WORKER_MIXING = 3, WORKER_PLAYING = 4 };

/* Asks for real-time priority for the calling thread, and returns whether it was given. */
bool worker_make_realtime(enum worker_priority level);

/* Waits for a post or a time on CLOCK_MONOTONIC, and uses up all posts made so far. */
void worker_wait(sem_t *bell, double deadline_s);
