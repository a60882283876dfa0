/* The functions that make, play, queue and delete sources. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/context.h"

/* There is a limit only because some games make sources until that fails. */
enum { MAX_SOURCES = 65536 };

void sources_delete_all(struct context *context);
