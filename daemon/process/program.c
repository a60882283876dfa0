#include "daemon/process/program.h"

#include "daemon/base/log.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_S = 4, REPORT_BYTES = 16384 };

static const char *started_path(void)
{
    return (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
}

static size_t count_strings(char **strings)
{
    size_t count = 0;
    while (strings[count])
        count++;
    return count;
}

bool program_init(struct program *program, int argc, char **argv, struct fault *fault)
{
    size_t count = count_strings(environ) + 1;
    *program = (struct program){argc, argv, calloc(count, sizeof(char *))};
    if (!program->environment)
        return fault_no_memory(fault);
    memcpy(program->environment, environ, count * sizeof(char *));
    return true;
}

void program_finish(struct program *program)
{
    free(program->environment);
}

void program_execute(const struct program *program)
{
    execve(started_path(), program->argv, program->environment);
    execve(RUNNING_EXECUTABLE, program->argv, program->environment);
    log_line("cannot restart: %s", strerror(errno));
}

/* Unlike fork, posix_spawn copies no page tables, so it does not delay the audio thread. */
int program_spawn(const struct program *program, char *setting, const int *fds, int fd_count, pid_t *pid)
{
    static const char watched_pid[] = "WATCHDOG_PID=";
    char **environment = calloc(count_strings(program->environment) + 2, sizeof(char *)), **end = environment;
    if (!environment)
        return ENOMEM;
    *end++ = setting;
    /* Without this variable, systemd's watchdog applies to whichever process is the main one. */
    for (char **entry = program->environment; *entry; entry++)
        if (strncmp(*entry, watched_pid, strlen(watched_pid)) != 0)
            *end++ = *entry;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int i = 0; i < fd_count && !error; i++)
        error = fds[i] < 0 ? 0 : posix_spawn_file_actions_adddup2(&actions, fds[i], fds[i]);
    if (!error)
        error = posix_spawn(pid, started_path(), &actions, NULL, program->argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return error;
}

bool program_refuse_start(int error, struct fault *fault)
{
    return fault_set(fault, FAULT_SYSTEM, "cannot run %s: %s", started_path(), strerror(error));
}

/* Starts the check, and returns 0 or an errno value. */
static int spawn_check(const struct program *program, bool with_state, int output, pid_t *pid)
{
    char **argv = calloc((size_t)program->argc + 3, sizeof(char *));
    if (!argv)
        return ENOMEM;
    memcpy(argv, program->argv, (size_t)program->argc * sizeof(char *));
    int count = program->argc - (strcmp(argv[program->argc - 1], "--") == 0);
    char check[] = "--check", no_state[] = "--state=none";
    argv[count] = check;
    argv[count + 1] = with_state ? NULL : no_state;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int error = posix_spawn(pid, started_path(), &actions, NULL, argv, program->environment);
    posix_spawn_file_actions_destroy(&actions);
    free(argv);
    return error;
}

/* Reads the check's output, and keeps as much as fits. Returns false if the output did not end in time. */
static bool read_report(int fd, char report[REPORT_BYTES])
{
    size_t length = 0;
    for (double left_s, until_s = monotonic_s() + CHECK_S; (left_s = until_s - monotonic_s()) > 0;) {
        char piece[1024];
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)(left_s * 1000) + 1) <= 0)
            continue;
        ssize_t size = read(fd, piece, sizeof piece);
        if (size <= 0)
            return true;
        if (length + (size_t)size < REPORT_BYTES)
            memcpy(report + length, piece, (size_t)size);
        length += (size_t)size;
    }
    return false;
}

/* Puts the first line of a failed check's output in the fault, and logs the others. Always returns false. */
static bool refuse_with(char *report, int status, struct fault *fault)
{
    static const char prefix[] = "foleyd: ";
    char *rest, *first = NULL;
    int count = 0;
    for (char *line = strtok_r(report, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char text[FAULT_MESSAGE_BYTES];
        line += strncmp(line, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
        text_copy(text, sizeof text, line, strlen(line));
        if (count++)
            log_line("the check also finds: %s", text);
        else
            first = line;
    }
    if (count)
        fault_set(fault, FAULT_INVALID, "%.420s%s", first,
                  count > 1 ? " (foleyd's log names more mistakes)" : "");
    else
        fault_set(fault, FAULT_SYSTEM, "\"%s --check\" ended with %s %d", started_path(),
                  WIFSIGNALED(status) ? "signal" : "status",
                  WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    return false;
}

bool program_check(const struct program *program, bool with_state, struct fault *fault)
{
    int ends[2], status = 0;
    pid_t pid;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return program_refuse_start(errno, fault);
    int error = spawn_check(program, with_state, ends[1], &pid);
    close(ends[1]);
    char report[REPORT_BYTES] = "";
    bool in_time = !error && read_report(ends[0], report);
    close(ends[0]);
    if (error)
        return program_refuse_start(error, fault);
    if (!in_time)
        kill(pid, SIGKILL);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!in_time)
        return fault_set(fault, FAULT_TIMEOUT, "\"%s --check\" had not ended after %d s", started_path(),
                         CHECK_S);
    return status == 0 || refuse_with(report, status, fault);
}
