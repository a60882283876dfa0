/* The library's lock. There is one for all devices and contexts, because buffers are shared between contexts
 * and any thread may destroy the context that is current on another. Nothing waits for the daemon while it
 * holds the lock, except alcAdvanceFOLEY. Any thread may call. */
#pragma once

void library_lock(void);
void library_unlock(void);
