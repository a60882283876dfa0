#include "daemon/media/decoder_process.h"

#include "daemon/base/worker.h"
#include "daemon/sandbox/confine.h"
#include "daemon/sandbox/decode_service.h"
#include "daemon/sandbox/decoder_main.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Unlike fork, posix_spawn copies no page tables, so it does not delay the audio thread. */
static int spawn(const char *program, int socket, pid_t *pid)
{
    char name[] = DECODER_PROCESS_NAME;
    char *argv[] = {name, NULL}, *environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error;
    if (!(error = posix_spawn_file_actions_adddup2(&actions, socket, CONFINED_SOCKET)) &&
        !(error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0)))
        error = posix_spawn(pid, program, &actions, NULL, argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void *run_thread(void *socket)
{
    decode_service_run((int)(intptr_t)socket);
    return NULL;
}

static int start_thread(int socket)
{
    pthread_t thread;
    void *argument = (void *)(intptr_t)socket; /* NOLINT(performance-no-int-to-ptr) */
    int error = worker_start(&thread, "foley-pcm", run_thread, argument);
    return error ? error : pthread_detach(thread);
}

int decoder_process_start(struct decoder_process *process, const char *program)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    /* A packet must fit in the sender's buffer. The kernel doubles this size. */
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){MAX_REPLY_SAMPLE_BYTES}, sizeof(int));
    *process = (struct decoder_process){.socket = ends[0]};
    int error = program ? spawn(program, ends[1], &process->pid) : start_thread(ends[1]);
    if (program || error)
        close(ends[1]);
    if (error)
        close(ends[0]);
    return error;
}

int decoder_process_send(const struct decoder_process *process, const struct decoder_request *request, int fd)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof fd)];
    } control = {0};
    control.header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
    struct iovec part = {(void *)request, sizeof *request};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = fd < 0 ? 0 : sizeof control};
    return sendmsg(process->socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? errno : 0;
}

int decoder_process_send_input(const struct decoder_process *process, const struct decoder_request *request,
                               const struct media_input *input)
{
    if (input->fd >= 0)
        return decoder_process_send(process, request, input->fd);
    int fd = memfd_create("foley-data", MFD_CLOEXEC);
    if (fd < 0)
        return errno;
    errno = EFBIG; /* A write that "ulimit -f" cuts short sets no error. */
    bool written = write(fd, input->data, (size_t)input->length) == input->length;
    int error = written ? decoder_process_send(process, request, fd) : errno;
    close(fd);
    return error;
}

void decoder_process_kill(struct decoder_process *process)
{
    if (process->pid)
        kill(process->pid, SIGKILL);
    close(process->socket);
    process->socket = -1;
}

bool decoder_process_reap(const struct decoder_process *process)
{
    return !process->pid || waitpid(process->pid, NULL, WNOHANG) != 0;
}
