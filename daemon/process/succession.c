#include "daemon/process/succession.h"

#include "daemon/process/systemd.h"
#include "protocol/base/clock.h"

#include <errno.h>
#include <unistd.h>

/* The new daemon is told to try the device after this long, even if closing it hangs. */
#define RELEASING_S 1.0

static int report_fd(const struct succession *succession)
{
    return succession->inheritance->fds[INHERITED_REPORT];
}

/* Whoever has killed the waiter meant to kill the daemon. */
static void on_tether_cut(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    uv_poll_stop(poll);
    if (waiter_was_armed(((struct succession *)poll->data)->tether))
        kill(getpid(), SIGKILL);
}

static void on_output_released(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    uv_poll_stop(poll);
    output_take_over(server_output(((struct succession *)poll->data)->server));
}

static void watch_for_close(struct succession *succession, uv_loop_t *loop, uv_poll_t *poll, int fd,
                            uv_poll_cb on_close)
{
    poll->data = succession;
    if (fd >= 0 && uv_poll_init(loop, poll, fd) == 0)
        uv_poll_start(poll, UV_DISCONNECT, on_close);
}

void succession_start(struct succession *succession, uv_loop_t *loop)
{
    succession->tether = succession->inheritance->fds[INHERITED_TETHER];
    watch_for_close(succession, loop, &succession->tether_poll, succession->tether, on_tether_cut);
    watch_for_close(succession, loop, &succession->report_poll, report_fd(succession), on_output_released);
}

void succession_stop(struct succession *succession)
{
    if (uv_is_active((uv_handle_t *)&succession->report_poll))
        uv_poll_stop(&succession->report_poll);
    successor_release(&succession->successor);
}

void succession_finish(struct succession *succession)
{
    /* A waiter must not hold the daemons' end. Any other daemon holds it until it has really gone. */
    if (succession->waiter->fd >= 0)
        close(succession->tether);
}

bool succession_stand_by(struct succession *succession, struct fault *fault)
{
    struct output_status status;
    output_status(server_output(succession->server), &status);
    if (status.awaits_device && !succession->has_reported_busy_device)
        successor_report_busy_device(report_fd(succession));
    succession->has_reported_busy_device |= status.awaits_device;
    return !engine_gauges(server_engine(succession->server))->is_unheard ||
           fault_set(fault, FAULT_STATE, "%s",
                     *status.problem ? status.problem : "its sound device does not play");
}

void succession_fail(const struct succession *succession, const struct fault *fault)
{
    log_line("%s", fault->message);
    successor_report_failure(report_fd(succession), fault);
}

void succession_take_charge(struct succession *succession)
{
    waiter_announce(succession->tether);
    if (!succession->has_reported_busy_device)
        output_take_over(server_output(succession->server));
}

static bool check_program(void *owner, bool with_state, struct fault *fault)
{
    return program_check(((struct succession *)owner)->program, with_state, fault);
}

static bool start_successor(void *owner, int link_fd, struct fault *fault)
{
    struct succession *succession = owner;
    bool is_first = report_fd(succession) < 0;
    if (is_first && succession->tether < 0 && !systemd_follows() &&
        (succession->tether = waiter_prepare(succession->waiter)) < 0)
        return program_refuse_start(errno, fault);
    struct output_status status;
    output_status(server_output(succession->server), &status);
    struct inheritance inheritance = {.fds = {[INHERITED_LINK] = link_fd,
                                              [INHERITED_LISTENER] = succession->endpoint->fd,
                                              [INHERITED_LOCK] = succession->endpoint->lock_fd,
                                              [INHERITED_TETHER] = succession->tether},
                                      .old_daemon_has_device = status.backend &&
                                                               status.state != OUTPUT_ABSENT &&
                                                               strcmp(status.backend, "openal") == 0,
                                      .recording = status.recording};
    return successor_start(&succession->successor, succession->program, inheritance, fault);
}

static void kill_successor(void *owner, struct fault *why)
{
    successor_kill(&((struct succession *)owner)->successor, why);
}

static void commit(void *owner)
{
    struct succession *succession = owner;
    struct successor *successor = &succession->successor;
    succession->handed_over_s = monotonic_s();
    if (successor_awaits_device(successor))
        output_release(server_output(succession->server));
    else
        successor_release(successor);
    if (succession->waiter->fd >= 0)
        waiter_arm(succession->waiter, successor->pid);
    /* systemd's watchdog keeps counting through a restart, and restarts may come faster than its timer fires.
     */
    systemd_notify("WATCHDOG=1");
    systemd_notify_main_pid(successor->pid);
    log_line("handed over to process %d", (int)successor->pid);
}

struct program_hooks succession_hooks(struct succession *succession)
{
    return (struct program_hooks){check_program, start_successor, kill_successor, commit, succession};
}

/* Nobody else learns of the successor's end while this process is its parent. */
bool succession_is_over(struct succession *succession)
{
    if (successor_has_ended(&succession->successor))
        return true;
    if (!succession->successor.awaits_device)
        return server_has_rung_out(succession->server);
    struct output_status status;
    output_status(server_output(succession->server), &status);
    return status.has_released_device || monotonic_s() > succession->handed_over_s + RELEASING_S;
}
