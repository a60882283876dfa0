/* The auditor that gives a program Foley's libopenal.so.1, however the program asks for OpenAL.
 * LD_LIBRARY_PATH would lose to RPATH and to launcher scripts, and LD_PRELOAD to a dlopen of the game's own
 * copy by its path. */
#include "client-lib/redirect/audit.h"

#include <stdbool.h>

enum { PATH_BYTES = 4096 };

/* This is a copy, because some programs write over their environment. */
static char drop_in[PATH_BYTES];

__attribute__((constructor)) static void find_drop_in(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    const char *path = NULL;
    while (*environment && !path)
        path = after_prefix(*environment++, "FOLEY_OPENAL=");
    for (size_t i = 0; path && path[i] && i < PATH_BYTES - 1; i++)
        drop_in[i] = path[i];
}

unsigned la_version(unsigned version)
{
    (void)version;
    return AUDIT_VERSION;
}

static bool is_same(const char *text, const char *other)
{
    const char *rest = after_prefix(text, other);
    return rest && !*rest;
}

/* The last two names are those that LWJGL 2 and some Mono games use. libopenal.so.0 has another interface. */
static bool is_openal(const char *name)
{
    return is_same(name, "libopenal.so") || is_same(name, "libopenal.so.1") ||
           after_prefix(name, "libopenal.so.1.") || is_same(name, "libopenal64.so") ||
           is_same(name, "libsoft_oal.so");
}

/* No variable chooses libao's driver. It prefers PulseAudio, and takes ALSA if that plugin does not load. */
static bool is_libao_pulse_plugin(const char *name, const char *asker)
{
    return is_same(name, "libpulse.so") && after_prefix(asker, "libao.so");
}

const char *la_objsearch(const char *name, struct loaded_object **asker, unsigned flag)
{
    /* The drop-in itself opens the system's OpenAL, for capture and loopback devices. */
    if (flag != AUDIT_ORIGINAL_NAME || !*drop_in || is_same((*asker)->path, drop_in))
        return name;
    if (is_libao_pulse_plugin(file_name(name), file_name((*asker)->path)))
        return NULL;
    return is_openal(file_name(name)) ? drop_in : name;
}
