/* The calls on which the drop-in need not agree with real OpenAL, because the versions of OpenAL Soft
 * disagree with each other, crash, or depart from the specification. Test thread. */
#pragma once

#include "tests/openal/sequence/run.h"

/* Such a call is made only on the drop-in. */
bool crashes_real_openal(const struct call *call);
/* Returns why the answers that the run now holds are acceptable, or NULL if they are not. */
const char *known_difference(const struct call *call);
