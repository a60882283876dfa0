#include "daemon/control/jobs.h"

#include "daemon/control/status.h"
#include "daemon/control/watchers.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/dispatch.h"
#include "daemon/session/voices.h"

static bool is_loading(const struct hub *hub)
{
    LIST_EACH (link, &hub->clients)
        if (CONTAINER(link, struct client, link)->load_count)
            return true;
    return false;
}

void jobs_start(struct hub *hub)
{
    if (hub->job_is_away || list_is_empty(&hub->job_queue))
        return;
    struct client *client = CONTAINER(hub->job_queue.next, struct client, job_link);
    if (client->job_kind == JOB_ADVANCE && is_loading(hub))
        return;
    LIST_EACH (link, &hub->clients)
        parcel_send(CONTAINER(link, struct client, link));
    list_remove(&client->job_link);
    struct job *job = hub->job_packet.job;
    job->kind = client->job_kind;
    job->frames = client->job_frames;
    job->only_world = client->is_operator ? 0 : client->id;
    hub->job_client = client;
    hub->job_is_away = true;
    engine_submit(hub->engine, &hub->job_packet);
}

static void answer(struct client *client, const struct job *job)
{
    struct hub *hub = client->hub;
    if (job->kind == JOB_ADVANCE) {
        struct clock_args clock = hub_clock(hub);
        watchers_send_mix(hub);
        voices_send_anchors(client);
        outbox_reply(client, client->waiting_call, &clock_table, &clock);
        LIST_EACH (link, &hub->clients) {
            struct client *other = CONTAINER(link, struct client, link);
            other->clock_is_news |= other != client && other->wants_anchors;
            client_stir(other);
        }
    } else {
        struct buffer *out = outbox_begin_reply(client, client->waiting_call);
        (job->kind == JOB_STATUS ? status_pack : status_pack_voices)(out, client, job);
        outbox_end(client);
    }
    client->is_waiting = false;
}

void jobs_returned(struct hub *hub)
{
    if (hub->job_client)
        answer(hub->job_client, hub->job_packet.job);
    hub->job_client = NULL;
    hub->job_is_away = false;
    jobs_start(hub);
}

static bool ask(struct request *request, enum job_kind kind)
{
    struct client *client = request->client;
    if (kind != JOB_ADVANCE && !request->call.wants_reply)
        return true;
    client->is_waiting = request->answered = true;
    client->waiting_call = request->call;
    client->job_kind = kind;
    list_append(&client->hub->job_queue, &client->job_link);
    jobs_start(client->hub);
    return true;
}

bool method_status(struct request *request)
{
    output_probe(request->client->hub->output);
    return ask(request, JOB_STATUS);
}

bool method_voices(struct request *request)
{
    return ask(request, JOB_VOICES);
}

bool method_advance(struct request *request)
{
    struct advance_args args;
    if (!UNPACK(request, advance, &args))
        return false;
    if (!request->client->hub->options->manual_clock)
        return REFUSE(request, STATE, "advance: the clock is real; start foleyd with --clock manual");
    request->client->job_frames = args.frames;
    return ask(request, JOB_ADVANCE);
}
