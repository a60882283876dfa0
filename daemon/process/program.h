/* Runs foleyd again in the way that it was started. It uses the same path, so that an upgrade takes effect,
 * and the same flags. It also uses the original environment, without the variables that the daemon has since
 * set for OpenAL. Each function says which thread may call it. */
#pragma once

#include "protocol/base/fault.h"

#include <sys/types.h>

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

/* Any thread. Runs the program with --check in another process, and waits a few seconds at most. The fault
 * has the first error that the check prints, and the others are logged. */
bool program_check(const struct program *program, bool with_state, struct fault *fault);

/* Any thread. Starts the program with one more `setting` in its environment, and with those of the
 * descriptors that are not -1, under their own numbers. Returns 0 or an errno value. */
int program_spawn(const struct program *program, char *setting, const int *fds, int fd_count, pid_t *pid);
/* Explains an errno value that kept the program from starting. Always returns false. */
bool program_refuse_start(int error, struct fault *fault);

/* Main thread. Replaces this process. It returns only if that fails, and has then logged the cause. */
void program_execute(const struct program *program);
