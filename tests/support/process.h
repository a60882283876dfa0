/* What every test uses: a temporary folder (the sandbox), child processes, assertions and `main`. A child
 * process is killed when its test ends. A function that cannot do its job fails the test. Test thread. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <cmocka.h>

#ifdef __SANITIZE_THREAD__
#define UNDER_TSAN true
#else
#define UNDER_TSAN false
#endif
#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED UNDER_TSAN
#endif

/* TSan is slow, and learns nothing from the same threads doing the same work again. So a test that goes
 * through many rounds or settings takes fewer of them there. Every other build takes them all. */
#define FEWER_UNDER_TSAN(all, fewer) (UNDER_TSAN ? (fewer) : (all))

/* How long a test waits for something that must happen. It allows for a busy machine and for sanitizers. */
enum { TIMEOUT_S = 30 };

/* Polls a condition until it holds, and fails the test after TIMEOUT_S. Use it only where there is no event
 * to wait for, such as a line in a log. */
#define AWAIT(condition)                                                       \
    for (double await_until_s = timeout_ends_s(); !(condition); await_pause()) \
        if (!await_in_time(await_until_s))                                     \
    fail_msg("timed out waiting for %s", #condition)

double timeout_ends_s(void);
bool await_in_time(double until_s);
void await_pause(void);

/* Makes an empty folder and points HOME, the XDG folders and the sound libraries into it, so that nothing of
 * the user's is read or reached. sandbox_close removes the folder, kills the child processes, and frees the
 * memory that was given to `keep`. */
void sandbox_open(void);
void sandbox_close(void);
const char *sandbox_path(const char *name);

/* Returns `memory`, and frees it when the sandbox closes. The result of `formatted` is kept in this way. */
void *keep(void *memory);
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Starts a shell command line in the background. The shell becomes the program after the last semicolon, so
 * the process id that is returned is that program's. */
pid_t process_start(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Sends the signal, unless it is 0, and waits for the process to end. Returns the exit status, or 128 plus
 * the number of the signal that killed it. */
int process_end(pid_t pid, int signal);

/* These shell words limit the size of the files that a command writes. ThreadSanitizer would crash on a
 * scratch file of its own that the limit cuts short, so it is left with no folder for one. */
#define LIMIT_FILES(blocks) "ulimit -f " #blocks "; export TMPDIR=/nonexistent; "

struct outcome {
    int status;
    char *text; /* standard output and standard error together */
};

/* Runs a shell command line to its end. */
struct outcome process_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

int process_descriptors(pid_t pid);
/* A line of /proc/PID/status, such as "VmRSS", as a number. */
long process_figure(pid_t pid, const char *name);

/* Returns "" for a file that does not exist. */
char *file_text(const char *path);
void file_write(const char *path, const void *bytes, size_t size);

#define assert_contains(text, part)                             \
    do {                                                        \
        const char *whole_text = (text);                        \
        if (!strstr(whole_text, part))                          \
            fail_msg("\"%s\" is not in: %s", part, whole_text); \
    } while (0)

#define assert_between(value, low, high)                                                                     \
    do {                                                                                                     \
        double found = (value);                                                                              \
        if (!(found >= (low) && found <= (high)))                                                            \
            fail_msg("%s is %.9g, not between %.9g and %.9g", #value, found, (double)(low), (double)(high)); \
    } while (0)

#define assert_near(value, wanted, tolerance) \
    assert_between(value, (wanted) - (tolerance), (wanted) + (tolerance))

int sandbox_setup(void **state);
int sandbox_teardown(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define SANDBOXED(name) cmocka_unit_test_setup_teardown(name, sandbox_setup, sandbox_teardown)
/* A word on the command line picks tests by a pattern such as '*loop*'. */
#define RUN_TESTS(...)                                         \
    int main(int argc, char **argv)                            \
    {                                                          \
        const struct CMUnitTest tests[] = {__VA_ARGS__};       \
        if (argc > 1)                                          \
            cmocka_set_test_filter(argv[1]);                   \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
    }
