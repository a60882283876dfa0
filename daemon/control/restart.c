#include "daemon/control/restart.h"

#include <stdlib.h>
#include <unistd.h>

enum restart_state { RESTART_IDLE, RESTART_CHECKING, RESTART_HANDING_OVER, RESTART_DONE, RESTART_DISABLED };

struct restart {
    const struct task_runner *tasks;
    struct program_hooks program;
    struct handover *handover;
    enum restart_state state;
    /* These are suspended requests. A client that asks during a check is a latecomer. If that check fails, it
     * gets one of its own, because the files may have been mended since the check began. */
    struct list requests, latecomers;

    /* The task uses these while it runs. */
    struct task task;
    bool with_state, passed;
    struct fault fault;
};

static void start_check(struct restart *restart, bool with_state)
{
    restart->state = RESTART_CHECKING;
    restart->with_state = with_state;
    list_splice(&restart->requests, &restart->latecomers);
    task_start(restart->tasks, &restart->task);
}

static void run_check(struct task *task)
{
    struct restart *restart = CONTAINER(task, struct restart, task);
    restart->passed = restart->program.check(restart->program.owner, restart->with_state, &restart->fault);
}

/* `refusal` is NULL if the restart is done. */
static void answer(const struct suspended_request *request, const struct fault *refusal)
{
    struct outbox *outbox = client_outbox(request->client);
    if (!refusal) {
        outbox_reply(outbox, request->call, NULL, NULL);
    } else if (request->call.wants_reply) {
        outbox_refuse(outbox, request->call, refusal);
    } else {
        struct error_args error = error_event_of(refusal, span_of("restart"), -1, (struct error_ids){0});
        outbox_optional_event(outbox, EVENT_error, &error_table, &error);
    }
    client_resume(request->client);
}

static void refuse(struct restart *restart, const struct fault *cause)
{
    struct fault refusal;
    fault_set(&refusal, cause->code, "not restarted: %s", cause->message);
    log_line("%s", refusal.message);
    restart->state = RESTART_IDLE;
    LIST_EACH (link, &restart->requests)
        answer(CONTAINER(link, struct suspended_request, link), &refusal);
    if (!list_is_empty(&restart->latecomers))
        start_check(restart, true);
}

static bool start_new_daemon(struct restart *restart, struct fault *fault)
{
    int link_fd = handover_begin(restart->handover, fault);
    if (link_fd < 0)
        return false;
    bool started = restart->program.start(restart->program.owner, link_fd, fault);
    close(link_fd);
    if (!started)
        handover_cancel(restart->handover);
    return started;
}

static void check_done(struct task *task)
{
    struct restart *restart = CONTAINER(task, struct restart, task);
    if (restart->state == RESTART_DISABLED)
        return;
    if (restart->passed && start_new_daemon(restart, &restart->fault)) {
        restart->state = RESTART_HANDING_OVER;
        list_splice(&restart->requests, &restart->latecomers);
    } else {
        refuse(restart, &restart->fault);
    }
}

struct restart *restart_open(const struct task_runner *tasks, struct program_hooks program,
                             struct handover *handover)
{
    struct restart *restart = malloc(sizeof *restart);
    if (restart) {
        *restart = (struct restart){.tasks = tasks,
                                    .program = program,
                                    .handover = handover,
                                    .task = {.run = run_check, .done = check_done}};
        list_init(&restart->requests);
        list_init(&restart->latecomers);
    }
    return restart;
}

void restart_free(struct restart *restart)
{
    free(restart);
}

bool restart_request(struct restart *restart, struct client *client, struct request *request)
{
    if (restart->state == RESTART_DONE)
        return true;
    if (handover_is_standing_by(restart->handover))
        return REFUSE(request, STATE, "restart: this daemon is still taking over; try again");
    log_line("%s asks for a restart", client_identity(client)->name);
    client_suspend(client, request,
                   restart->state == RESTART_HANDING_OVER ? &restart->requests : &restart->latecomers);
    if (restart->state == RESTART_IDLE)
        start_check(restart, true);
    return true;
}

void restart_unrequested(struct restart *restart, const char *reason)
{
    if (restart->state != RESTART_IDLE || handover_is_standing_by(restart->handover))
        return;
    log_line("restarting, %s", reason);
    start_check(restart, false);
}

static void give_up(struct restart *restart, struct fault *why)
{
    restart->program.kill(restart->program.owner, why);
    handover_cancel(restart->handover);
}

void restart_collect(struct restart *restart)
{
    if (restart->state != RESTART_HANDING_OVER)
        return;
    enum handover_outcome outcome = handover_outcome(restart->handover);
    if (outcome == HANDOVER_FAILED) {
        struct fault why = *handover_failure(restart->handover);
        give_up(restart, &why);
        refuse(restart, &why);
    } else if (outcome == HANDOVER_DONE) {
        restart->state = RESTART_DONE;
        if (restart->program.commit)
            restart->program.commit(restart->program.owner);
        LIST_EACH (link, &restart->requests)
            answer(CONTAINER(link, struct suspended_request, link), NULL);
    }
}

void restart_disable(struct restart *restart)
{
    if (restart->state == RESTART_HANDING_OVER)
        give_up(restart, &(struct fault){0});
    if (restart->state != RESTART_DONE)
        restart->state = RESTART_DISABLED;
}

bool restart_is_done(const struct restart *restart)
{
    return restart->state == RESTART_DONE;
}
