#include "daemon/base/realtime.h"

#include "daemon/base/locked_memory.h"
#include "daemon/base/log.h"
#include "daemon/base/rtkit.h"
#include "daemon/base/worker.h"
#include "protocol/base/clock.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* RTKit takes 25 requests from a user in this time, and the user's other programs need some of them. */
#define AFTER_REFUSAL_S 20.0
/* The priority is given up for this long after an overload. The pause grows by PAUSE_FACTOR each time that
 * the next overload follows within CALM_S. */
#define FIRST_PAUSE_S 1.0
#define PAUSE_FACTOR 4
#define CALM_S 60.0

enum { MAX_THREADS = 32 };

struct request {
    pid_t thread; /* This is 0 in a place that has never been used. */
    enum realtime_priority priority;
};

/* This is global because a signal handler uses it. */
static struct {
    _Atomic struct request requests[MAX_THREADS];
    atomic_bool has_keeper;
    atomic_bool is_overloaded; /* The priority has been given up, and is not to be taken yet. */
    atomic_bool is_from_rtkit;
    _Atomic int64_t locked_bytes;
    sem_t wakeup;
    pthread_mutex_t lock; /* This guards `refusal`. No real-time thread takes it. */
    struct fault refusal;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A library's thread ends without notice, and the kernel may then give its id to another process. */
static bool is_alive(pid_t thread)
{
    return thread && tgkill(getpid(), thread, 0) == 0;
}

static bool lacks_priority(struct request request)
{
    struct sched_param now;
    return is_alive(request.thread) && sched_getparam(request.thread, &now) == 0 && !now.sched_priority;
}

/* RTKit sets SCHED_RESET_ON_FORK too, and only a privileged process may clear it. */
static bool set_policy(pid_t thread, int policy, int priority)
{
    return sched_setscheduler(thread, policy | SCHED_RESET_ON_FORK, &(struct sched_param){priority}) == 0;
}

static bool take_priority(struct request request)
{
    return set_policy(request.thread, SCHED_FIFO, (int)request.priority);
}

/* Makes the kernel send SIGXCPU when a thread has used half of the time after which it kills the process. The
 * kernel undoes this each time that it sends the signal. */
static void arm_warning(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_RTTIME, &limit) == 0 && limit.rlim_max != RLIM_INFINITY)
        setrlimit(RLIMIT_RTTIME, &(struct rlimit){limit.rlim_max / 2, limit.rlim_max});
}

static void on_overload(int signal)
{
    (void)signal;
    int saved_errno = errno;
    shared.is_overloaded = true;
    for (int i = 0; i < MAX_THREADS; i++) {
        struct request request = shared.requests[i];
        if (is_alive(request.thread))
            set_policy(request.thread, SCHED_OTHER, 0);
    }
    arm_warning();
    sem_post(&shared.wakeup);
    errno = saved_errno;
}

/* Asks for each thread that lacks its priority, and stops at the first refusal. */
static bool promote_all(void)
{
    struct fault refusal = {0};
    bool granted = true;
    for (int i = 0; i < MAX_THREADS && granted && !shared.is_overloaded; i++) {
        struct request request = shared.requests[i];
        if (!lacks_priority(request) || take_priority(request))
            continue;
        shared.is_from_rtkit = true;
        granted =
            rtkit_make_realtime(request.thread, (int)request.priority, &refusal) || !is_alive(request.thread);
    }
    pthread_mutex_lock(&shared.lock);
    shared.refusal = granted ? (struct fault){0} : refusal;
    pthread_mutex_unlock(&shared.lock);
    return granted;
}

static void pause_until(double until_s)
{
    while (monotonic_s() < until_s)
        usleep((useconds_t)(1e6 * fmin(fmax(until_s - monotonic_s(), 0), 1000)));
}

static void *run_keeper(void *unused)
{
    (void)unused;
    for (double pause_s = 0, calm_at_s = 0;;) {
        worker_wait(&shared.wakeup, WORKER_NEVER);
        /* A library may have set the limit meanwhile, as libpipewire does under OpenAL's own back end. */
        arm_warning();
        shared.locked_bytes = locked_memory_add_code();
        if (shared.is_overloaded) {
            pause_s = monotonic_s() < calm_at_s ? PAUSE_FACTOR * pause_s : FIRST_PAUSE_S;
            log_line("mixing is overloaded, so it goes without real-time priority for %.0f s", pause_s);
            pause_until(monotonic_s() + pause_s);
            calm_at_s = monotonic_s() + CALM_S;
            shared.is_overloaded = false;
        }
        if (!promote_all())
            pause_until(monotonic_s() + AFTER_REFUSAL_S);
    }
    return NULL;
}

void realtime_start(void)
{
    sem_init(&shared.wakeup, 0, 0);
    sigaction(SIGXCPU, &(struct sigaction){.sa_handler = on_overload, .sa_flags = SA_RESTART}, NULL);
    /* The limit may have been inherited, as it is from a desktop that uses RTKit itself. */
    arm_warning();
    pthread_t keeper;
    shared.has_keeper =
        worker_start(&keeper, "foley-priority", run_keeper, NULL) == 0 && pthread_detach(keeper) == 0;
}

void realtime_ask_again(void)
{
    if (shared.has_keeper)
        sem_post(&shared.wakeup);
}

/* Returns false if every place is taken. */
static bool remember(struct request request)
{
    for (int i = 0; i < MAX_THREADS; i++) {
        struct request old = shared.requests[i];
        if (old.thread == request.thread ||
            (!is_alive(old.thread) && atomic_compare_exchange_strong(&shared.requests[i], &old, request)))
            return true;
    }
    return false;
}

static void ask_for(struct request request)
{
    if (remember(request) && !shared.is_overloaded)
        take_priority(request);
    realtime_ask_again();
}

void realtime_ask(enum realtime_priority priority)
{
    /* The kernel sends the warning to the overloaded thread, unless that blocks it. Another thread might not
     * get a core in time to handle it. */
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, SIGXCPU);
    pthread_sigmask(SIG_UNBLOCK, &warning, NULL);
    locked_memory_add_stack();
    ask_for((struct request){gettid(), priority});
}

static bool is_named(pid_t thread, const char *name)
{
    char path[48], found[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", (int)thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool has_name = fgets(found, sizeof found, file);
    fclose(file);
    found[strcspn(found, "\n")] = '\0';
    return has_name && strcmp(found, name) == 0;
}

void realtime_ask_for_named(const char *name, enum realtime_priority priority)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && is_named(thread, name))
            ask_for((struct request){thread, priority});
    }
    closedir(threads);
}

static void describe_lack(char problem[FAULT_MESSAGE_BYTES])
{
    pthread_mutex_lock(&shared.lock);
    if (shared.is_overloaded)
        snprintf(problem, FAULT_MESSAGE_BYTES, "it is given up for a while, because mixing was overloaded");
    else if (*shared.refusal.message)
        snprintf(problem, FAULT_MESSAGE_BYTES, "\"ulimit -r\" is below %d, and %.400s", REALTIME_PLAYING,
                 shared.refusal.message);
    else
        snprintf(problem, FAULT_MESSAGE_BYTES, "RTKit has not answered yet, or has taken it back");
    pthread_mutex_unlock(&shared.lock);
}

void realtime_read_status(struct realtime_status *status)
{
    *status = (struct realtime_status){.locked_bytes = shared.locked_bytes};
    for (int i = 0; i < MAX_THREADS; i++) {
        struct request request = shared.requests[i];
        if (request.priority != REALTIME_MIXING)
            continue;
        if (lacks_priority(request)) {
            status->way = NULL;
            describe_lack(status->problem);
            return;
        }
        status->way = shared.is_from_rtkit ? "rtkit" : "limits";
    }
}
