#include "daemon/control/jobs.h"

#include <stdlib.h>

struct jobs {
    struct jobs_config config;
    struct list queued;  /* Suspended requests, oldest first. */
    struct list running; /* The request that the job is for. It is empty if that client has gone. */
    bool in_flight;
    struct engine_message message;
    struct job job;
};

struct jobs *jobs_open(const struct jobs_config *config)
{
    struct jobs *jobs = calloc(1, sizeof *jobs);
    if (jobs) {
        jobs->config = *config;
        jobs->message.job = &jobs->job;
        list_init(&jobs->queued);
        list_init(&jobs->running);
    }
    return jobs;
}

void jobs_free(struct jobs *jobs)
{
    free(jobs);
}

static struct suspended_request *first_of(const struct list *list)
{
    return list_is_empty(list) ? NULL : CONTAINER(list->next, struct suspended_request, link);
}

static bool any_client_is_loading(const struct jobs *jobs)
{
    LIST_EACH (link, jobs->config.clients)
        if (client_is_loading(client_of_link(link)))
            return true;
    return false;
}

bool jobs_has_advance(const struct jobs *jobs)
{
    LIST_EACH (link, &jobs->queued)
        if (CONTAINER(link, struct suspended_request, link)->method == METHOD_advance)
            return true;
    return jobs->in_flight && jobs->job.kind == JOB_ADVANCE;
}

void jobs_start_next(struct jobs *jobs)
{
    struct suspended_request *request = first_of(&jobs->queued);
    if (jobs->in_flight || !request || (request->method == METHOD_advance && any_client_is_loading(jobs)))
        return;
    /* The job must see the effect of every message that has been handled so far. */
    LIST_EACH (link, jobs->config.clients) {
        struct session *session = client_session(client_of_link(link));
        if (session)
            session_flush(session);
    }
    const struct identity *asker = client_identity(request->client);
    struct job *job = &jobs->job;
    job->kind = request->method == METHOD_advance  ? JOB_ADVANCE
                : request->method == METHOD_status ? JOB_STATUS
                                                   : JOB_VOICES;
    job->frames = job->kind == JOB_ADVANCE ? request->advance_frames : 0;
    job->asker = asker->id;
    job->only_world = asker->is_operator ? 0 : asker->id;
    list_append(&jobs->running, &request->link);
    jobs->in_flight = true;
    engine_submit(jobs->config.engine, &jobs->message);
}

/* The mix and the anchors go out first, so that the client has all that the advance caused when the reply
 * comes. */
static void answer_advance(struct jobs *jobs, const struct suspended_request *request)
{
    struct clock_args clock = mix_clock_read(jobs->config.clock);
    watchers_send_mix(jobs->config.watchers);
    session_send_updates(client_session(request->client));
    outbox_reply(client_outbox(request->client), request->call, &clock_table, &clock);
    LIST_EACH (link, jobs->config.clients)
        if (client_of_link(link) != request->client)
            client_announce_clock(client_of_link(link));
}

static void answer_query(struct jobs *jobs, const struct suspended_request *request)
{
    struct outbox *outbox = client_outbox(request->client);
    struct buffer *out = outbox_begin_reply(outbox, request->call);
    if (request->method == METHOD_status)
        status_pack(jobs->config.status, out, client_identity(request->client), &jobs->job);
    else
        status_pack_voices(jobs->config.status, out, client_identity(request->client), &jobs->job);
    outbox_end(outbox);
}

void jobs_returned(struct jobs *jobs)
{
    struct suspended_request *request = first_of(&jobs->running);
    if (request) {
        meters_collect(jobs->config.meters);
        request->method == METHOD_advance ? answer_advance(jobs, request) : answer_query(jobs, request);
        client_resume(request->client);
    }
    jobs->in_flight = false;
    jobs_start_next(jobs);
}

bool jobs_query(struct jobs *jobs, struct client *client, struct request *request)
{
    if (request->call.wants_reply) {
        client_suspend(client, request, &jobs->queued);
        jobs_start_next(jobs);
    }
    return true;
}

bool jobs_advance(struct jobs *jobs, struct client *client, struct request *request)
{
    struct advance_args args;
    if (!UNPACK(request, advance, &args))
        return false;
    if (!jobs->config.manual_clock)
        return REFUSE(request, STATE, "advance: the clock is real; start foleyd with --clock manual");
    client_suspend(client, request, &jobs->queued)->advance_frames = args.frames;
    jobs_start_next(jobs);
    return true;
}
