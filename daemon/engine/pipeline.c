/* One block, from the scene through the mixer to the output. */
#include "daemon/base/openal_lock.h"
#include "daemon/engine/internal.h"

#include <string.h>
#include <sys/param.h>

static struct source *seat(void *owner)
{
    return mixer_seat(((struct engine *)owner)->mixer);
}

static void release(void *owner, const struct voice *voice, enum parting parting)
{
    struct engine *engine = owner;
    if (engine->mixer)
        mixer_release(engine->mixer, voice, parting);
}

static void supply(void *owner, struct voice *voice, int64_t place)
{
    struct file_stream *file_stream = voice->media.file_stream;
    if (file_stream_follow(file_stream, &voice->timeline, place))
        refiller_wake(((struct engine *)owner)->config.refiller);
    voice->supply_broken = file_stream_state(file_stream) == FILE_STREAM_BROKEN;
    voice->supplied = file_stream_supplied(file_stream);
}

static void forget(void *owner, struct world *world)
{
    struct engine *engine = owner;
    if (engine->mixer)
        mixer_forget(engine->mixer, world);
}

struct stage block_stage(struct engine *engine)
{
    return (struct stage){engine, seat, release, supply, forget};
}

void block_adopt_mixer(struct engine *engine)
{
    if (!engine->mixer && engine->opened && mixer_adopt(engine->opened))
        engine->mixer = engine->opened;
}

int block_cap(const struct engine *engine)
{
    return engine->mixer ? MIN(mixer_pool(engine->mixer)->cap, engine->shedding.cap) : 0;
}

static void set_gauge(struct engine *engine, atomic_int *gauge, int value)
{
    if (*gauge != value) {
        *gauge = value;
        engine->has_news = true;
    }
}

void block_render(struct engine *engine)
{
    struct scene *scene = &engine->scene;
    struct gauges *gauges = &engine->gauges;
    scene_prepare(scene);
    /* While OpenAL cannot render, every voice is virtual, and so comes back at the right place. */
    engine->held_up = engine->mixer && !openal_lock_for_mixer();
    scene_assign(scene, engine->held_up ? 0 : block_cap(engine));
    if (engine->held_up) {
        memset(engine->block, 0,
               (size_t)(scene->config.block_frames * engine->config.mixer.channels) * sizeof(float));
    } else if (engine->mixer) {
        const struct pool *pool = mixer_pool(engine->mixer);
        mixer_render(engine->mixer, scene, engine->stopping ? 0 : engine->volume, engine->hrtf,
                     engine->block);
        openal_unlock();
        set_gauge(engine, &gauges->sources_high_water, pool->counts.high_water);
        set_gauge(engine, &gauges->source_limit, pool->counts.failures ? pool->counts.limit : 0);
    }
    set_gauge(engine, &gauges->audible_high_water, scene->audible_high_water);
    set_gauge(engine, &gauges->shed_cap,
              engine->shedding.cap < engine->shedding.most ? engine->shedding.cap : 0);
    scene_advance(scene, scene->config.block_frames);
}

void block_output(struct engine *engine, const float *samples, int frames)
{
    output_write(engine->output, samples, frames);
    struct ring_block *tapped = engine->tapped ? block_ring_next(&engine->tap) : NULL;
    if (!tapped) {
        engine->tap_missed = engine->tapped ? engine->tap_missed + frames : 0;
        return;
    }
    tapped->gap_frames = engine->tap_missed;
    tapped->frames = frames;
    memcpy(tapped->samples, samples, (size_t)(frames * engine->config.mixer.channels) * sizeof(float));
    block_ring_commit(&engine->tap);
    engine->tap_missed = 0;
    engine->has_news = true;
}
