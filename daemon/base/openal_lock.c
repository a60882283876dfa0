#include "daemon/base/openal_lock.h"

#include "protocol/base/clock.h"

#include <pthread.h>
#include <time.h>

#define SERVER_S 0.1

enum { TURN_NS = 10000000, SECOND_NS = 1000000000 };

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static _Atomic double server_due_s;

bool openal_gate_enter(void)
{
    if (pthread_mutex_trylock(&gate) == 0)
        return true;
    while (monotonic_s() < server_due_s) {
        struct timespec turn;
        clock_gettime(CLOCK_REALTIME, &turn);
        turn.tv_sec += (turn.tv_nsec + TURN_NS) / SECOND_NS;
        turn.tv_nsec = (turn.tv_nsec + TURN_NS) % SECOND_NS;
        if (pthread_mutex_timedlock(&gate, &turn) == 0)
            return true;
    }
    return false;
}

void openal_gate_enter_for_server(void)
{
    server_due_s = monotonic_s() + SERVER_S;
    pthread_mutex_lock(&gate);
}

void openal_gate_leave(void)
{
    pthread_mutex_unlock(&gate);
}
