/* Adds to a batch the samples of fed streams that the daemon does not have yet. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

void send_feeds(struct batch *batch);
