/* Keeps the mixer out of OpenAL while a sound server holds OpenAL up. Any thread.
 *
 * To list devices, and in newer versions to open one, OpenAL Soft waits for the sound server while it holds a
 * process-wide lock. Almost every `alc` call takes that lock, even on a loopback device; the `al` calls of a
 * thread with a context of its own do not. A wait for that lock cannot be given up, so both sides first take
 * this gate, for which it can. */
#pragma once

#include <stdbool.h>

/* Before an `alc` call of the mixer's. Fails, without the gate, once the server has taken 0.1 s. */
bool openal_gate_enter(void);
/* Before a call that waits for the server under that lock. */
void openal_gate_enter_for_server(void);
void openal_gate_leave(void);
