/* Finds out whether a sound server, PulseAudio or PipeWire, is there. OpenAL chooses its back end once in a
 * process, so only a new process can reach a server that was absent or hung at the start. Any thread. */
#pragma once

#include <stdbool.h>

/* A server that is stopped or hung still counts as listening. */
bool sound_server_is_listening(void);

/* Returns whether PULSE_SERVER names a server other than this user's own. */
bool sound_server_is_elsewhere(void);

/* A ping connects and hangs up, and a running server answers by closing its own end. This returns the ping's
 * descriptor, or -1 if no server took the connection. */
int sound_server_ping(void);

/* Waits up to `wait_s` for the answer. Once the ping has been answered or has failed, it is closed and set to
 * -1. */
bool sound_server_has_answered(int *ping, double wait_s);
