/* foleyctl run: sets the environment in which an unmodified program plays through Foley, and executes it. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/obstacles.h"
#include "client-lib/foleyctl/on_demand.h"
#include "client-lib/foleyctl/user_folder.h"
#include "protocol/base/limits.h"
#include "protocol/base/saved_environment.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

/* These are the statuses of env(1), which a command is unlikely to use for its own failures. */
enum { EXIT_NOT_PREPARED = 125, EXIT_NOT_EXECUTABLE, EXIT_NOT_FOUND };

#ifdef __x86_64__
#define AUDITOR "redirect-${PLATFORM}.so"
#else
#define AUDITOR "redirect.so"
#endif

/* The loader silently skips an entry of LD_AUDIT that is longer. */
enum { LONGEST_AUDITOR_PATH = 254 };

/* With an auditor, the loader sizes static thread-local storage before it has seen the program's libraries.
 * Some, such as jemalloc, need more than its usual reserve. The reserve comes out of each thread's stack,
 * which may be as small as 16 KiB. */
#define TLS_RESERVE "glibc.rtld.optional_static_tls=4096"

/* A value that starts with "/" is a file in Foley's private folder. */
static const struct setting {
    const char *variable, *value;
    bool is_list; /* The value goes in front of the user's own, with a colon between them. */
} settings[] = {
    {"LD_AUDIT", "/" AUDITOR, true},
    {"GLIBC_TUNABLES", TLS_RESERVE, true},
    {"FOLEY_OPENAL", "/libopenal.so.1", false},
    {"FOLEY_ALSA_PLUGIN", "/libasound_module_pcm_foley.so", false},
    /* These steer to ALSA the layers that would rather use a sound server: SDL 1.2 and 2, SDL 3, SoX,
     * GStreamer, and an OpenAL Soft that is linked statically. The comma leaves it its other drivers, if it
     * lacks ALSA. */
    {"SDL_AUDIODRIVER", "alsa", false},
    {"SDL_AUDIO_DRIVER", "alsa", false},
    {"AUDIODRIVER", "alsa", false},
    {"GST_PLUGIN_FEATURE_RANK", "alsasink:MAX", false},
    {"ALSOFT_DRIVERS", "alsa,", false},
    /* Without these, SDL would open a card's own device for surround sound. */
    {"AUDIODEV", "default", false},
    {"SDL_AUDIO_ALSA_DEFAULT_PLAYBACK_DEVICE", "default", false},
};

struct own_files {
    char folder[PATH_MAX]; /* Foley's private folder, with the drop-in, the plugin and the auditors. */
    char foleyd[PATH_MAX];
};

static bool has_file(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, R_OK) == 0;
}

/* In the build tree the private folder is beside foleyctl. When installed, foleyctl is inside it, with a link
 * to foleyd. So no path is compiled in, and an installation can be moved. */
static bool find_own_files(struct own_files *files, struct fault *fault)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return fault_set(fault, FAULT_SYSTEM, "cannot tell where foleyctl is: %s", strerror(errno));
    const char *home = dirname(self);
    snprintf(files->foleyd, sizeof files->foleyd, "%s/foleyd", home);
    snprintf(files->folder, sizeof files->folder, "%s%s", home, has_file(home, "foley/") ? "/foley" : "");
    if (!has_file(files->folder, "libopenal.so.1"))
        return fault_set(
            fault, FAULT_NOT_FOUND,
            "Foley's libopenal.so.1 is not in %.300s; link to foleyctl instead of copying it, or "
            "install Foley again",
            files->folder);
    if (strpbrk(files->folder, ":$") || strlen(files->folder) + strlen("/" AUDITOR) > LONGEST_AUDITOR_PATH)
        return fault_set(
            fault, FAULT_INVALID,
            "the loader cannot use a path that has a colon or a dollar sign, or is very long; move "
            "Foley out of %.300s",
            files->folder);
    return true;
}

static bool apply_setting(const struct setting *setting, const char *folder)
{
    const char *users = setting->is_list ? getenv(setting->variable) : NULL;
    char *value;
    if (asprintf(&value, "%s%s%s%s", *setting->value == '/' ? folder : "", setting->value,
                 users && *users ? ":" : "", users ? users : "") < 0)
        return false;
    bool good = saved_environment_set(setting->variable, value);
    free(value);
    return good;
}

/* ALSA splits its list of files at spaces too. So this replaces the path with that of a link to it, in a
 * folder whose path has none. The file's inode is in the link's name, so that two installations do not share
 * one. */
static bool link_without_spaces(char *path, size_t size, struct fault *fault)
{
    char fallback[USER_FOLDER_BYTES], link[PATH_MAX], new_link[PATH_MAX + 16];
    const char *folder = getenv("XDG_RUNTIME_DIR");
    if (!folder || *folder != '/' || strpbrk(folder, " :")) {
        if (!user_folder_make(fallback, fault))
            return false;
        folder = fallback;
    }
    struct stat file = {0};
    stat(path, &file);
    snprintf(link, sizeof link, "%s/foley-alsa-%ju.conf", folder, (uintmax_t)file.st_ino);
    snprintf(new_link, sizeof new_link, "%s.%d", link, getpid());
    if (symlink(path, new_link) != 0 || rename(new_link, link) != 0)
        return fault_set(fault, FAULT_SYSTEM, "cannot make %.300s: %s", link, strerror(errno));
    snprintf(path, size, "%s", link);
    return true;
}

/* Foley's file comes after those that ALSA would have read anyway. */
static bool add_alsa_config(const char *folder, struct fault *fault)
{
    char own[2 * PATH_MAX], *list;
    snprintf(own, sizeof own, "%s/alsa.conf", folder);
    if (strchr(own, ' ') && !link_without_spaces(own, sizeof own, fault))
        return false;
    const char *users = getenv("ALSA_CONFIG_PATH"), *top = getenv("ALSA_CONFIG_DIR");
    int length = users && *users
                     ? asprintf(&list, "%s:%s", users, own)
                     : asprintf(&list, "%s/alsa.conf:%s", top && *top == '/' ? top : "/usr/share/alsa", own);
    if (length < 0)
        return fault_no_memory(fault);
    bool good = saved_environment_set("ALSA_CONFIG_PATH", list);
    free(list);
    return good || fault_no_memory(fault);
}

static void copy_choice(char *to, size_t size, const char *flag, const char *variable)
{
    const char *value = flag ? flag : getenv(variable);
    snprintf(to, size, "%s", value ? value : "");
}

/* Inside another "run", this takes over that one's name and socket. It then starts from the user's own
 * environment again, so that nothing is set twice and a new daemon gets none of it. */
static bool prepare(const struct invocation *invocation, struct fault *fault)
{
    struct own_files files;
    char name[NAME_SIZE], given_socket[PATH_MAX], socket[PATH_MAX];
    copy_choice(name, sizeof name, invocation->flags[FLAG_name], "FOLEY_NAME");
    copy_choice(given_socket, sizeof given_socket, invocation->flags[FLAG_socket], "FOLEY_SOCKET");
    saved_environment_restore();
    if (!find_own_files(&files, fault) || !on_demand_daemon(given_socket, files.foleyd, socket, fault))
        return false;
    bool good = saved_environment_set("FOLEY_SOCKET", socket) &&
                (!*name || saved_environment_set("FOLEY_NAME", name));
    for (size_t i = 0; good && i < sizeof settings / sizeof *settings; i++)
        good = apply_setting(&settings[i], files.folder);
    return good ? add_alsa_config(files.folder, fault) : fault_no_memory(fault);
}

static int report_not_executed(const char *command)
{
    int error = errno;
    report_error("cannot run %s: %s", command, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

int command_run(struct invocation *invocation)
{
    const char *command = invocation->words[0], *name = invocation->flags[FLAG_name];
    if (name && (!*name || strlen(name) > LIMIT_NAME_BYTES))
        return report_usage_error("a name has from 1 to %d bytes", LIMIT_NAME_BYTES);
    char path[PATH_MAX];
    if (!obstacle_find_program(command, path))
        return report_not_executed(command);
    const struct obstacle *obstacle = obstacle_find(path);
    if (obstacle)
        report_error("%s %s", command, obstacle->sentence);
    struct fault fault;
    if (obstacle && obstacle->is_certain) {
        saved_environment_restore();
    } else if (!prepare(invocation, &fault)) {
        report_error("%s", fault.message);
        return EXIT_NOT_PREPARED;
    }
    execvp(path, invocation->words);
    return report_not_executed(command);
}
