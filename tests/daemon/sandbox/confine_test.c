/* What the seccomp filter of a decoder process allows. A filter belongs to a thread, so each test confines a
 * thread of its own. */
#include "daemon/sandbox/confine.h"
#include "tests/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    const char *path, *missing;
    int file, sockets[2];
    pid_t pid;
} given;

static long start_process(void)
{
    long pid = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0)
        syscall(SYS_exit_group, 0);
    return pid;
}

static long send_on_other_socket(void)
{
    struct iovec part = {"x", 1};
    return sendmsg(given.sockets[0], &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0);
}

/* Each row is X(name, whether a confined thread may, the attempt). The program that is executed is missing.
 */
#define ATTEMPTS(X)                                                                                          \
    X(open_a_file, false, open(given.path, O_RDONLY | O_CLOEXEC))                                            \
    X(look_up_a_path, false, fstatat(AT_FDCWD, given.path, &(struct stat){0}, AT_EMPTY_PATH))                \
    X(remove_a_file, false, unlink(given.missing))                                                           \
    X(open_a_socket, false, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0))                                  \
    X(send_on_another_socket, false, send_on_other_socket())                                                 \
    X(start_a_process, false, start_process())                                                               \
    X(execute_a_program, false, syscall(SYS_execve, given.missing, (char *[]){"x", NULL}, (char *[]){NULL})) \
    X(signal_a_process, false, kill(given.pid, 0))                                                           \
    X(map_code, false, (long)mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))       \
    X(map_a_file, false, (long)mmap(NULL, 1, PROT_READ, MAP_SHARED, given.file, 0))                          \
    X(close_its_socket, false, syscall(SYS_close, CONFINED_SOCKET + (1LL << 32)))                            \
    X(map_memory, true, (long)mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))     \
    X(read_its_file, true, pread(given.file, &(char){0}, 1, 0))                                              \
    X(close_its_file, true, close(given.file))

struct refusals {
    bool confine, was_confined;
#define X(name, allowed, attempt) bool name;
    ATTEMPTS(X)
#undef X
};

static void *attempt_all(void *argument)
{
    struct refusals *refused = argument;
    struct fault fault;
    refused->was_confined = refused->confine && confine_thread(&fault);
#define X(name, allowed, attempt) refused->name = (attempt) == -1 && errno == EPERM;
    ATTEMPTS(X)
#undef X
    return NULL;
}

static void check_attempts(bool confine)
{
    struct refusals refused = {.confine = confine};
    file_write(given.path = sandbox_path("file"), "x", 1);
    given.missing = sandbox_path("missing");
    given.file = open(given.path, O_RDONLY | O_CLOEXEC);
    given.pid = getpid();
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, given.sockets), 0);
    dup2(given.sockets[1], CONFINED_SOCKET);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, attempt_all, &refused), 0);
    pthread_join(thread, NULL);
    wait(NULL);
    assert_int_equal(refused.was_confined, confine);
#define X(name, allowed, attempt)                \
    if (refused.name != (confine && !(allowed))) \
        fail_msg(#name " was %s", refused.name ? "refused" : "allowed");
    ATTEMPTS(X)
#undef X
}

TEST(confined_thread_cannot_open_a_file_or_a_socket_but_can_use_its_descriptors)
{
    check_attempts(true);
}

TEST(trying_the_filter_leaves_other_threads_free_to_do_all_of_that)
{
    struct fault fault;
    assert_true(confine_is_possible(&fault));
    check_attempts(false);
}

RUN_TESTS(SANDBOXED(confined_thread_cannot_open_a_file_or_a_socket_but_can_use_its_descriptors),
          SANDBOXED(trying_the_filter_leaves_other_threads_free_to_do_all_of_that))
