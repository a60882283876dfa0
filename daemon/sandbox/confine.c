#include "daemon/sandbox/confine.h"

#include "daemon/base/worker.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define EQUALS(argument, value)         \
    {                                   \
        argument, SCMP_CMP_EQ, value, 0 \
    }
#define HAS_BITS(argument, mask, value)           \
    {                                             \
        argument, SCMP_CMP_MASKED_EQ, mask, value \
    }

struct rule {
    int call;
    unsigned condition_count;
    struct scmp_arg_cmp conditions[2];
};

/* A thread must share all of these, and must not ask for a namespace. */
enum {
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
    NAMESPACE_FLAGS = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |
                      CLONE_NEWPID | CLONE_NEWNET,
};

/* libseccomp leaves out the calls that this machine's architecture does not have. */
static const struct rule allowed[] = {
    /* Descriptors. */
    {SCMP_SYS(recvmsg), 1, {EQUALS(0, CONFINED_SOCKET)}},
    {SCMP_SYS(sendmsg), 1, {EQUALS(0, CONFINED_SOCKET)}},
    {.call = SCMP_SYS(pread64)},
    {.call = SCMP_SYS(pwrite64)},
    {.call = SCMP_SYS(fstat)},
#ifndef __LP64__
    {.call = SCMP_SYS(statx)}, /* This is how the C library does fstat there. */
#endif
    /* Memory, but none that can be executed. The C library's qsort calls sysinfo. */
    {SCMP_SYS(mmap), 2, {HAS_BITS(2, PROT_EXEC, 0), HAS_BITS(3, MAP_ANONYMOUS | MAP_SHARED, MAP_ANONYMOUS)}},
    {SCMP_SYS(mmap2), 2, {HAS_BITS(2, PROT_EXEC, 0), HAS_BITS(3, MAP_ANONYMOUS | MAP_SHARED, MAP_ANONYMOUS)}},
    {SCMP_SYS(mprotect), 1, {HAS_BITS(2, PROT_EXEC, 0)}},
    {SCMP_SYS(madvise), 1, {EQUALS(2, MADV_DONTNEED)}},
    {.call = SCMP_SYS(munmap)},
    {.call = SCMP_SYS(mremap)},
    {.call = SCMP_SYS(brk)},
    {.call = SCMP_SYS(sysinfo)},
    /* Threads. */
    {SCMP_SYS(clone), 1, {HAS_BITS(0, THREAD_FLAGS | NAMESPACE_FLAGS, THREAD_FLAGS)}},
    {SCMP_SYS(setpriority), 2, {EQUALS(0, PRIO_PROCESS), EQUALS(1, 0)}},
    {.call = SCMP_SYS(futex)},
    {.call = SCMP_SYS(futex_time64)},
    {.call = SCMP_SYS(set_robust_list)},
    {.call = SCMP_SYS(rseq)},
    {.call = SCMP_SYS(rt_sigaction)},
    {.call = SCMP_SYS(rt_sigprocmask)},
    {.call = SCMP_SYS(rt_sigreturn)},
    {.call = SCMP_SYS(restart_syscall)},
    {.call = SCMP_SYS(exit)},
    {.call = SCMP_SYS(exit_group)},
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    /* A sanitizer needs these to follow threads, and to print its report. */
    {SCMP_SYS(write), 1, {EQUALS(0, 2)}},
    {.call = SCMP_SYS(getpid)},
    {.call = SCMP_SYS(gettid)},
    {.call = SCMP_SYS(sched_getaffinity)},
    {.call = SCMP_SYS(sched_yield)},
    {.call = SCMP_SYS(sigaltstack)},
    {.call = SCMP_SYS(nanosleep)},
    {.call = SCMP_SYS(clock_gettime)},
    {.call = SCMP_SYS(gettimeofday)},
#endif
};

/* Returns 0 or a negative errno value, as libseccomp does. */
static int add_rules(scmp_filter_ctx filter)
{
    /* A filter cannot read the flags of clone3. With this error, the C library uses clone instead. */
    int error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (size_t i = 0; i < sizeof allowed / sizeof *allowed && !error; i++)
        error = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, allowed[i].call, allowed[i].condition_count,
                                       allowed[i].conditions);
    /* If the socket could be closed, a socket that a client sent as its "file" could take its number. The
     * kernel ignores the upper half of the argument, so "not zero" is tested one low bit at a time. */
    _Static_assert(CONFINED_SOCKET == 0, "only descriptor 0 has none of its bits set");
    for (scmp_datum_t bit = 1; bit <= 1024 && !error; bit *= 2)
        error = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(close), 1,
                                       &(struct scmp_arg_cmp)HAS_BITS(0, bit, bit));
    return error;
}

bool confine_thread(struct fault *fault)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int error = filter ? seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1) : -ENOMEM;
    if (!error && !(error = add_rules(filter)))
        error = seccomp_load(filter); /* This sets no_new_privs first. */
    seccomp_release(filter);
    return !error ||
           fault_set(fault, FAULT_SYSTEM,
                     "the system refuses a seccomp filter (%s), so sound files are decoded with all "
                     "of foleyd's rights",
                     strerror(-error));
}

static void *try_confining(void *fault)
{
    return confine_thread(fault) ? fault : NULL;
}

bool confine_is_possible(struct fault *fault)
{
    pthread_t thread;
    void *confined = NULL;
    int error = worker_start(&thread, "foley-probe", try_confining, fault);
    if (error)
        return fault_set(fault, FAULT_SYSTEM, "cannot start a thread to try it: %s", strerror(error));
    pthread_join(thread, &confined);
    return confined != NULL;
}
