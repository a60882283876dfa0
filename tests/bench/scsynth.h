/* scsynth on a private dummy JACK server, driven by OSC. */
#pragma once

#include "tests/bench/bench.h"

struct scsynth {
    pid_t jack, pid;
    int socket;
};

/* With a mono file in buffer 0, which its synths play centred, once or for ever. */
struct scsynth scsynth_start(const char *file);
void scsynth_stop(struct scsynth *server);
/* In as few datagrams as it takes. */
void scsynth_play(const struct scsynth *server, bool loops, int count);
/* Starts a recording of so many seconds. */
pid_t scsynth_record(const char *path, int seconds);
