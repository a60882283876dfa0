/* Fits the daemon to the limits that the system sets for its process.
 */
#pragma once

#include <stddef.h>

/* Raises the limit on descriptors as far as it may. Under a limit on address space, it saves that space, and
 * logs the limit, since libraries fail there in ways that do not name it. Before any thread starts. */
void process_limits_prepare(void);

/* Adds the limit on address space, if there is one, to the text of a device's problem. Any thread. */
void process_limits_explain(char *problem, size_t size);
