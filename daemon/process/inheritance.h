/* What the old daemon of a handover passes to the new one when it starts it. It travels in a variable of the
 * environment. The two may be of different releases, so fields are only ever added at the end. Main thread.
 */
#pragma once

#include "daemon/output/backend/types.h"

/* Each is -1 where there is none. */
enum inherited_fd {
    INHERITED_LINK,     /* For the steps of control/handover.h. */
    INHERITED_REPORT,   /* For the reports of successor.h. */
    INHERITED_LISTENER, /* This and the next are the endpoint's. */
    INHERITED_LOCK,
    INHERITED_TETHER, /* See waiter.h. */
    INHERITED_FD_COUNT
};

struct inheritance {
    int fds[INHERITED_FD_COUNT];
    bool old_daemon_has_device;
    struct recording recording;
};

enum { INHERITANCE_BYTES = 256 };

#define INHERITANCE_VARIABLE "FOLEY_HANDOVER"

/* Writes NAME=value, for the new daemon's environment. */
void inheritance_pack(const struct inheritance *inheritance, char setting[INHERITANCE_BYTES]);
/* Reads the variable and removes it. For a daemon that was started in any other way, every descriptor is -1.
 */
struct inheritance inheritance_take(void);
