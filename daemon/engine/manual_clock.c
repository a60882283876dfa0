/* The clock that moves only on `advance`. With no deadline to keep, it may wait for the disk. */
#include "daemon/engine/internal.h"
#include "protocol/base/clock.h"

#include <sys/param.h>

static void wait_for_room(struct engine *engine)
{
    output_wait_for_room(engine->output);
    while (engine->running && engine->tapped && !engine->stopping && !block_ring_next(&engine->tap))
        worker_wait(&engine->wakeup, monotonic_s() + 0.001);
}

void manual_clock_advance(struct engine *engine, int64_t frames)
{
    const struct mixer_config *config = &engine->config.mixer;
    while (frames > 0 && !engine->stopping) {
        if (!engine->kept_frames) {
            block_render(engine);
            engine->kept_frames = config->block_frames;
        }
        int now = (int)MIN(frames, engine->kept_frames);
        wait_for_room(engine);
        block_output(engine, engine->block + (config->block_frames - engine->kept_frames) * config->channels,
                     now);
        engine->kept_frames -= now;
        frames -= now;
        engine->gauges.clock_s = engine->scene.time_s;
        exchange_report(engine, true);
    }
    /* So that whatever has ended in these frames is reported before the reply. */
    scene_prepare(&engine->scene);
    output_wait_until_written(engine->output);
}

void manual_clock_run(struct engine *engine)
{
    while (!engine->stopping) {
        engine_run_pending(engine);
        engine->gauges.asleep = true;
        if (!engine->inbox && !engine->stopping)
            worker_wait(&engine->wakeup, WORKER_NEVER);
        engine->gauges.asleep = false;
    }
}
