/* The listener, the reverb, the channels and the mix state. */
#pragma once

#include "client-lib/src/api/instance.h"

void mix_init(struct mix *mix);
/* For a new daemon, which knows nothing. */
void mix_dirty_all(struct mix *mix);
