/* Keeps the audio thread from blocking inside OpenAL while a sound server is hung. Any thread.
 *
 * To list devices, and in newer versions to open one, OpenAL Soft waits for the sound server while it holds a
 * process-wide lock of its own. Almost every `alc` call takes that lock, even on a loopback device. The `al`
 * calls of a thread that has its own context do not. A wait for OpenAL's lock cannot be given up, so the
 * mixer and the device thread both take this lock first, because a wait for this one can. */
#pragma once

#include <stdbool.h>

/* The mixer calls this before an `alc` call. It returns false, without the lock, once the device thread has
 * been waiting for the sound server for 0.1 s. The mixer's threads never wait for each other here, and one
 * may take the lock twice. */
bool openal_lock_for_mixer(void);
/* The device thread calls this before a call that waits for the sound server under OpenAL's lock. */
void openal_lock_for_device(void);
void openal_unlock(void);
