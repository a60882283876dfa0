#include "protocol/base/saved_environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_BYTES = 128 };

bool saved_environment_set(const char *name, const char *value)
{
    char saved_name[NAME_BYTES], *entry = NULL;
    const char *old = getenv(name);
    snprintf(saved_name, sizeof saved_name, SAVED_PREFIX "%s", name);
    if (old && asprintf(&entry, "%s=%s", name, old) < 0)
        return false;
    bool good = setenv(saved_name, entry ? entry : "", true) == 0 && setenv(name, value, true) == 0;
    free(entry);
    return good;
}

/* Copies the name of some saved variable, with its prefix. Returns false if there is none. */
static bool find_saved(char name[NAME_BYTES])
{
    for (char **entry = environ; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        if (strncmp(*entry, SAVED_PREFIX, strlen(SAVED_PREFIX)) == 0 && length < NAME_BYTES &&
            (*entry)[length]) {
            snprintf(name, NAME_BYTES, "%.*s", (int)length, *entry);
            return true;
        }
    }
    return false;
}

bool saved_environment_restore(void)
{
    bool found = false;
    for (char saved_name[NAME_BYTES]; find_saved(saved_name); found = true) {
        const char *name = saved_name + strlen(SAVED_PREFIX), *entry = getenv(saved_name);
        const char *equals = entry ? strchr(entry, '=') : NULL;
        if (equals)
            setenv(name, equals + 1, true);
        else
            unsetenv(name);
        unsetenv(saved_name);
    }
    return found;
}
