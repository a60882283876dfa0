#include "daemon/engine/run_message.h"

#include "daemon/scene/commands.h"

#include <sys/param.h>

static void take_status(struct pipeline *pipeline, struct job *job)
{
    const struct scene *scene = pipeline_scene(pipeline);
    const struct shedding *shedding = pipeline_shedding(pipeline);
    const struct gauges *gauges = pipeline_ports(pipeline)->gauges;
    pipeline_mixer_status(pipeline, &job->mixer);
    job->totals = scene->totals;
    job->cap = pipeline_cap(pipeline);
    job->audible_high_water = scene->audible_high_water;
    job->load = gauges->suspended ? 0 : shedding->load;
    job->sheddings = shedding->times;
    job->skips = gauges->skips;
    job->realtime = gauges->realtime;
    job->count = 0;
    LIST_EACH (link, &scene->worlds)
        snapshot_of_world(scene, CONTAINER(link, struct world, link), mixer_voice_peak,
                          &job->worlds[job->count++]);
}

/* The batch's cost is turned into frames of its client's budget. It is returned once the client is no more
 * than a block over that budget. */
static void run_commands(struct scene *scene, struct engine_message *message)
{
    struct world *world = message->world;
    scene->work = 0;
    commands_run(scene, world, message->commands.data, message->commands.end);
    if (message->leaving)
        commands_leave(scene, world);
    int64_t frames = (message->cost + 2 * scene->work) * scene->config.block_frames / COST_A_BLOCK;
    world->busy_until = MAX(world->busy_until, scene->now) + frames;
    message->return_frame = world->busy_until - scene->config.block_frames;
}

void run_message(struct pipeline *pipeline, struct engine_message *message)
{
    struct job *job = message->job;
    if (!job)
        run_commands(pipeline_scene(pipeline), message);
    else if (job->kind == JOB_STATUS)
        take_status(pipeline, job);
    else if (job->kind == JOB_VOICES)
        job->count = snapshot_of_voices(pipeline_scene(pipeline), job->only_world, job->voices);
}
