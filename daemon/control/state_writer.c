#include "daemon/control/state_writer.h"

#include <stdlib.h>

static void start_saving(struct hub *hub);

static void write_state(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, saving.chore);
    hub->saving.failed = !settings_write(hub->options->state, hub->saving.text, &hub->saving.fault);
}

static void answer_volume(struct client *client, struct call call, const struct volume_args *volume)
{
    outbox_reply(client, call, volume->present ? &volume_table : NULL, volume);
}

/* A change is answered once it is on the disk, so that a restart right after it cannot lose it. */
static void state_written(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, saving.chore);
    struct saving *saving = &hub->saving;
    free(saving->text);
    saving->text = NULL;
    struct fault fault = {0};
    if (saving->failed) {
        fault_set(&fault, saving->fault.code, "the change holds only until foleyd ends: %s",
                  saving->fault.message);
        log_limited(&hub->journal.files, "%s", fault.message);
    }
    LIST_EACH (link, &saving->writing) {
        struct client *client = CONTAINER(link, struct client, job_link);
        list_remove(link);
        client->is_waiting = false;
        fault.code ? outbox_refuse(client, client->waiting_call, &fault)
                   : answer_volume(client, client->waiting_call, &client->volume_reply);
        client_stir(client);
    }
    if (saving->again)
        start_saving(hub);
}

static void start_saving(struct hub *hub)
{
    struct saving *saving = &hub->saving;
    saving->again = saving->text;
    if (saving->again)
        return;
    list_splice(&saving->writing, &saving->waiting);
    saving->chore = (struct chore){.run = write_state, .done = state_written};
    saving->text = settings_text(hub->settings);
    if (saving->text) {
        hub_start_chore(hub, &saving->chore);
    } else {
        saving->failed = !fault_no_memory(&saving->fault);
        state_written(&saving->chore);
    }
}

bool saving_answer(struct request *request, bool changed, const struct volume_args *reply)
{
    struct client *client = request->client;
    client->volume_reply = *reply;
    if (changed && *client->hub->options->state) {
        client_wait_in(client, request->call, &client->hub->saving.waiting);
        start_saving(client->hub);
    } else {
        answer_volume(client, request->call, reply);
    }
    request->answered = true;
    return true;
}
