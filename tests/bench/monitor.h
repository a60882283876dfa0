/* Listens to the monitor of a private sound server's sink, and times what it hears. One at a time in a
 * process. */
#pragma once

#include "tests/bench/bench.h"

struct listening {
    double onset_s; /* when the first sample above the level was at the monitor; 0 for none */
    int gaps;       /* times that the sound fell silent */
    int stall_gaps; /* those of them that came just after the machine had stalled */
};

void monitor_open(enum server_kind kind, const char *sink);
/* Reads the monitor until a sample passes the level or the time is up, and updates the game at least once a
 * millisecond. */
struct listening listen_for(double level, double seconds);
