/* What the output's threads have in common. Any thread. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

#define WORKER_NEVER INT64_MAX

/* The thread, and any that a library starts from it, takes no signals: a broken pipe or a file size limit is
 * an error to report. Returns 0 or an errno value. */
int worker_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

int64_t worker_now_ms(void);

/* Waits for a post or the deadline, and uses up all posts made so far. Returns whether there was one. */
bool worker_wait(sem_t *bell, int64_t deadline_ms);
