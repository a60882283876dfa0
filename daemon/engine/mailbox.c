#include "daemon/engine/mailbox.h"

#include "daemon/base/worker.h"

#include <stdlib.h>

enum { REPORT_RING = 4096 };

struct mailbox {
    const struct engine_config *config;
    struct gauges *gauges;
    sem_t wakeup;
    atomic_bool wake_on_message, stopping;

    /* The newest message is first. Each client's outstanding cost is limited, and so this list is too. */
    _Atomic(struct engine_message *) inbox;
    struct engine_report reports[REPORT_RING];
    atomic_uint reports_written, reports_read;
    atomic_bool reports_blocked; /* The ring was full, so the audio thread must be woken once it is empty. */

    /* Only the audio thread uses these. */
    struct engine_message *finished_job;
    bool should_notify;
};

struct mailbox *mailbox_open(const struct engine_config *config, struct gauges *gauges)
{
    struct mailbox *mailbox = calloc(1, sizeof *mailbox);
    if (!mailbox)
        return NULL;
    mailbox->config = config;
    mailbox->gauges = gauges;
    mailbox->wake_on_message = config->mixer.manual_clock;
    sem_init(&mailbox->wakeup, 0, 0);
    return mailbox;
}

void mailbox_close(struct mailbox *mailbox)
{
    if (mailbox)
        sem_destroy(&mailbox->wakeup);
    free(mailbox);
}

void mailbox_submit(struct mailbox *mailbox, struct engine_message *message)
{
    message->next = mailbox->inbox;
    while (!atomic_compare_exchange_weak(&mailbox->inbox, &message->next, message))
        continue;
    if (mailbox->wake_on_message)
        mailbox_wake(mailbox);
}

bool mailbox_take_report(struct mailbox *mailbox, struct engine_report *report)
{
    if (mailbox->reports_read == mailbox->reports_written) {
        if (atomic_exchange(&mailbox->reports_blocked, false))
            mailbox_wake(mailbox);
        return false;
    }
    *report = mailbox->reports[mailbox->reports_read % REPORT_RING];
    mailbox->reports_read++;
    return true;
}

void mailbox_ask_to_stop(struct mailbox *mailbox)
{
    mailbox->stopping = true;
    mailbox_wake(mailbox);
}

void mailbox_wake(struct mailbox *mailbox)
{
    sem_post(&mailbox->wakeup);
}

bool mailbox_is_stopping(const struct mailbox *mailbox)
{
    return mailbox->stopping;
}

bool mailbox_has_messages(const struct mailbox *mailbox)
{
    return mailbox->inbox != NULL;
}

void mailbox_wait(struct mailbox *mailbox, double deadline_s)
{
    worker_wait(&mailbox->wakeup, deadline_s);
}

void mailbox_wake_on_message(struct mailbox *mailbox, bool wake)
{
    mailbox->wake_on_message = wake;
}

void mailbox_receive(struct mailbox *mailbox, void (*run)(void *owner, struct engine_message *message),
                     void *owner)
{
    struct engine_message *oldest = NULL, *next;
    for (struct engine_message *message = atomic_exchange(&mailbox->inbox, NULL); message; message = next) {
        next = message->next;
        message->next = oldest;
        oldest = message;
    }
    for (struct engine_message *message = oldest; message; message = next) {
        next = message->next;
        run(owner, message);
    }
}

void mailbox_finish_job(struct mailbox *mailbox, struct engine_message *message)
{
    mailbox->finished_job = message;
}

/* Returns NULL while the ring is full. What was to be reported then stays where it is, so nothing is lost. */
static struct engine_report *next_report(struct mailbox *mailbox)
{
    if (mailbox->reports_written - mailbox->reports_read < REPORT_RING)
        return &mailbox->reports[mailbox->reports_written % REPORT_RING];
    mailbox->reports_blocked = true;
    mailbox->should_notify = true;
    return NULL;
}

static void commit_report(struct mailbox *mailbox)
{
    mailbox->reports_written++;
    mailbox->should_notify = true;
}

static struct engine_message *take_finished(struct mailbox *mailbox, struct scene *scene, int64_t until_frame)
{
    struct batch *batch = batches_take_finished(scene, until_frame);
    if (batch)
        return CONTAINER(batch, struct engine_message, batch);
    struct engine_message *job = mailbox->finished_job;
    mailbox->finished_job = NULL;
    return job;
}

void mailbox_report(struct mailbox *mailbox, struct scene *scene, bool at_once)
{
    struct engine_report *report;
    while ((report = next_report(mailbox)) && scene_take_event(scene, &report->event)) {
        report->message = NULL;
        commit_report(mailbox);
    }
    while (report && (report->message = take_finished(mailbox, scene, at_once ? NEVER : scene->now))) {
        commit_report(mailbox);
        report = next_report(mailbox);
    }
    mailbox->gauges->heartbeat++;
    if (mailbox->should_notify)
        mailbox->config->notify(mailbox->config->owner);
    mailbox->should_notify = false;
}

void mailbox_request_notify(struct mailbox *mailbox)
{
    mailbox->should_notify = true;
}
