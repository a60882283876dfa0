#include "daemon/base/openal_lock.h"

#include "protocol/base/clock.h"

#include <pthread.h>
#include <time.h>

#define SERVER_TIMEOUT_S 0.1

enum { RETRY_NS = 10000000, SECOND_NS = 1000000000 };

/* By default a reader does not wait for a waiting writer, so a reader may take this twice. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static _Atomic double give_up_at_s;

bool openal_lock_for_mixer(void)
{
    if (pthread_rwlock_tryrdlock(&lock) == 0)
        return true;
    /* The timed lock takes the time of day, which can jump, so each wait is short. */
    while (monotonic_s() < give_up_at_s) {
        struct timespec retry_at;
        clock_gettime(CLOCK_REALTIME, &retry_at);
        retry_at.tv_sec += (retry_at.tv_nsec + RETRY_NS) / SECOND_NS;
        retry_at.tv_nsec = (retry_at.tv_nsec + RETRY_NS) % SECOND_NS;
        if (pthread_rwlock_timedrdlock(&lock, &retry_at) == 0)
            return true;
    }
    return false;
}

void openal_lock_for_device(void)
{
    give_up_at_s = monotonic_s() + SERVER_TIMEOUT_S;
    pthread_rwlock_wrlock(&lock);
}

void openal_unlock(void)
{
    pthread_rwlock_unlock(&lock);
}
