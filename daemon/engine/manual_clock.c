#include "daemon/engine/manual_clock.h"

#include "daemon/base/worker.h"
#include "daemon/engine/run_message.h"
#include "daemon/scene/step.h"
#include "protocol/base/clock.h"

#include <sys/param.h>

/* A threadless engine runs on the thread that reads the taps and meters, so it cannot wait for room there. */
static void wait_for_room(const struct pipeline *pipeline, int frames)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    output_wait_for_room(ports->output);
    while (!ports->config->threadless && !mailbox_is_stopping(ports->mailbox) &&
           (taps_any_full(ports->taps) || !pipeline_meters_have_room(pipeline, frames)))
        mailbox_wait(ports->mailbox, monotonic_s() + 0.001);
}

static void advance(struct pipeline *pipeline, int64_t frames)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    const struct mixer_config *config = &ports->config->mixer;
    struct scene *scene = pipeline_scene(pipeline);
    while (frames > 0 && !mailbox_is_stopping(ports->mailbox)) {
        /* A block is rendered only when its own frames are needed, so that a sound that is played between two
         * advances is heard from the next block. The limiters then cannot wait for what follows. */
        if (!pipeline_ready_frames(pipeline) && frames <= pipeline_held_frames(pipeline))
            pipeline_flush(pipeline);
        else if (!pipeline_ready_frames(pipeline))
            pipeline_render(pipeline);
        int count = (int)MIN(frames, MIN(pipeline_ready_frames(pipeline), config->block_frames));
        wait_for_room(pipeline, count);
        pipeline_write(pipeline, count);
        frames -= count;
        ports->gauges->clock_s = scene->time_s;
        mailbox_report(ports->mailbox, scene, true);
    }
    /* This finds the voices that ended in these frames, so that their ends are reported before the reply. */
    scene_preview(scene);
    output_wait_until_written(ports->output);
}

static void on_message(void *pipeline, struct engine_message *message)
{
    if (message->job) {
        if (message->job->kind == JOB_ADVANCE)
            advance(pipeline, message->job->frames);
        run_message_answer_job(pipeline, message);
        return;
    }
    run_message_queue_batch(pipeline, message);
    /* The batch cannot wait for blocks, because the client's `advance` may be unread behind it. */
    if (!message->leaving)
        scene_run_batches(pipeline_scene(pipeline), message->world);
}

/* The old daemon of a handover writes the rest of its sound at once, ahead of the new daemon's time. Its own
 * clock seems to stand still meanwhile. */
static void ring_out(struct pipeline *pipeline)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    struct crossover *crossover = pipeline_crossover(pipeline);
    output_go_ahead(ports->output);
    for (;;) {
        for (int frames;
             (frames = MIN(pipeline_ready_frames(pipeline), ports->config->mixer.block_frames));) {
            output_wait_for_room(ports->output);
            pipeline_write(pipeline, frames);
        }
        if (crossover_tail_is_over(crossover))
            break;
        pipeline_render(pipeline);
    }
    output_wait_until_written(ports->output);
    crossover_note_rung_out(crossover);
}

void manual_clock_run_pending(struct pipeline *pipeline)
{
    struct mailbox *mailbox = pipeline_ports(pipeline)->mailbox;
    /* This is read first, so that it comes after all the messages that were sent before it was asked for. */
    enum crossover_chore chore = crossover_chore(pipeline_crossover(pipeline));
    pipeline_attach_mixer(pipeline);
    mailbox_receive(mailbox, on_message, pipeline);
    if (chore == CHORE_BEGIN && pipeline_is_standing_by(pipeline))
        pipeline_begin_between_blocks(pipeline);
    else if (chore == CHORE_RING_OUT)
        ring_out(pipeline);
    else if (chore == CHORE_PUBLISH)
        scene_preview(pipeline_scene(pipeline));
    if (chore == CHORE_PUBLISH || !crossover_is_running(pipeline_crossover(pipeline)))
        pipeline_report_to_crossover(pipeline);
    mailbox_report(mailbox, pipeline_scene(pipeline), true);
}

void manual_clock_run(struct pipeline *pipeline)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    while (!mailbox_is_stopping(ports->mailbox)) {
        manual_clock_run_pending(pipeline);
        ports->gauges->asleep = true;
        if (!mailbox_has_messages(ports->mailbox) && !mailbox_is_stopping(ports->mailbox))
            mailbox_wait(ports->mailbox, WORKER_NEVER);
        ports->gauges->asleep = false;
    }
}
