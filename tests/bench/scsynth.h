/* Runs scsynth, SuperCollider's sound server, on a private JACK server with no sound card, and controls it
 * with OSC messages. */
#pragma once

#include "tests/bench/bench.h"

struct scsynth {
    pid_t jack, pid;
    int socket;
};

/* Starts the server and loads a mono file into its buffer 0. */
struct scsynth scsynth_start(const char *file);
void scsynth_stop(struct scsynth *server);
/* Starts `count` synths that play the file centred, once or looping. It sends as few datagrams as it can. */
void scsynth_play(const struct scsynth *server, bool loops, int count);
/* Starts a recording of so many seconds. */
pid_t scsynth_record(const char *path, int seconds);
