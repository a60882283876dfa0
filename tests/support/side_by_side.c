#include "tests/support/side_by_side.h"

#include "protocol/base/clock.h"

#include <fnmatch.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* This many waiting tests, with their servers, keep about one core busy. */
enum { AT_ONCE = 5 };

struct running_test {
    pid_t pid; /* This is 0 while the place is free. */
    const char *name;
    FILE *output;
    double started_s;
};

static struct running_test start(const struct CMUnitTest *test)
{
    struct running_test running = {.name = test->name, .output = tmpfile(), .started_s = monotonic_s()};
    fflush(stdout);
    if (!running.output || (running.pid = fork()) < 0)
        abort();
    if (running.pid)
        return running;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(fileno(running.output), STDOUT_FILENO);
    dup2(fileno(running.output), STDERR_FILENO);
    const struct CMUnitTest tests[] = {*test};
    exit(cmocka_run_group_tests(tests, NULL, NULL) != 0);
}

static struct running_test *find(struct running_test running[AT_ONCE], pid_t pid)
{
    for (int i = 0; i < AT_ONCE; i++)
        if (running[i].pid == pid)
            return &running[i];
    return NULL;
}

/* Waits for a test to end, prints its output, and counts it if it failed. Returns false if none was
 * running. */
static bool finish_one(struct running_test running[AT_ONCE], int *failures)
{
    int status;
    struct running_test *ended = find(running, wait(&status));
    if (!ended)
        return false;
    fseek(ended->output, 0, SEEK_SET);
    for (int letter; (letter = getc(ended->output)) != EOF;)
        putchar(letter);
    fclose(ended->output);
    printf("%s took %.1f s\n", ended->name, monotonic_s() - ended->started_s);
    if (WIFSIGNALED(status))
        printf("%s was killed by signal %d\n", ended->name, WTERMSIG(status));
    *failures += status != 0;
    ended->pid = 0;
    return true;
}

int side_by_side_run(const struct CMUnitTest *tests, size_t count, const char *pattern)
{
    struct running_test running[AT_ONCE] = {0};
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (pattern && fnmatch(pattern, tests[i].name, 0) != 0)
            continue;
        struct running_test *place;
        while (!(place = find(running, 0)))
            finish_one(running, &failures);
        *place = start(&tests[i]);
    }
    while (finish_one(running, &failures))
        continue;
    return failures != 0;
}
