#include "daemon/config/check.h"

#include "daemon/base/log.h"
#include "daemon/config/state_file.h"
#include "protocol/wire/socket.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns whether a new file could be made at the path, if up to `new_folders` missing folders were made
 * first. If not, errno says why. */
static bool can_create(const char *path, int new_folders)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *folder = dirname(copy);
    return access(folder, W_OK | X_OK) == 0 ||
           (errno == ENOENT && new_folders && can_create(folder, new_folders - 1));
}

void check_output(const struct options *options, struct config_errors *errors)
{
    if (options->output != OUTPUT_FILE)
        return;
    const char *path = options->output_path;
    struct stat file;
    bool exists = stat(path, &file) == 0;
    struct fault fault;
    if (exists && (S_ISDIR(file.st_mode) || S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)))
        fault_set(&fault, FAULT_INVALID, "output: %s is a folder, a pipe or a socket; name a file", path);
    else if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !can_create(path, 0))
        fault_set(&fault, FAULT_SYSTEM, "output: cannot create %s: %s", path, strerror(errno));
    else
        return;
    config_errors_add(errors, &fault);
}

/* A socket that already exists is no error, because it may belong to the daemon that is about to restart. */
static bool check_socket(const char *path, struct fault *fault)
{
    struct socket_places places;
    struct stat file;
    if (!socket_find(&places, path, fault))
        return false;
    if (lstat(path, &file) == 0)
        return S_ISSOCK(file.st_mode) ||
               fault_set(fault, FAULT_EXISTS, "socket: %s exists and is not a socket", path);
    return (errno == ENOENT && can_create(path, 1)) ||
           fault_set(fault, FAULT_SYSTEM, "socket: cannot create %s: %s", path, strerror(errno));
}

static void check_state(const char *path, struct config_errors *errors)
{
    struct fault fault;
    struct state *state = calloc(1, sizeof *state);
    bool readable = state ? state_file_read(state, path, errors, &fault) : fault_no_memory(&fault);
    free(state);
    if (!readable && fault.code == FAULT_STATE)
        log_line("warning: %s, and will not be used", fault.message);
    else if (!readable)
        config_errors_add(errors, &fault);
}

void check_all(const struct options *options, struct config_errors *errors)
{
    struct fault fault;
    check_output(options, errors);
    if (*options->socket && !check_socket(options->socket, &fault))
        config_errors_add(errors, &fault);
    if (*options->state)
        check_state(options->state, errors);
}
