/* Whether PulseAudio or PipeWire is there. OpenAL chooses its backend once a process, so a server that was
 * absent or hung at the start can only be reached by a fresh one. Any thread. */
#pragma once

#include <stdbool.h>

/* A server that is stopped or hung listens too. */
bool sound_server_is_listening(void);

/* Connects and hangs up, which a server that runs answers by closing its end. Returns the descriptor of that
 * question, or -1 if no server takes it. */
int sound_server_ask(void);

/* Waits up to that long for the answer. A question that is settled either way is closed, and becomes -1. */
bool sound_server_has_answered(int *question, double wait_s);
