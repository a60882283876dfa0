#include "daemon/sandbox/decoder_main.h"

#include "daemon/sandbox/confine.h"
#include "daemon/sandbox/decode_service.h"
#include "daemon/sandbox/messages.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* A sanitizer reserves terabytes of address space, and prints its reports on standard error. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

/* The process holds no more than a piece of each sound, so most of its address space goes to threads' stacks.
 */
enum { MAX_ADDRESS_SPACE_BYTES = 512 << 20, MAX_DESCRIPTORS = 1024, KEPT_HEAP_BYTES = 4 << 20 };

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit = {most, most};
    getrlimit((unsigned)resource, &limit);
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, most);
    setrlimit((unsigned)resource, &limit);
}

_Noreturn void decoder_main(void)
{
    /* A process that is stopped or busy would not notice that the socket has closed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, DECODER_PROCESS_NAME);
    closefrom(STDERR_FILENO + 1); /* The listening socket, for one, stays open across an exec. */
    /* By default each thread would reserve 64 MiB for a heap of its own, and each piece would be mapped and
     * unmapped. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    lower_limit(RLIMIT_NOFILE, MAX_DESCRIPTORS);
    if (!IS_SANITIZED) {
        lower_limit(RLIMIT_AS, MAX_ADDRESS_SPACE_BYTES);
        dup2(STDOUT_FILENO, STDERR_FILENO); /* The daemon has made standard output /dev/null. */
    }
    struct raw_reply reply = {.kind = REPLY_STARTED};
    struct fault fault;
    if (!confine_thread(&fault))
        snprintf(reply.text, sizeof reply.text, "%s", fault.message);
    struct iovec part = {&reply, sizeof reply};
    if (sendmsg(CONFINED_SOCKET, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, MSG_NOSIGNAL) > 0)
        decode_service_run(CONFINED_SOCKET);
    _exit(0);
}
