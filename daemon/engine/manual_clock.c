#include "daemon/engine/manual_clock.h"

#include "daemon/base/worker.h"
#include "daemon/engine/run_message.h"
#include "daemon/scene/step.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <sys/param.h>

struct manual_clock {
    struct pipeline *pipeline;
    /* An advance can end in the middle of a block. These frames of it are kept for the next advance. */
    const float *kept;
    int kept_frames;
};

struct manual_clock *manual_clock_open(struct pipeline *pipeline)
{
    struct manual_clock *clock = calloc(1, sizeof *clock);
    if (clock)
        clock->pipeline = pipeline;
    return clock;
}

void manual_clock_close(struct manual_clock *clock)
{
    free(clock);
}

/* A threadless engine runs on the thread that reads the tap, so it cannot wait for room there. */
static void wait_for_room(const struct pipeline_ports *ports)
{
    output_wait_for_room(ports->output);
    while (!ports->config->threadless && tap_is_on(ports->tap) && !mailbox_is_stopping(ports->mailbox) &&
           !block_ring_next(tap_ring(ports->tap)))
        mailbox_wait(ports->mailbox, monotonic_s() + 0.001);
}

static void advance(struct manual_clock *clock, int64_t frames)
{
    const struct pipeline_ports *ports = pipeline_ports(clock->pipeline);
    const struct mixer_config *config = &ports->config->mixer;
    struct scene *scene = pipeline_scene(clock->pipeline);
    while (frames > 0 && !mailbox_is_stopping(ports->mailbox)) {
        if (!clock->kept_frames) {
            clock->kept = pipeline_render(clock->pipeline);
            clock->kept_frames = config->block_frames;
        }
        int count = (int)MIN(frames, clock->kept_frames);
        wait_for_room(ports);
        pipeline_write(clock->pipeline, clock->kept, count);
        clock->kept += count * config->channels;
        clock->kept_frames -= count;
        frames -= count;
        ports->gauges->clock_s = scene->time_s;
        mailbox_report(ports->mailbox, scene, true);
    }
    /* This finds the voices that ended in these frames, so that their ends are reported before the reply. */
    scene_prepare(scene);
    output_wait_until_written(ports->output);
}

static void on_message(void *owner, struct engine_message *message)
{
    struct manual_clock *clock = owner;
    if (message->job) {
        if (message->job->kind == JOB_ADVANCE)
            advance(clock, message->job->frames);
        run_message_answer_job(clock->pipeline, message);
        return;
    }
    run_message_queue_batch(clock->pipeline, message);
    /* The batch cannot wait for blocks, because the client's `advance` may be unread behind it. */
    if (!message->leaving)
        scene_run_batches(pipeline_scene(clock->pipeline), message->world);
}

void manual_clock_run_pending(struct manual_clock *clock)
{
    struct mailbox *mailbox = pipeline_ports(clock->pipeline)->mailbox;
    pipeline_attach_mixer(clock->pipeline);
    mailbox_receive(mailbox, on_message, clock);
    mailbox_report(mailbox, pipeline_scene(clock->pipeline), true);
}

void manual_clock_run(struct manual_clock *clock)
{
    const struct pipeline_ports *ports = pipeline_ports(clock->pipeline);
    while (!mailbox_is_stopping(ports->mailbox)) {
        manual_clock_run_pending(clock);
        ports->gauges->asleep = true;
        if (!mailbox_has_messages(ports->mailbox) && !mailbox_is_stopping(ports->mailbox))
            mailbox_wait(ports->mailbox, WORKER_NEVER);
        ports->gauges->asleep = false;
    }
}
