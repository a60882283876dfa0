/* Runs foleyd again in the way that it was started. It uses the same path, so that an upgrade takes effect,
 * and the same flags. It also uses the original environment, without the variables that the daemon has since
 * set for OpenAL. Each function says which thread may call it. */
#pragma once

#include "protocol/base/fault.h"

/* This path leads to the executable that is running, even after an upgrade has replaced or removed its file.
 */
#define RUNNING_EXECUTABLE "/proc/self/exe"

struct program {
    int argc;
    char **argv, **environment;
};

/* Main thread. Call this before anything changes the environment. */
bool program_init(struct program *program, int argc, char **argv, struct fault *fault);
void program_finish(struct program *program);

/* Any thread. Runs the program with --check in another process, and waits a few seconds at most. It logs
 * every error that the check prints, and puts the first in the fault. */
bool program_check(const struct program *program, bool with_state, struct fault *fault);

/* Main thread. Replaces this process. It returns only if that fails, and has then logged the cause. */
void program_execute(const struct program *program);
