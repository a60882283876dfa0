/* The back end that reaches a sound device through OpenAL. Its thread, the device thread, opens a device,
 * keeps it supplied with blocks, and opens it again after it is lost. backend.h names each function's
 * thread. */
#pragma once

#include "daemon/output/backend/backend.h"

extern const struct backend openal_backend;
