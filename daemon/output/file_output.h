/* The back end that writes a WAV file. The audio thread puts blocks in a ring, and a thread of this back end
 * writes them to the disk. backend.h names each function's thread. */
#pragma once

#include "daemon/output/backend/backend.h"

extern const struct backend file_backend;
