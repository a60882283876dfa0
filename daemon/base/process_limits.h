/* Fits the daemon to the resource limits of its process. Each function names its thread. */
#pragma once

#include <stddef.h>

/* Raises the limit on open descriptors as far as is allowed, and has free memory go back to the system. If
 * the address space is limited, this also makes threads use less of it, and logs the limit, because libraries
 * that run into it report other causes. Call it on the main thread, before any other thread starts. */
void process_limits_prepare(void);

/* If the address space is limited, appends that fact to the text of a device's problem. Any thread. */
void process_limits_explain(char *problem, size_t size);
