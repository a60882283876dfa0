/* The back end that reaches a sound device through PipeWire. Its thread, which this folder calls PipeWire's
 * thread, keeps a connection to the server and, while anything sounds, a stream. It makes both again after
 * they are lost. backend.h names each function's thread. */
#pragma once

#include "daemon/output/backend/backend.h"

extern const struct backend pipewire_backend;

/* Whether PipeWire is what plays this computer's sound. With BACKEND_AUTO, the back end makes no stream until
 * the answer is yes, and the answer then stays yes. With BACKEND_PIPEWIRE it is always yes. */
enum pipewire_verdict { PIPEWIRE_UNKNOWN, PIPEWIRE_NO, PIPEWIRE_YES };

/* Any thread. The configuration's `changed` is called when the verdict changes. */
enum pipewire_verdict pipewire_verdict(const void *self);
