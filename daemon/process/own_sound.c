#include "daemon/process/own_sound.h"

#include "protocol/base/saved_environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Returns the path of Foley's libopenal.so.1 if this process has loaded it, or else NULL. */
static const char *loaded_drop_in(void)
{
    Dl_info library;
    const void *marker = dlsym(RTLD_DEFAULT, "foley_openal_drop_in");
    return marker && dladdr(marker, &library) ? library.dli_fname : NULL;
}

static bool is_same_file(const char *path, const char *other_path)
{
    struct stat file, other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && file.st_dev == other.st_dev &&
           file.st_ino == other.st_ino;
}

/* The variable is a list. This removes each entry that is `file` once `ending` is added, and returns whether
 * there was one. */
static bool remove_from_list(const char *variable, const char *separators, const char *ending,
                             const char *file)
{
    const char *entry = getenv(variable);
    char *kept = entry ? calloc(strlen(entry) + 2, 1) : NULL;
    if (!kept)
        return false;
    bool found = false;
    for (char *end = kept; *(entry += strspn(entry, separators));) {
        char path[PATH_MAX];
        int length = (int)strcspn(entry, separators);
        snprintf(path, sizeof path, "%.*s%s", length, entry, ending);
        if (is_same_file(path, file))
            found = true;
        else
            end += sprintf(end, "%s%.*s", end == kept ? "" : ":", length, entry);
        entry += length;
    }
    bool changed = found && (*kept ? setenv(variable, kept, true) : unsetenv(variable)) == 0;
    free(kept);
    return changed;
}

/* Foley's alsa.conf is beside the plugin, and makes ALSA load it. */
static bool remove_alsa_config(void)
{
    const char *plugin = getenv("FOLEY_ALSA_PLUGIN"), *name = plugin ? strrchr(plugin, '/') : NULL;
    if (!name)
        return false;
    char config[PATH_MAX];
    snprintf(config, sizeof config, "%.*s/alsa.conf", (int)(name - plugin), plugin);
    return remove_from_list("ALSA_CONFIG_PATH", ": ", "", config) && unsetenv("FOLEY_ALSA_PLUGIN") == 0;
}

bool own_sound_clean_environment(void)
{
    bool changed = saved_environment_restore();
    changed |= remove_alsa_config();
    const char *drop_in = loaded_drop_in();
    if (drop_in) {
        changed |= remove_from_list("LD_PRELOAD", ": ", "", drop_in);
        changed |= remove_from_list("LD_LIBRARY_PATH", ":;", "/libopenal.so.1", drop_in);
    }
    return changed;
}

bool own_sound_keep_out(struct fault *fault)
{
    const char *drop_in = loaded_drop_in();
    if (drop_in)
        return fault_set(
            fault, FAULT_STATE,
            "%s is Foley's own OpenAL, through which the daemon would play into itself; keep it out "
            "of the loader's path, and start games with \"foleyctl run\"",
            drop_in);
    return setenv("FOLEY_INSIDE_DAEMON", "1", true) == 0 || fault_no_memory(fault);
}
