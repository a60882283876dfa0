#include "client-lib/src/replica/link/watchdog.h"

#include <math.h>
#include <sys/param.h>

/* A restart is usually over within a second, so for that long the library tries often. After that, the wait
 * between tries grows. */
#define USUAL_RESTART_S 1.0
#define SHORTEST_RETRY_S 0.005
#define LONGEST_RETRY_S 0.25

/* A daemon that drops several connections in a row, each soon after it was made, is not tried again at once.
 */
#define BRIEF_CONNECTION_S 0.5
enum { BRIEF_CONNECTIONS_ALLOWED = 3 };

#define PING_AFTER_S 0.25
#define HUNG_AFTER_S 0.75

void watchdog_note_connected(struct watchdog *watchdog, double now_s)
{
    watchdog->connected_s = watchdog->heard_s = watchdog->alive_s = now_s;
    watchdog->pinged_s = 0;
}

void watchdog_plan_retry(struct watchdog *watchdog, bool was_up, double now_s)
{
    bool was_brief = now_s - watchdog->connected_s < BRIEF_CONNECTION_S;
    watchdog->brief_connections = was_brief ? watchdog->brief_connections + 1 : 0;
    double overdue_s = now_s - watchdog->outage_s - USUAL_RESTART_S;
    if (was_up)
        watchdog->retry_s =
            now_s + (watchdog->brief_connections > BRIEF_CONNECTIONS_ALLOWED ? LONGEST_RETRY_S : 0);
    else
        watchdog->retry_s = now_s + MIN(MAX(overdue_s / 4, SHORTEST_RETRY_S), LONGEST_RETRY_S);
}

double watchdog_hello_deadline_s(const struct watchdog *watchdog)
{
    return watchdog->connected_s + HUNG_AFTER_S;
}

double watchdog_ping_deadline_s(const struct watchdog *watchdog)
{
    return watchdog->pinged_s > 0 ? watchdog->pinged_s + HUNG_AFTER_S : (double)INFINITY;
}

double watchdog_next_ping_s(const struct watchdog *watchdog)
{
    return watchdog->pinged_s > 0 ? (double)INFINITY : watchdog->heard_s + PING_AFTER_S;
}
