#include "daemon/process/spare.h"

#include "daemon/base/log.h"
#include "daemon/frames/lifeline.h"
#include "daemon/process/vigil.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum {
    /* A spare is started only when it has been needed for this long. So it takes no time from the sounds that
     * are being loaded or restored, and a slider that is being dragged starts only one. */
    SETTLING_MS = 500,
    RETRY_MS = 30000,
};

enum spare_state { SPARE_NONE, SPARE_PLANNED, SPARE_RUNNING, SPARE_KILLED };

struct spare {
    const struct program *program;
    int listener;
    enum spare_state state;
    bool is_needed, is_stopped;
    uint64_t settings_stamp;
    uv_timer_t timer;
    uv_signal_t child_signal;
    pid_t pid;
    struct lifeline *lifeline; /* The spare shares the page after it. It is NULL unless SPARE_RUNNING. */
};

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static struct lifeline *hold_lifeline(int memfd)
{
    const int access = PROT_READ | PROT_WRITE;
    char *pages = mmap(NULL, 2 * page_bytes(), access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (ftruncate(memfd, (off_t)page_bytes()) == 0 &&
        mmap(pages + page_bytes(), page_bytes(), access, MAP_SHARED | MAP_FIXED, memfd, 0) != MAP_FAILED &&
        lifeline_hold((void *)pages))
        return (void *)pages;
    munmap(pages, 2 * page_bytes());
    return NULL;
}

static void release_lifeline(struct spare *spare)
{
    if (!spare->lifeline)
        return;
    lifeline_release(spare->lifeline);
    munmap(spare->lifeline, 2 * page_bytes());
    spare->lifeline = NULL;
}

/* Returns 0 or an errno value. */
static int spawn(struct spare *spare)
{
    int memfd = memfd_create("foley-lifeline", MFD_CLOEXEC);
    if (memfd < 0)
        return errno;
    char setting[64];
    snprintf(setting, sizeof setting, VIGIL_VARIABLE "=%d %d", memfd, spare->listener);
    int error = (spare->lifeline = hold_lifeline(memfd))
                    ? program_spawn(spare->program, setting, (int[]){memfd, spare->listener}, 2, &spare->pid)
                    : errno;
    close(memfd);
    return error;
}

static void on_timer(uv_timer_t *timer);

static void plan(struct spare *spare, uint64_t delay_ms)
{
    release_lifeline(spare);
    uv_signal_stop(&spare->child_signal);
    spare->state = spare->is_needed ? SPARE_PLANNED : SPARE_NONE;
    if (spare->is_needed)
        uv_timer_start(&spare->timer, on_timer, delay_ms, 0);
    else
        uv_timer_stop(&spare->timer);
}

static void plan_retry(struct spare *spare, const char *cause)
{
    log_line("there is no spare daemon, so a crash would be heard for longer: %s", cause);
    plan(spare, RETRY_MS);
}

static void on_child_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct spare *spare = handle->data;
    int status;
    if (waitpid(spare->pid, &status, WNOHANG) != spare->pid)
        return;
    /* systemd stops the service by sending SIGTERM to both processes. */
    if (spare->state == SPARE_KILLED || status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM))
        plan(spare, SETTLING_MS);
    else
        plan_retry(spare, WIFSIGNALED(status)
                              ? strsignal(WTERMSIG(status))
                              : "it did not start; if foley.conf has changed, run \"foleyctl restart\"");
}

static void on_timer(uv_timer_t *timer)
{
    struct spare *spare = timer->data;
    uv_signal_start(&spare->child_signal, on_child_signal, SIGCHLD);
    int error = spawn(spare);
    if (error)
        plan_retry(spare, strerror(error));
    else
        spare->state = SPARE_RUNNING;
}

struct spare *spare_open(uv_loop_t *loop, const struct program *program, int listener)
{
    struct spare *spare = malloc(sizeof *spare);
    if (!spare)
        return NULL;
    *spare = (struct spare){
        .program = program, .listener = listener, .timer.data = spare, .child_signal.data = spare};
    uv_timer_init(loop, &spare->timer);
    uv_signal_init(loop, &spare->child_signal);
    return spare;
}

void spare_tend(struct spare *spare, bool is_needed, uint64_t settings_stamp)
{
    if (spare->is_stopped || (is_needed == spare->is_needed && settings_stamp == spare->settings_stamp))
        return;
    spare->is_needed = is_needed;
    spare->settings_stamp = settings_stamp;
    if (spare->state == SPARE_RUNNING) {
        kill(spare->pid, SIGKILL);
        release_lifeline(spare);
        spare->state = SPARE_KILLED;
    } else if (spare->state != SPARE_KILLED) {
        plan(spare, SETTLING_MS);
    }
}

void spare_stop(struct spare *spare)
{
    if (!spare)
        return;
    spare_tend(spare, false, 0);
    spare->is_stopped = true;
}

void spare_free(struct spare *spare)
{
    if (spare && spare->state == SPARE_KILLED)
        waitpid(spare->pid, NULL, 0);
    free(spare);
}
