/* The clock that a device paces, or CLOCK_MONOTONIC with none. It runs on through rests and stalls. */
#include "daemon/engine/internal.h"
#include "protocol/base/clock.h"

#include <sys/param.h>

#define OFFSET_SMOOTHING_S 2.0 /* a device asks for blocks in bursts */
#define MIXER_WAIT_S 0.5
#define REST_TICK_S 0.01

struct pace {
    struct engine *engine;
    double block_s;
    double offset_s, told_offset_s; /* the mix clock less CLOCK_MONOTONIC */
    double sounded_s;               /* on the mix clock */
};

static int64_t frames_late(const struct pace *pace)
{
    const struct scene *scene = &pace->engine->scene;
    return (int64_t)((monotonic_s() + pace->offset_s - scene->time_s) * scene->config.rate);
}

/* Time passes, and packets are taken, with nothing rendered. */
static void idle(struct pace *pace)
{
    struct engine *engine = pace->engine;
    int64_t frames = MAX(frames_late(pace), 0);
    scene_advance(&engine->scene, frames);
    output_skip(engine->output, frames);
    block_adopt_mixer(engine);
    exchange_take_packets(engine);
    scene_prepare(&engine->scene);
}

/* New voices wait for the device, so that the sound that woke it is whole. */
static void wait_for_device(struct pace *pace)
{
    struct engine *engine = pace->engine;
    double deadline_s = engine->scene.config.start_s + MIXER_WAIT_S;
    engine->listening = true;
    for (;;) {
        idle(pace);
        exchange_report(engine, true);
        bool opening = !engine->mixer && monotonic_s() < deadline_s;
        if (engine->stopping || (!opening && output_demand(engine->output) != OUTPUT_WAKING))
            break;
        worker_wait(&engine->wakeup, monotonic_s() + pace->block_s);
    }
    engine->listening = false;
    pace->sounded_s = engine->scene.time_s;
}

static bool is_needed(const struct engine *engine)
{
    return engine->scene.audible_count || engine->tapped || engine->stopping ||
           scene_expects_sound(&engine->scene);
}

static void rest(struct pace *pace)
{
    struct engine *engine = pace->engine;
    struct scene *scene = &engine->scene;
    engine->resting = true;
    engine->listening = true;
    output_rest(engine->output, true);
    for (idle(pace); !is_needed(engine); idle(pace)) {
        scene_assign(scene, block_cap(engine));
        exchange_report(engine, true);
        int64_t next = scene_next_change(scene);
        double wait_s =
            next == NEVER ? 3600 : MAX((double)(next - scene->now) / scene->config.rate, REST_TICK_S);
        engine->gauges.asleep = true;
        worker_wait(&engine->wakeup, monotonic_s() + MIN(wait_s, 3600));
        engine->gauges.asleep = false;
    }
    engine->resting = false;
    if (!engine->stopping)
        output_rest(engine->output, false);
    wait_for_device(pace);
}

static void track_offset(struct pace *pace, double now_s)
{
    struct engine *engine = pace->engine;
    pace->offset_s += (engine->scene.time_s - now_s - pace->offset_s) * pace->block_s / OFFSET_SMOOTHING_S;
    if (fabs(pace->offset_s - pace->told_offset_s) >= 0.001) {
        engine->gauges.offset_s = pace->told_offset_s = pace->offset_s;
        engine->has_news = true;
    }
}

static void mix_block(struct pace *pace, bool paced)
{
    struct engine *engine = pace->engine;
    struct scene *scene = &engine->scene;
    int64_t late = frames_late(pace);
    if ((double)late > LATE_S * scene->config.rate) {
        /* After a stall, what should have been heard meanwhile is over. */
        scene_skip(scene, late);
        output_skip(engine->output, late);
        engine->gauges.skips++;
        engine->has_news = true;
    }
    if (paced)
        track_offset(pace, monotonic_s());
    block_adopt_mixer(engine);
    exchange_take_packets(engine);
    double start_s = monotonic_s();
    block_render(engine);
    shedding_step(&engine->shedding, monotonic_s() - start_s, pace->block_s, scene->real_count,
                  engine->config.mixer.fade_blocks);
    block_output(engine, engine->block, scene->config.block_frames);
    exchange_report(engine, false);
    if (engine->tapped || (engine->mixer && !mixer_is_silent(engine->mixer)))
        pace->sounded_s = scene->time_s;
}

static bool has_faded_out(const struct engine *engine)
{
    return !engine->mixer || engine->held_up || mixer_is_silent(engine->mixer) ||
           mixer_is_muted(engine->mixer);
}

void real_clock_run(struct engine *engine)
{
    const struct scene *scene = &engine->scene;
    struct pace pace = {.engine = engine, .block_s = (double)scene->config.block_frames / scene->config.rate};
    wait_for_device(&pace);
    while (!engine->stopping || !has_faded_out(engine)) {
        enum output_demand demand = output_demand(engine->output);
        double due_s = scene->time_s - pace.offset_s, now_s = monotonic_s();
        /* A device that has stopped asking must not stop the clock. */
        bool overdue = now_s - due_s > LATE_S / 2;
        if (demand == OUTPUT_FULL && !overdue)
            worker_wait(&engine->wakeup, now_s + 2 * pace.block_s);
        else if (demand != OUTPUT_HUNGRY && now_s < due_s)
            worker_wait(&engine->wakeup, due_s);
        else
            mix_block(&pace, demand == OUTPUT_HUNGRY);
        if (engine->config.suspend_after_s > 0 &&
            scene->time_s - pace.sounded_s > engine->config.suspend_after_s && !is_needed(engine))
            rest(&pace);
    }
}
