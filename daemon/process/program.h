/* Runs foleyd again as it was started: by the same path, so that an upgrade takes effect, with the same
 * flags, and with the environment that it was given, which has none of the settings made for OpenAL. */
#pragma once

#include "protocol/base/fault.h"

struct program {
    int argc;
    char **argv, **environment;
};

/* Main thread, before anything changes the environment. */
bool program_init(struct program *program, int argc, char **argv, struct fault *fault);
void program_finish(struct program *program);

/* Runs it with --check in another process, and logs what that says. The fault has the first mistake. Any
 * thread; it waits, for a few seconds at most. */
bool program_check(const struct program *program, bool with_state, struct fault *fault);

/* Replaces this process. Returns only if that failed, which it has logged. */
void program_execute(const struct program *program);
