/* Looks at the program that "foleyctl run" is about to execute, for reasons why Foley cannot serve it. It
 * sees only that one file, and not what a launcher script goes on to start. Any thread may call these
 * functions. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct obstacle {
    const char *sentence; /* It follows the program's name. */
    bool is_certain;      /* Nothing that "run" sets could help, and some of it might silence the program. */
};

/* Finds a command as execvp would. Returns false, with errno, if there is no such executable file. */
bool obstacle_find_program(const char *command, char path[PATH_MAX]);

/* Returns NULL if it sees no obstacle. */
const struct obstacle *obstacle_find(const char *path);
