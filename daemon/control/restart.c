#include "daemon/control/restart.h"

#include <stdlib.h>

enum restart_state {
    RESTART_IDLE,
    RESTART_CHECKING,
    /* A client has asked during a check. If that check fails, the client gets one of its own, because the
     * files may have been mended since it began. */
    RESTART_ASKED_AGAIN,
    RESTART_APPROVED,
    RESTART_DISABLED,
};

enum restart_event { ON_REQUEST, ON_OWN_REASON, ON_CHECK_PASSED, ON_CHECK_FAILED, ON_DISABLE };

struct restart {
    const struct task_runner *tasks;
    struct program_checker checker;
    enum restart_state state;
    struct list for_this_check, for_next_check; /* Suspended requests. */

    /* The task uses these while it runs. */
    struct task task;
    bool with_state, passed;
    struct fault fault;
};

static enum restart_state next_state(enum restart_state state, enum restart_event event)
{
    if (state == RESTART_APPROVED || state == RESTART_DISABLED)
        return state;
    switch (event) {
    case ON_REQUEST:
        return state == RESTART_IDLE ? RESTART_CHECKING : RESTART_ASKED_AGAIN;
    case ON_OWN_REASON:
        return state == RESTART_IDLE ? RESTART_CHECKING : state;
    case ON_CHECK_PASSED:
        return RESTART_APPROVED;
    case ON_CHECK_FAILED:
        return state == RESTART_ASKED_AGAIN ? RESTART_CHECKING : RESTART_IDLE;
    default:
        return RESTART_DISABLED;
    }
}

/* Moves to the next state. Entering RESTART_CHECKING starts a check. */
static void take_event(struct restart *restart, enum restart_event event)
{
    enum restart_state before = restart->state;
    restart->state = next_state(before, event);
    if (restart->state != RESTART_CHECKING || before == RESTART_CHECKING)
        return;
    list_splice(&restart->for_this_check, &restart->for_next_check);
    restart->with_state = event != ON_OWN_REASON;
    task_start(restart->tasks, &restart->task);
}

static void run_check(struct task *task)
{
    struct restart *restart = CONTAINER(task, struct restart, task);
    restart->passed = restart->checker.check(restart->checker.owner, restart->with_state, &restart->fault);
    if (!restart->passed && restart->fault.code != FAULT_INVALID)
        log_line("%s", restart->fault.message);
}

static void answer(const struct restart *restart, const struct suspended_request *request)
{
    struct outbox *outbox = client_outbox(request->client);
    if (restart->passed) {
        outbox_reply(outbox, request->call, NULL, NULL);
    } else if (request->call.wants_reply) {
        outbox_refuse(outbox, request->call, &restart->fault);
    } else {
        struct error_args error =
            error_event_of(&restart->fault, span_of("restart"), -1, (struct error_ids){0});
        outbox_optional_event(outbox, EVENT_error, &error_table, &error);
    }
    client_resume(request->client);
}

static void check_done(struct task *task)
{
    struct restart *restart = CONTAINER(task, struct restart, task);
    if (restart->passed)
        list_splice(&restart->for_this_check, &restart->for_next_check);
    LIST_EACH (link, &restart->for_this_check)
        answer(restart, CONTAINER(link, struct suspended_request, link));
    take_event(restart, restart->passed ? ON_CHECK_PASSED : ON_CHECK_FAILED);
}

struct restart *restart_open(const struct task_runner *tasks, struct program_checker checker)
{
    struct restart *restart = malloc(sizeof *restart);
    if (restart) {
        *restart = (struct restart){
            .tasks = tasks, .checker = checker, .task = {.run = run_check, .done = check_done}};
        list_init(&restart->for_this_check);
        list_init(&restart->for_next_check);
    }
    return restart;
}

void restart_free(struct restart *restart)
{
    free(restart);
}

bool restart_request(struct restart *restart, struct client *client, struct request *request)
{
    if (restart->state == RESTART_APPROVED)
        return true;
    log_line("%s asks for a restart", client_identity(client)->name);
    client_suspend(client, request, &restart->for_next_check);
    take_event(restart, ON_REQUEST);
    return true;
}

void restart_unrequested(struct restart *restart, const char *reason)
{
    if (restart->state == RESTART_IDLE)
        log_line("restarting, %s", reason);
    take_event(restart, ON_OWN_REASON);
}

void restart_disable(struct restart *restart)
{
    take_event(restart, ON_DISABLE);
}

bool restart_is_approved(const struct restart *restart)
{
    return restart->state == RESTART_APPROVED;
}
