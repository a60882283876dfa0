#include "daemon/control/state_writer.h"

#include "daemon/config/state_file.h"

#include <stdlib.h>

/* save() moves the writer down this list, and write_done() moves it back to the top. */
enum writer_state {
    WRITER_IDLE,
    WRITER_WRITING,
    WRITER_OUTDATED, /* The settings have changed since this write began, so another must follow it. */
};

struct state_writer {
    const char *path;
    const struct settings *settings;
    const struct task_runner *tasks;
    struct log_limit *log;

    enum writer_state state;
    uint64_t count;
    struct list in_this_write, in_next_write; /* Suspended requests. */

    /* The task uses these while it runs. */
    struct task task;
    char *text;
    bool written;
    struct fault fault;
};

struct state_writer *state_writer_open(const char *path, const struct settings *settings,
                                       const struct task_runner *tasks, struct log_limit *log)
{
    struct state_writer *writer = malloc(sizeof *writer);
    if (writer) {
        *writer = (struct state_writer){.path = path, .settings = settings, .tasks = tasks, .log = log};
        list_init(&writer->in_this_write);
        list_init(&writer->in_next_write);
    }
    return writer;
}

void state_writer_free(struct state_writer *writer)
{
    free(writer);
}

uint64_t state_writer_count(const struct state_writer *writer)
{
    return writer->count;
}

static void reply_with(struct outbox *outbox, struct call call, const struct volume_args *reply)
{
    outbox_reply(outbox, call, reply->present ? &volume_table : NULL, reply);
}

static void run_write(struct task *task)
{
    struct state_writer *writer = CONTAINER(task, struct state_writer, task);
    writer->written = state_file_replace(writer->path, writer->text, &writer->fault);
}

static void save(struct state_writer *writer);

static void write_done(struct task *task)
{
    struct state_writer *writer = CONTAINER(task, struct state_writer, task);
    bool is_outdated = writer->state == WRITER_OUTDATED;
    writer->state = WRITER_IDLE;
    writer->count++;
    free(writer->text);
    struct fault fault;
    if (!writer->written) {
        fault_set(&fault, writer->fault.code, "the change holds only until foleyd ends: %s",
                  writer->fault.message);
        log_limited(writer->log, "%s", fault.message);
    }
    LIST_EACH (link, &writer->in_this_write) {
        struct suspended_request *request = CONTAINER(link, struct suspended_request, link);
        if (writer->written)
            reply_with(client_outbox(request->client), request->call, &request->volume_reply);
        else
            outbox_refuse(client_outbox(request->client), request->call, &fault);
        client_resume(request->client);
    }
    if (is_outdated)
        save(writer);
}

static void save(struct state_writer *writer)
{
    if (writer->state != WRITER_IDLE) {
        writer->state = WRITER_OUTDATED;
        return;
    }
    writer->state = WRITER_WRITING;
    list_splice(&writer->in_this_write, &writer->in_next_write);
    writer->task = (struct task){.run = run_write, .done = write_done};
    writer->text = state_text(settings_saved(writer->settings));
    if (writer->text) {
        task_start(writer->tasks, &writer->task);
    } else {
        writer->written = fault_no_memory(&writer->fault);
        write_done(&writer->task);
    }
}

void state_writer_save(struct state_writer *writer)
{
    if (*writer->path)
        save(writer);
}

void state_writer_answer(struct state_writer *writer, struct client *client, struct request *request,
                         bool changed, const struct volume_args *reply)
{
    if (changed && *writer->path) {
        client_suspend(client, request, &writer->in_next_write)->volume_reply = *reply;
        save(writer);
    } else {
        reply_with(request->outbox, request->call, reply);
        request->answered = true;
    }
}
