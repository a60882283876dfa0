#include "daemon/engine/run_message.h"

#include <sys/param.h>

static void take_status(struct pipeline *pipeline, struct job *job)
{
    const struct scene *scene = pipeline_scene(pipeline);
    const struct shedding *shedding = pipeline_shedding(pipeline);
    const struct gauges *gauges = pipeline_ports(pipeline)->gauges;
    pipeline_mixer_status(pipeline, &job->mixer);
    job->totals = scene->totals;
    job->cap = MIN(pipeline_cap(pipeline), shedding->cap);
    job->audible_high_water = scene->audible_high_water;
    job->load = gauges->suspended ? 0 : shedding->load;
    job->sheddings = shedding->times;
    job->skips = gauges->skips;
    job->work_budget = scene->budget.size;
    job->work_high_water = MAX(scene->budget.high_water, scene->budget.work);
    job->count = 0;
    const struct mixer *mixer = pipeline_mixer(pipeline);
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        job->submixes[job->count] =
            mixer ? mixer_submix_status(mixer, world) : (struct submix_status){.limiter_gain = 1};
        snapshot_of_world(scene, world, mixer_voice_peak, &job->worlds[job->count++]);
    }
}

void run_message_queue_batch(struct pipeline *pipeline, struct engine_message *message)
{
    batches_add(pipeline_scene(pipeline), message->world, &message->batch);
    if (message->leaving)
        batches_leave(pipeline_scene(pipeline), message->world);
}

bool run_message_job_must_wait(struct pipeline *pipeline, const struct job *job)
{
    LIST_EACH (link, &pipeline_scene(pipeline)->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        if (world->id == job->asker)
            return !list_is_empty(&world->batches);
    }
    return false;
}

void run_message_answer_job(struct pipeline *pipeline, struct engine_message *message)
{
    struct job *job = message->job;
    if (job->kind == JOB_STATUS)
        take_status(pipeline, job);
    else if (job->kind == JOB_VOICES)
        job->count = snapshot_of_voices(pipeline_scene(pipeline), job->only_world, job->voices);
    mailbox_finish_job(pipeline_ports(pipeline)->mailbox, message);
}
