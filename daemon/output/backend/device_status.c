#include "daemon/output/backend/device_status.h"

#include "daemon/base/worker.h"
#include "protocol/base/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct device_status {
    const struct output_config *config;
    _Atomic double deadline_s;
    atomic_bool hang_reported;
    atomic_bool server_has_gone; /* It went after the deadline was last set. */
    pthread_mutex_t lock;        /* This guards `status`, and is never held across a call to OpenAL. */
    struct output_status status;
};

struct device_status *device_status_open(const struct output_config *config)
{
    struct device_status *shared = malloc(sizeof *shared);
    if (shared)
        *shared = (struct device_status){.config = config,
                                         .deadline_s = monotonic_s() + DEVICE_TIMEOUT_S,
                                         .lock = PTHREAD_MUTEX_INITIALIZER,
                                         .status.queue_blocks = config->queue_blocks};
    return shared;
}

void device_status_close(struct device_status *shared)
{
    free(shared);
}

void device_status_publish(struct device_status *shared, const struct output_status *status)
{
    pthread_mutex_lock(&shared->lock);
    shared->status = *status;
    pthread_mutex_unlock(&shared->lock);
    worker_call_back(shared->config->changed, shared->config->owner);
}

void device_status_set_deadline(struct device_status *shared)
{
    shared->server_has_gone = false;
    shared->deadline_s = monotonic_s() + DEVICE_TIMEOUT_S;
}

bool device_status_clear_deadline(struct device_status *shared)
{
    shared->deadline_s = WORKER_NEVER;
    return atomic_exchange(&shared->hang_reported, false);
}

void device_status_read(struct device_status *shared, struct output_status *status)
{
    pthread_mutex_lock(&shared->lock);
    *status = shared->status;
    pthread_mutex_unlock(&shared->lock);
    bool is_hung = device_status_is_hung(shared);
    status->needs_fresh_process |= is_hung && shared->server_has_gone;
    if (status->state == OUTPUT_ABSENT || !is_hung)
        return;
    struct fault hang;
    device_status_describe_hang(&hang, status->device);
    device_status_mark_absent(status, hang.message);
}

bool device_status_is_hung(const struct device_status *shared)
{
    return monotonic_s() > shared->deadline_s;
}

void device_status_report_hang(struct device_status *shared)
{
    if (!atomic_exchange(&shared->hang_reported, true))
        shared->config->changed(shared->config->owner);
}

void device_status_report_servers_end(struct device_status *shared)
{
    shared->server_has_gone = true;
    worker_call_back(shared->config->changed, shared->config->owner);
}

void device_status_mark_absent(struct output_status *status, const char *problem)
{
    status->state = OUTPUT_ABSENT;
    status->latency_s = 0;
    status->device[0] = '\0';
    snprintf(status->problem, sizeof status->problem, "%s", problem);
}

void device_status_describe_hang(struct fault *fault, const char *name)
{
    fault_set(fault, FAULT_TIMEOUT,
              "the sound device %s%.100s%sdoes not answer; is the sound server stopped or hung?",
              *name ? "\"" : "", name, *name ? "\" " : "");
}
