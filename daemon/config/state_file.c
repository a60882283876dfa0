#include "daemon/config/state_file.h"

#include "daemon/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SUFFIXED_SIZE = PATH_MAX + 32 };

bool state_file_read(struct state *state, const char *path, struct config_errors *errors, struct fault *fault)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return errno == ENOENT || fault_set(fault, FAULT_SYSTEM, "%s: %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return fault_set(fault, FAULT_SYSTEM, "%s: not a regular file (to save nothing, use --state none)",
                         path);
    FILE *file = fopen(path, "re");
    if (!file)
        return fault_set(fault, FAULT_SYSTEM, "%s: %s", path, strerror(errno));
    bool good = state_read(state, file, path, errors, fault);
    fclose(file);
    return good;
}

/* Renames the file to PATH.LABEL-N. It claims a free name first, because rename would replace a file that was
 * set aside earlier. */
static bool set_aside(const char *path, const char *label)
{
    char aside[SUFFIXED_SIZE];
    for (int n = 1;; n++) {
        snprintf(aside, sizeof aside, "%s.%s-%d", path, label, n);
        if (mknod(aside, S_IFREG | 0600, 0) == 0)
            break;
        if (errno != EEXIST)
            return false;
    }
    if (rename(path, aside) != 0)
        return false;
    log_line("warning: the state file had lines that could not be used, and is kept with the ending %s",
             aside + strlen(path));
    return true;
}

void state_file_load(struct state *state, const char *path)
{
    struct config_errors errors = {.log_prefix = "warning: "};
    struct fault cause;
    if (!state_file_read(state, path, &errors, &cause)) {
        memset(state, 0, sizeof *state);
        log_line("warning: starting without the saved settings: %s", cause.message);
    } else if (errors.count) {
        log_line("warning: the other saved settings are in use; unless the file is mended, the next change "
                 "sets it aside as a copy");
    }
}

/* Decides whether the present file must be kept. `label` becomes the word for its new name, or NULL if every
 * line of it was understood. */
static bool inspect(const char *path, const char **label, struct fault *fault)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return fault_no_memory(fault);
    struct config_errors errors = {0};
    struct fault cause;
    bool readable = state_file_read(state, path, &errors, &cause);
    free(state);
    *label = !readable ? "newer" : errors.count ? "damaged" : NULL;
    return readable || cause.code == FAULT_STATE ||
           fault_set(fault, FAULT_SYSTEM, "cannot save the settings: %s", cause.message);
}

/* Failures are ignored here, because creating the file will then fail and report the cause. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Writes the text, waits for the disk and closes the descriptor. After a failure, errno holds the cause. */
static bool write_durably(int fd, const char *text)
{
    bool good = dprintf(fd, "%s", text) == (int)strlen(text) && fsync(fd) == 0;
    int error = errno;
    close(fd);
    errno = error;
    return good;
}

static void sync_folder_of(char *path)
{
    int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool state_file_replace(const char *path, const char *text, struct fault *fault)
{
    const char *label = NULL;
    if (!inspect(path, &label, fault))
        return false;
    char temporary[SUFFIXED_SIZE];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_folders(temporary);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd >= 0 && write_durably(fd, text) && (!label || set_aside(path, label)) &&
        rename(temporary, path) == 0) {
        sync_folder_of(temporary);
        return true;
    }
    fault_set(fault, FAULT_SYSTEM, "cannot save the settings in %s: %s; make it writable, or use --state",
              path, strerror(errno));
    if (fd >= 0)
        unlink(temporary);
    return false;
}
