/* Decides when to try to connect, when to ping, and when a daemon counts as hung. It only does arithmetic on
 * the times that it is given, which are on CLOCK_MONOTONIC. */
#pragma once

#include <stdbool.h>

/* All zero is a watchdog that wants to connect at once. */
struct watchdog {
    double retry_s;     /* when to try to connect again */
    double outage_s;    /* when the outage began */
    double connected_s; /* when the socket was last opened */
    double heard_s;     /* when the daemon last sent anything */
    double alive_s;     /* when the socket was last seen to be open */
    double pinged_s;    /* when the ping that is still unanswered was sent; 0 for none */
    int brief_connections;
};

void watchdog_note_connected(struct watchdog *watchdog, double now_s);
/* The connection is lost or could not be made. `was_up` says that a daemon had answered on it. */
void watchdog_plan_retry(struct watchdog *watchdog, bool was_up, double now_s);

/* When a daemon that does not answer `hello`, or the last ping, counts as hung. The second is infinite while
 * no ping is unanswered. */
double watchdog_hello_deadline_s(const struct watchdog *watchdog);
double watchdog_ping_deadline_s(const struct watchdog *watchdog);
/* When to ping a daemon that says nothing; infinite while a ping is unanswered. */
double watchdog_next_ping_s(const struct watchdog *watchdog);
