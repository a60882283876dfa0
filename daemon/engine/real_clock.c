#include "daemon/engine/real_clock.h"

#include "daemon/base/realtime.h"
#include "daemon/engine/line_up.h"
#include "daemon/engine/run_message.h"
#include "daemon/scene/step.h"
#include "protocol/base/clock.h"

#include <math.h>
#include <sys/param.h>

/* A device asks for blocks unevenly, so its offset from CLOCK_MONOTONIC is averaged over this long. */
#define OFFSET_SMOOTHING_S 2.0
/* While a new daemon is being lined up, its offset moves on purpose, and must be followed quickly. */
#define STANDBY_SMOOTHING_S 0.03
/* At the start, new voices wait this long for the mixer to open. */
#define MIXER_WAIT_S 0.5
/* While the output is suspended, virtual voices are updated no more often than this. */
#define SUSPENDED_TICK_S 0.01

struct real_clock {
    struct pipeline *pipeline;
    struct scene *scene;
    struct pipeline_ports ports;
    struct engine_message *job; /* This job has yet to be answered. */
    struct line_up line_up;
    double block_s;
    double started_s; /* The thread began at this time on CLOCK_MONOTONIC. */
    double offset_s;  /* This is the mix clock minus CLOCK_MONOTONIC. */
    double tracked_s; /* The offset was last measured at this time on the mix clock. */
    double sounded_s; /* Something last sounded at this time on the mix clock. */
};

static int64_t frames_late(const struct real_clock *clock)
{
    return (int64_t)((monotonic_s() + clock->offset_s - clock->scene->time_s) * clock->scene->config.rate);
}

static void on_message(void *owner, struct engine_message *message)
{
    struct real_clock *clock = owner;
    if (message->job)
        clock->job = message;
    else
        run_message_queue_batch(clock->pipeline, message);
}

static void receive_messages(struct real_clock *clock)
{
    const struct engine_config *config = clock->ports.config;
    pipeline_attach_mixer(clock->pipeline);
    if (config->await_batches)
        config->await_batches(config->await_owner);
    mailbox_receive(clock->ports.mailbox, on_message, clock);
}

/* Call this once the scene is prepared, so that the answer shows the commands that came before the job. */
static void answer_job(struct real_clock *clock)
{
    if (!clock->job || run_message_job_must_wait(clock->pipeline, clock->job->job))
        return;
    run_message_answer_job(clock->pipeline, clock->job);
    clock->job = NULL;
}

/* Moves the scene up to the present and runs the messages, without rendering. */
static void idle(struct real_clock *clock)
{
    int64_t frames = MAX(frames_late(clock), 0);
    scene_advance(clock->scene, frames);
    output_skip(clock->ports.output, frames);
    receive_messages(clock);
    scene_preview(clock->scene);
    answer_job(clock);
}

/* New voices do not start until the device is ready, so that the sound that resumed it loses nothing. */
static void wait_for_device(struct real_clock *clock)
{
    struct mailbox *mailbox = clock->ports.mailbox;
    double deadline_s = clock->started_s + MIXER_WAIT_S;
    mailbox_wake_on_message(mailbox, true);
    for (;;) {
        idle(clock);
        mailbox_report(mailbox, clock->scene, true);
        bool opening = !pipeline_mixer(clock->pipeline) && monotonic_s() < deadline_s;
        if (mailbox_is_stopping(mailbox) ||
            (!opening && output_demand(clock->ports.output) != OUTPUT_STARTING))
            break;
        mailbox_wait(mailbox, monotonic_s() + clock->block_s);
    }
    mailbox_wake_on_message(mailbox, false);
    clock->sounded_s = clock->scene->time_s;
}

static bool needs_output(const struct real_clock *clock)
{
    return clock->scene->audible_count || taps_any_on(clock->ports.taps) ||
           mailbox_is_stopping(clock->ports.mailbox) || scene_expects_sound(clock->scene) ||
           pipeline_overlap(clock->pipeline);
}

/* Suspends the output, and returns when it is needed again. Meanwhile the thread wakes only for a message or
 * for a change in the scene. */
static void suspend(struct real_clock *clock)
{
    const struct pipeline_ports *ports = &clock->ports;
    struct scene *scene = clock->scene;
    ports->gauges->suspended = true;
    mailbox_request_notify(ports->mailbox);
    mailbox_wake_on_message(ports->mailbox, true);
    output_suspend(ports->output, true);
    for (idle(clock); !needs_output(clock); idle(clock)) {
        scene_prepare(scene);
        if (needs_output(clock))
            break;
        scene_assign(scene, pipeline_cap(clock->pipeline));
        pipeline_rest(clock->pipeline);
        mailbox_report(ports->mailbox, scene, true);
        int64_t next = scene_next_change(scene);
        double wait_s =
            next == NEVER ? 3600 : MAX((double)(next - scene->now) / scene->config.rate, SUSPENDED_TICK_S);
        ports->gauges->asleep = true;
        mailbox_wait(ports->mailbox, monotonic_s() + MIN(wait_s, 3600));
        ports->gauges->asleep = false;
    }
    ports->gauges->suspended = false;
    mailbox_request_notify(ports->mailbox);
    realtime_ask_again();
    if (!mailbox_is_stopping(ports->mailbox))
        output_suspend(ports->output, false);
    wait_for_device(clock);
}

static bool is_spare(const struct real_clock *clock)
{
    return clock->ports.config->is_spare && *clock->ports.config->is_spare;
}

/* Call this when the device starts to ask for blocks. The later blocks of a burst would measure only how long
 * the device's period is. */
static void track_offset(struct real_clock *clock, double now_s)
{
    struct gauges *gauges = clock->ports.gauges;
    double smoothing_s = gauges->is_lining_up ? STANDBY_SMOOTHING_S : OFFSET_SMOOTHING_S;
    double time_s = clock->scene->time_s,
           weight = MIN(MIN(time_s - clock->tracked_s, LATE_S) / smoothing_s, 1);
    clock->offset_s += (time_s - now_s - clock->offset_s) * weight;
    /* A game restores its voices to a spare before it has been told the spare's time. */
    if (is_spare(clock)) {
        clock->scene->config.start_s -= clock->offset_s;
        clock->offset_s = 0;
    }
    clock->tracked_s = time_s;
    if (fabs(clock->offset_s - gauges->offset_s) >= 0.001) {
        gauges->offset_s = clock->offset_s;
        mailbox_request_notify(clock->ports.mailbox);
    }
}

/* `starts_burst` means that the device has asked for this block after a pause. */
static void mix_block(struct real_clock *clock, bool starts_burst)
{
    const struct pipeline_ports *ports = &clock->ports;
    struct scene *scene = clock->scene;
    int64_t late = frames_late(clock);
    bool is_held_back = ports->gauges->is_lining_up;
    if ((double)late > LATE_S * scene->config.rate && !is_held_back) {
        /* After a stall, the sound that should have been heard meanwhile is skipped, and not played late. */
        scene_skip(scene, late);
        output_skip(ports->output, late);
        ports->gauges->skips++;
        mailbox_request_notify(ports->mailbox);
    }
    if (starts_burst)
        track_offset(clock, monotonic_s());
    receive_messages(clock);
    double start_s = monotonic_s();
    pipeline_render(clock->pipeline);
    shedding_step(pipeline_shedding(clock->pipeline), scene, monotonic_s() - start_s);
    line_up_step(&clock->line_up, clock->pipeline, scene->time_s - clock->block_s);
    pipeline_write(clock->pipeline, pipeline_ready_frames(clock->pipeline));
    answer_job(clock);
    mailbox_report(ports->mailbox, scene, false);
    const struct mixer *mixer = pipeline_mixer(clock->pipeline);
    if (taps_any_on(ports->taps) || is_spare(clock) || (mixer && !mixer_is_silent(mixer)))
        clock->sounded_s = scene->time_s;
}

void real_clock_run(struct pipeline *pipeline)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    struct scene *scene = pipeline_scene(pipeline);
    struct real_clock clock = {.pipeline = pipeline,
                               .scene = scene,
                               .ports = *ports,
                               .started_s = monotonic_s(),
                               .offset_s = ports->gauges->offset_s,
                               .tracked_s = scene->time_s,
                               .block_s = (double)scene->config.block_frames / scene->config.rate};
    double suspend_after_s = ports->config->suspend_after_s;
    wait_for_device(&clock);
    enum output_demand last_demand = OUTPUT_UNPACED;
    while (!mailbox_is_stopping(ports->mailbox) || !pipeline_has_faded_out(pipeline)) {
        enum output_demand demand = output_demand(ports->output);
        double due_s = scene->time_s - clock.offset_s, now_s = monotonic_s();
        /* Nothing announces that a device has stopped asking, so the wait is short. */
        if (demand == OUTPUT_WILL_ASK)
            mailbox_wait(ports->mailbox, now_s + 2 * clock.block_s);
        else if (demand != OUTPUT_WANTS_BLOCK && now_s < due_s)
            mailbox_wait(ports->mailbox, due_s);
        else
            mix_block(&clock, demand == OUTPUT_WANTS_BLOCK && last_demand != OUTPUT_WANTS_BLOCK);
        last_demand = demand;
        if (suspend_after_s > 0 && scene->time_s - clock.sounded_s > suspend_after_s && !needs_output(&clock))
            suspend(&clock);
    }
    output_end(ports->output);
    if (clock.job)
        run_message_answer_job(pipeline, clock.job);
}
