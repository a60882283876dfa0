/* Fits the daemon to the limits that the system sets for its process. Main thread, before any other starts.
 */
#pragma once

/* Raises the limit on descriptors as far as it may. Under a limit on address space, it saves that space, and
 * logs the limit, since libraries fail there in ways that do not name it. */
void process_limits_prepare(void);
