#include "daemon/process/inheritance.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void inheritance_pack(const struct inheritance *inheritance, char setting[INHERITANCE_BYTES])
{
    const int *fds = inheritance->fds;
    const struct recording *recording = &inheritance->recording;
    snprintf(setting, INHERITANCE_BYTES,
             INHERITANCE_VARIABLE "=%d %d %d %d %d %d %" PRIu64 " %" PRIu64 " %a %d %d", fds[0], fds[1],
             fds[2], fds[3], fds[4], inheritance->old_daemon_has_device, recording->device, recording->inode,
             recording->first_s, recording->rate, recording->channels);
}

struct inheritance inheritance_take(void)
{
    struct inheritance inheritance = {0};
    char *text = getenv(INHERITANCE_VARIABLE);
    for (int i = 0; i < INHERITED_FD_COUNT; i++) {
        int fd = text && *text ? (int)strtol(text, &text, 10) : -1;
        inheritance.fds[i] = fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? fd : -1;
    }
    if (!text)
        return inheritance;
    inheritance.old_daemon_has_device = strtol(text, &text, 10);
    inheritance.recording.device = strtoull(text, &text, 10);
    inheritance.recording.inode = strtoull(text, &text, 10);
    inheritance.recording.first_s = strtod(text, &text);
    inheritance.recording.rate = (int32_t)strtol(text, &text, 10);
    inheritance.recording.channels = (int32_t)strtol(text, &text, 10);
    unsetenv(INHERITANCE_VARIABLE);
    return inheritance;
}
