/* Both ends of the traffic between the loop thread and the audio thread. Neither waits for the other. */
#include "daemon/engine/internal.h"
#include "daemon/mixer/sample_reader.h"
#include "daemon/scene/commands.h"

#include <sys/param.h>

void engine_submit(struct engine *engine, struct engine_message *packet)
{
    packet->next = engine->inbox;
    while (!atomic_compare_exchange_weak(&engine->inbox, &packet->next, packet))
        continue;
    if (engine->listening)
        engine_wake(engine);
}

bool engine_take(struct engine *engine, struct engine_report *report)
{
    if (engine->reports_read == engine->reports_written) {
        if (atomic_exchange(&engine->reports_blocked, false))
            engine_wake(engine);
        return false;
    }
    *report = engine->reports[engine->reports_read % REPORT_RING];
    engine->reports_read++;
    return true;
}

static void take_status(struct engine *engine, struct job *job)
{
    const struct scene *scene = &engine->scene;
    job->mixer = (struct mixer_status){0};
    if (engine->mixer) {
        mixer_set_hrtf_if_silent(engine->mixer, engine->hrtf);
        mixer_status(engine->mixer, &job->mixer);
    }
    job->totals = scene->totals;
    job->cap = block_cap(engine);
    job->audible_high_water = scene->audible_high_water;
    job->load = engine->resting ? 0 : engine->shedding.load;
    job->sheddings = engine->shedding.times;
    job->skips = engine->gauges.skips;
    job->resting = engine->resting;
    job->realtime = engine->realtime;
    job->count = 0;
    LIST_EACH (link, &scene->worlds)
        snapshot_of_world(scene, CONTAINER(link, struct world, link), feeder_peak,
                          &job->worlds[job->count++]);
}

static void run_job(struct engine *engine, struct job *job)
{
    if (job->kind == JOB_ADVANCE)
        manual_clock_advance(engine, job->frames);
    else if (job->kind == JOB_STATUS)
        take_status(engine, job);
    else
        job->count = snapshot_of_voices(&engine->scene, job->only_world, job->voices);
}

static void run_commands(struct engine *engine, struct engine_message *packet)
{
    struct scene *scene = &engine->scene;
    struct world *world = packet->world;
    scene->work = 0;
    commands_run(scene, world, packet->commands.data, packet->commands.end);
    if (packet->leaving)
        commands_leave(scene, world);
    int64_t frames = (packet->cost + 2 * scene->work) * scene->config.block_frames / COST_A_BLOCK;
    world->busy_until = MAX(world->busy_until, scene->now) + frames;
    packet->return_frame = world->busy_until - scene->config.block_frames;
}

void exchange_take_packets(struct engine *engine)
{
    struct engine_message *oldest = NULL;
    for (struct engine_message *packet = atomic_exchange(&engine->inbox, NULL), *next; packet;
         packet = next) {
        next = packet->next;
        packet->next = oldest;
        oldest = packet;
    }
    for (struct engine_message *packet = oldest, *next; packet; packet = next) {
        next = packet->next;
        packet->next = NULL;
        packet->return_frame = 0;
        if (packet->job)
            run_job(engine, packet->job);
        else
            run_commands(engine, packet);
        *engine->done_end = packet;
        engine->done_end = &packet->next;
    }
}

/* Whatever finds the ring full stays where it is, so nothing is ever dropped. */
static struct engine_report *next_report(struct engine *engine)
{
    if (engine->reports_written - engine->reports_read < REPORT_RING)
        return &engine->reports[engine->reports_written % REPORT_RING];
    engine->reports_blocked = true;
    engine->has_news = true;
    return NULL;
}

static void report_packets(struct engine *engine, bool at_once)
{
    struct engine_message **link = &engine->done;
    while (*link) {
        if (!at_once && (*link)->return_frame > engine->scene.now) {
            link = &(*link)->next;
            continue;
        }
        struct engine_report *report = next_report(engine);
        if (!report)
            return;
        report->message = *link;
        *link = report->message->next;
        if (!*link)
            engine->done_end = link;
        engine->reports_written++;
        engine->has_news = true;
    }
}

void exchange_report(struct engine *engine, bool at_once)
{
    struct engine_report *report;
    while ((report = next_report(engine)) && scene_take_news(&engine->scene, &report->event)) {
        report->message = NULL;
        engine->reports_written++;
        engine->has_news = true;
    }
    if (report)
        report_packets(engine, at_once);
    engine->gauges.heartbeat++;
    if (engine->has_news)
        engine->config.notify(engine->config.owner);
    engine->has_news = false;
}
