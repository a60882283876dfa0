/* Writes the operator's settings to the state file off the loop thread, and answers those who changed them.
 * Loop thread. */
#pragma once

#include "daemon/session/dispatch.h"

/* Answers with the volume, or with nil if that has no fields; after a change, only once it is on the disk. */
bool saving_answer(struct request *request, bool changed, const struct volume_args *reply);
