/* Listens to the monitor of a private sound server's sink, and times what it hears. One at a time in a
 * process. */
#pragma once

#include "tests/bench/bench.h"

struct listening {
    double onset_s; /* when the first sample above the level was at the monitor; 0 for none */
    int gaps;       /* times that the sound fell silent */
    int stall_gaps; /* those of them that came just after the machine had stalled */
};

struct monitor_chunk {
    int count;
    double first_s; /* when the first frame was at the monitor */
    float frames[4096][2];
};

void monitor_open(enum server_kind kind, const char *sink);
/* Waits up to a millisecond for more frames. It also updates the game, if its next frame is due. */
void monitor_read(struct monitor_chunk *chunk);
/* Reads the monitor until this part of the game's frame has passed. */
void monitor_await_phase(double phase);
/* Reads the monitor until a sample passes the level or the time is up. */
struct listening listen_for(double level, double seconds);
