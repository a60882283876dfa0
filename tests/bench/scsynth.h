/* Runs scsynth, SuperCollider's sound server, on a private JACK server with no sound card, and controls it
 * with OSC messages. */
#pragma once

#include "tests/bench/bench.h"

struct scsynth {
    pid_t jack, pid;
    int socket;
};

/* A centred synth that plays one buffer. */
struct scsynth_voice {
    int buffer, start_frame;
    float step; /* the buffer's frames for each frame of the mix */
    float gain;
};

/* Starts the server with Foley's block size, and loads mono files into its buffers from 0 on. */
struct scsynth scsynth_start(const char *const *files, int count);
void scsynth_stop(struct scsynth *server);
/* Starts synths that play once or loop. It sends as few datagrams as it can. */
void scsynth_play(const struct scsynth *server, bool loops, const struct scsynth_voice *voices, int count);
/* Returns whether the server answers, and has no synths. */
bool scsynth_is_idle(const struct scsynth *server);
/* Starts a recording of so many seconds. */
pid_t scsynth_record(const char *path, int seconds);
