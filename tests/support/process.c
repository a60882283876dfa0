#include "tests/support/process.h"

#include "protocol/base/clock.h"

#include <dirent.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PROCESSES = 64 };

static struct {
    char folder[64];
    void **kept;
    size_t kept_count;
    pid_t processes[MAX_PROCESSES];
} sandbox;

double timeout_ends_s(void)
{
    return monotonic_s() + TIMEOUT_S;
}

bool await_in_time(double until_s)
{
    return monotonic_s() < until_s;
}

void await_pause(void)
{
    usleep(2000);
}

void *keep(void *memory)
{
    sandbox.kept = reallocarray(sandbox.kept, sandbox.kept_count + 1, sizeof(void *));
    if (!memory || !sandbox.kept)
        abort();
    return sandbox.kept[sandbox.kept_count++] = memory;
}

#define FORMAT(text, format)                                     \
    char *text = NULL;                                           \
    va_list arguments;                                           \
    va_start(arguments, format);                                 \
    keep(vasprintf(&text, format, arguments) < 0 ? NULL : text); \
    va_end(arguments)

char *formatted(const char *format, ...)
{
    FORMAT(text, format);
    return text;
}

const char *sandbox_path(const char *name)
{
    return formatted("%s/%s", sandbox.folder, name);
}

void sandbox_open(void)
{
    snprintf(sandbox.folder, sizeof sandbox.folder, "/tmp/foley-test-XXXXXX");
    assert_non_null(mkdtemp(sandbox.folder));
    const char *folders[] = {"HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS",
                             "XDG_STATE_HOME"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        setenv(folders[i], sandbox.folder, 1);
    setenv("FOLEY_SOCKET", sandbox_path("socket"), 1);
    setenv("ALSOFT_CONF", sandbox_path("openal.conf"), 1);
    setenv("ALSOFT_DRIVERS", "null", 1);
    setenv("PULSE_SERVER", formatted("unix:%s", sandbox_path("pulse/native")), 1);
    /* Given only a name, libpipewire would go on to try the system's socket. */
    setenv("PIPEWIRE_REMOTE", sandbox_path("pipewire-0"), 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
    setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", 1);
    const char *unwanted[] = {"FOLEY_DEBUG",   "NOTIFY_SOCKET",    "WATCHDOG_USEC",    "LISTEN_FDS",
                              "DISPLAY",       "ALSA_CONFIG_PATH", "MAKEFLAGS",        "PIPEWIRE_RUNTIME_DIR",
                              "PIPEWIRE_CORE", "PIPEWIRE_NODE",    "PIPEWIRE_LATENCY", "PIPEWIRE_QUANTUM",
                              "PIPEWIRE_PROPS"};
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        unsetenv(unwanted[i]);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

void sandbox_close(void)
{
    for (int i = 0; i < MAX_PROCESSES; i++)
        if (sandbox.processes[i])
            process_end(sandbox.processes[i], SIGKILL);
    nftw(sandbox.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (sandbox.kept_count)
        free(sandbox.kept[--sandbox.kept_count]);
}

int sandbox_setup(void **state)
{
    (void)state;
    sandbox_open();
    return 0;
}

int sandbox_teardown(void **state)
{
    (void)state;
    sandbox_close();
    return 0;
}

/* Spawning is much cheaper than forking a process that has a sanitizer's memory. */
static pid_t start(const char *command)
{
    const char *words[] = {"setpriv", "--pdeathsig", "KILL", "/bin/bash", "-c", command, NULL};
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGINT);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t pid;
    assert_int_equal(posix_spawnp(&pid, words[0], NULL, &attributes, (char *const *)words, environ), 0);
    posix_spawnattr_destroy(&attributes);
    int i = 0;
    while (i < MAX_PROCESSES - 1 && sandbox.processes[i])
        i++;
    return sandbox.processes[i] = pid;
}

pid_t process_start(const char *format, ...)
{
    FORMAT(command, format);
    const char *last = strrchr(command, ';');
    int before = last ? (int)(last + 1 - command) : 0;
    return start(formatted("%.*s exec %s", before, command, command + before));
}

int process_end(pid_t pid, int signal)
{
    assert_true(pid > 0); /* A signal to process 0 would go to the whole process group. */
    int status = 0;
    if (signal)
        kill(pid, signal);
    for (double until_s = timeout_ends_s() + 4 * TIMEOUT_S; waitpid(pid, &status, WNOHANG) == 0; usleep(500))
        if (!await_in_time(until_s))
            kill(pid, SIGKILL);
    for (int i = 0; i < MAX_PROCESSES; i++)
        sandbox.processes[i] = sandbox.processes[i] == pid ? 0 : sandbox.processes[i];
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct outcome process_run(const char *format, ...)
{
    FORMAT(command, format);
    const char *output = sandbox_path("output");
    int status = process_end(start(formatted("exec >%s 2>&1 </dev/null; %s", output, command)), 0);
    return (struct outcome){status, file_text(output)};
}

int process_descriptors(pid_t pid)
{
    DIR *folder = opendir(formatted("/proc/%d/fd", (int)pid));
    int count = -2;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

long process_figure(pid_t pid, const char *name)
{
    const char *line = strstr(file_text(formatted("/proc/%d/status", (int)pid)), formatted("\n%s:", name));
    return line ? strtol(line + strlen(name) + 2, NULL, 10) : -1;
}

char *file_text(const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "re");
    bool read = file && getdelim(&text, &size, '\0', file) > 0;
    if (file)
        fclose(file);
    if (!read)
        free(text);
    return keep(read ? text : strdup(""));
}

void file_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}
