#include "daemon/control/restart.h"

#include "daemon/session/dispatch.h"

static void start_check(struct hub *hub);

static void run_check(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, restart.chore);
    struct restart *restart = &hub->restart;
    restart->passed = program_check(&hub->options->program, restart->with_state, &restart->fault);
    if (!restart->passed && restart->fault.code != FAULT_INVALID) /* mistakes have been logged */
        log_line("%s", restart->fault.message);
}

static void answer(struct client *client, const struct restart *restart)
{
    struct error_args error = outbox_error(&restart->fault, span_of("restart"), -1, (struct subject){0});
    list_remove(&client->job_link);
    client->is_waiting = false;
    if (restart->passed)
        outbox_reply(client, client->waiting_call, NULL, NULL);
    else if (client->waiting_call.wants_reply)
        outbox_refuse(client, client->waiting_call, &restart->fault);
    else if (client->wants_events)
        outbox_event(client, EVENT_error, &error_table, &error);
    client_stir(client);
}

static void check_done(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, restart.chore);
    struct restart *restart = &hub->restart;
    restart->checking = false;
    /* A request that came during a failed check gets another, as the files may have been mended since. */
    if (restart->passed)
        list_splice(&restart->covered, &restart->waiting);
    LIST_EACH (link, &restart->covered)
        answer(CONTAINER(link, struct client, job_link), restart);
    hub->wants_restart |= restart->passed;
    if (restart->asked)
        start_check(hub);
}

static void start_check(struct hub *hub)
{
    struct restart *restart = &hub->restart;
    if (restart->checking || hub->wants_restart || hub->stopped)
        return;
    list_splice(&restart->covered, &restart->waiting);
    restart->with_state = restart->asked;
    restart->asked = false;
    restart->checking = true;
    restart->chore = (struct chore){.run = run_check, .done = check_done};
    hub_start_chore(hub, &restart->chore);
}

void restart_unasked(struct hub *hub)
{
    start_check(hub);
}

bool method_restart(struct request *request)
{
    struct client *client = request->client;
    struct hub *hub = client->hub;
    if (hub->wants_restart)
        return true;
    log_line("%s asks for a restart", client->name);
    client_wait_in(client, request->call, &hub->restart.waiting);
    request->answered = true;
    hub->restart.asked = true;
    start_check(hub);
    return true;
}
