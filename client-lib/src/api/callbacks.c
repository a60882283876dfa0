#include "client-lib/src/api/callbacks.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/api/data.h"
#include "protocol/base/rounding.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PULL_SAMPLES = 4096 };

static bool check_generator(const foley_generator *given)
{
    struct source_args shape = {.rate = given->rate, .channels = given->channels};
    if (!given->generate)
        return FAIL(INVALID, "generate: it is NULL");
    return table_check(&source_table, &shape, BIT(SOURCE_rate) | BIT(SOURCE_channels), last_fault());
}

struct generator *callbacks_make_generator(const foley_generator *theirs)
{
    foley_generator given = FOLEY_GENERATOR_INIT;
    if (!sized_read(&given, sizeof given, theirs, "generator"))
        return NULL;
    struct generator *generator = NULL;
    if (check_generator(&given) && !(generator = calloc(1, sizeof *generator)))
        fault_no_memory(last_fault());
    if (generator) {
        generator->given = given;
        list_init(&generator->link);
    } else if (given.release) {
        given.release(given.user);
    }
    return generator;
}

void callbacks_discard_generator(struct generator *generator)
{
    if (generator && generator->given.release)
        generator->given.release(generator->given.user);
    free(generator);
}

static size_t generate(foley *audio, const struct generator *generator, float *samples, size_t frames)
{
    call_unlock(audio);
    size_t given = generator->given.generate(generator->given.user, samples, frames);
    call_relock(audio);
    return MIN(given, frames);
}

/* `samples` is NULL if memory ran out. */
static void fill_clip(foley *audio, struct model *model, struct clip *clip, const float *samples,
                      size_t frames)
{
    const foley_generator *given = &clip->generator->given;
    foley_data data = data_of_pcm(samples, frames, FOLEY_F32, given->rate, given->channels);
    name_text name;
    snprintf(name, sizeof name, "key %" PRIu64, clip->key);
    data.name = name;
    generators_retire(&model->context.generators, clip->generator);
    clip->generator = NULL;
    clip_hold(clip);
    bool is_filled = (samples || fault_no_memory(last_fault())) &&
                     (frames || FAIL(BAD_FILE, "%s: its generator gave no frames", name)) &&
                     data_fill_asset(audio, &model->assets, clip->asset, &data);
    if (!is_filled)
        asset_fail(&model->assets, clip->asset, last_fault());
    clip_release(&model->clips, clip);
}

/* The game may unload the clip while its generator runs, so the clip is looked up afterwards. */
static void render_clip(foley *audio, struct model *model, const struct generator *generator)
{
    const foley_generator *given = &generator->given;
    size_t frames = (size_t)MAX(round_nearest((double)given->seconds * given->rate), 1);
    float *samples = calloc(frames, (size_t)given->channels * sizeof(float));
    frames = samples ? generate(audio, generator, samples, frames) : 0;
    struct clip *clip = objects_find(&model->context.objects, generator->owner, OBJECT_CLIP);
    if (clip)
        fill_clip(audio, model, clip, samples, frames);
    free(samples);
}

/* The generator may stop its own stream, so the voice is looked up again after each call. */
static void fill_stream(foley *audio, struct model *model, const struct generator *generator, size_t room)
{
    float samples[PULL_SAMPLES];
    size_t channels = (size_t)generator->given.channels;
    while (room) {
        size_t asked = MIN(room, PULL_SAMPLES / channels);
        memset(samples, 0, asked * channels * sizeof(float));
        size_t given = generate(audio, generator, samples, asked);
        const struct voice *voice = voices_find(&model->voices, generator->owner);
        if (!voice)
            return;
        feed_push(voice->feed, samples, given, FOLEY_F32);
        room = given < asked || voice->feed->is_ended ? 0 : room - given;
    }
}

void callbacks_run(foley *audio, struct model *model)
{
    struct generators *generators = &model->context.generators;
    if (generators->are_running || list_is_empty(&generators->queue))
        return;
    generators->are_running = true;
    /* Each generator gets one turn. Any that are added meanwhile wait for the next call. */
    struct list round;
    list_init(&round);
    list_splice(&round, &generators->queue);
    while (!list_is_empty(&round)) {
        struct generator *generator = CONTAINER(round.next, struct generator, link);
        const struct voice *voice = voices_find(&model->voices, generator->owner);
        if (voice)
            fill_stream(audio, model, generator, feed_room(voice->feed));
        else if (generator->owner)
            render_clip(audio, model, generator);
        list_remove(&generator->link);
        if (generator->owner) {
            list_append(&generators->queue, &generator->link);
            continue;
        }
        call_unlock(audio);
        callbacks_discard_generator(generator);
        call_relock(audio);
    }
    generators->are_running = false;
}

bool callbacks_have_work(const struct model *model)
{
    LIST_EACH (link, &model->context.generators.queue) {
        const struct voice *voice =
            voices_find(&model->voices, CONTAINER(link, struct generator, link)->owner);
        if (!voice || feed_room(voice->feed))
            return true;
    }
    return false;
}
