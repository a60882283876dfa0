/* Keeps the mixer out of OpenAL while a sound server holds OpenAL up. Any thread.
 *
 * To list devices, OpenAL Soft asks the sound server while it holds a process-wide lock, and almost every
 * `alc` call takes that lock, even on a loopback device. The `al` calls of a thread with a context of its own
 * do not. A wait for that lock cannot be given up, so both sides take this gate first, where it can. */
#pragma once

#include <stdbool.h>

/* Before an `alc` call of the mixer's. Fails, without the gate, once a listing has lasted a tenth of a
 * second. */
bool openal_gate_enter(void);
void openal_gate_enter_to_list(void);
void openal_gate_leave(void);
