#include "daemon/server/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SUFFIXED_SIZE = PATH_MAX + 32 };

/* A file that is missing is empty. */
static bool read_state(struct state *state, const char *path, struct fault *fault)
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
    bool good = state_read(state, file, path, fault);
    fclose(file);
    return good;
}

/* Claims a free name first, as rename would replace a file that was set aside earlier. */
static bool set_aside(const char *path, enum fault_code why, char aside[SUFFIXED_SIZE])
{
    for (int n = 1;; n++) {
        snprintf(aside, SUFFIXED_SIZE, "%s.%s-%d", path, why == FAULT_STATE ? "newer" : "damaged", n);
        if (mknod(aside, S_IFREG | 0600, 0) == 0)
            return rename(path, aside) == 0;
        if (errno != EEXIST)
            return false;
    }
}

void state_file_load(struct state *state, const char *path, struct fault *warning)
{
    struct fault cause;
    if (read_state(state, path, &cause))
        return;
    memset(state, 0, sizeof *state);
    char aside[SUFFIXED_SIZE];
    if (cause.code == FAULT_STATE)
        fault_set(warning, cause.code,
                  "%s; starting without it, and setting it aside if a setting is changed", cause.message);
    else if (cause.code == FAULT_INVALID && set_aside(path, cause.code, aside))
        fault_set(warning, cause.code, "the saved settings are damaged, and were set aside as %s (%s)", aside,
                  cause.message);
    else
        fault_set(warning, cause.code, "starting without the saved settings: %s", cause.message);
}

static bool make_way(const char *path, struct fault *fault)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return fault_no_memory(fault);
    struct fault cause;
    bool readable = read_state(state, path, &cause);
    free(state);
    char aside[SUFFIXED_SIZE];
    return readable ||
           ((cause.code == FAULT_INVALID || cause.code == FAULT_STATE) &&
            set_aside(path, cause.code, aside)) ||
           fault_set(fault, FAULT_SYSTEM, "cannot save the settings: %s", cause.message);
}

/* A failure shows when the file is created. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Closes the descriptor, and leaves the cause of a failure in errno. */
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
    if (!make_way(path, fault))
        return false;
    char temporary[SUFFIXED_SIZE];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_folders(temporary);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd >= 0 && write_durably(fd, text) && rename(temporary, path) == 0) {
        sync_folder_of(temporary);
        return true;
    }
    fault_set(fault, FAULT_SYSTEM, "cannot save the settings in %s: %s; make it writable, or use --state",
              path, strerror(errno));
    if (fd >= 0)
        unlink(temporary);
    return false;
}
