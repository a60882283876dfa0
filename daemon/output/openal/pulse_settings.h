/* Stops PulseAudio's library from sending the daemon's sound in shared memory, which can abort the server.
 *
 * While a program records a sink's monitor, the sink's thread keeps the last block that it played, and frees
 * it in its next cycle. If the block's owner disconnects just then, the server's main thread copies the same
 * block out of the shared memory, and fails an assertion in memblock_replace_import. No way of closing avoids
 * that, since the daemon may also be killed. A block that came through the socket has no such owner. */
#pragma once

/* Main thread, before libpulse's first connection. The rest of the user's client.conf still applies. */
void pulse_settings_apply(void);
