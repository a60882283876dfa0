/* The back end for `--backend auto`. It passes each call on to PipeWire's back end if PipeWire has the sound,
 * and otherwise to OpenAL's. If PipeWire takes over the sound later, so does its back end. That one is then
 * kept, because OpenAL would seize the sound card while PipeWire restarts. backend.h names each function's
 * thread. */
#pragma once

#include "daemon/output/backend/backend.h"

extern const struct backend automatic_backend;
