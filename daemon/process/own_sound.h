/* Keeps the daemon from playing into itself. It would do so if it had Foley's libopenal.so.1 in place of the
 * system's, or Foley's ALSA plugin as its device. Main thread, before anything else has started. */
#pragma once

#include "protocol/base/fault.h"

/* Undoes what "foleyctl run" did to the environment, and takes Foley's libopenal.so.1 and alsa.conf out of it
 * if someone has put them there by hand. Returns whether anything changed. The loader has acted on the old
 * values already, so the caller must then execute the daemon afresh. */
bool own_sound_clean_environment(void);

/* Tells the ALSA plugin to refuse this process, in case the user's own ALSA settings name it. It fails if
 * Foley's libopenal.so.1 is loaded in spite of a clean environment. */
bool own_sound_keep_out(struct fault *fault);
