#include "daemon/output/openal/pulse_settings.h"

#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define NO_SHARED_MEMORY "enable-shm = no\n"

/* libpulse reads the first of these files that exists. Each path is a variable's value and then the rest. */
static const struct {
    const char *variable, *rest;
} places[] = {{"PULSE_CLIENTCONFIG", ""},
              {"PULSE_CONFIG_PATH", "/client.conf"},
              {"HOME", "/.pulse/client.conf"},
              {"HOME", "/.config/pulse/client.conf"},
              {NULL, "/etc/pulse/client.conf"}};

static bool find_users_file(char path[PATH_MAX])
{
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *start = places[i].variable ? getenv(places[i].variable) : "";
        if (start && snprintf(path, PATH_MAX, "%s%s", start, places[i].rest) < PATH_MAX &&
            access(path, R_OK) == 0)
            return true;
    }
    return false;
}

/* libpulse reads the folder that is named after a file too, but not when that file is included. */
static void include_users_files(int fd)
{
    char path[PATH_MAX], pattern[PATH_MAX + sizeof ".d/*.conf"];
    if (!find_users_file(path))
        return;
    dprintf(fd, ".include %s\n", path);
    snprintf(pattern, sizeof pattern, "%s.d/*.conf", path);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        dprintf(fd, ".include %s\n", found.gl_pathv[i]);
    globfree(&found);
}

void pulse_settings_apply(void)
{
    int fd = memfd_create("client.conf", MFD_CLOEXEC);
    if (fd < 0)
        return;
    /* The setting comes first as well as last, because libpulse stops reading at a mistake. */
    dprintf(fd, NO_SHARED_MEMORY);
    include_users_files(fd);
    dprintf(fd, NO_SHARED_MEMORY);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    setenv("PULSE_CLIENTCONFIG", path, 1);
}
