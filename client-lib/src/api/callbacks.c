#include "client-lib/src/api/callbacks.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/streams.h"
#include "client-lib/src/replica/replica.h"
#include "protocol/base/rounding.h"

#include <stdlib.h>
#include <sys/param.h>

enum { PULL_SAMPLES = 4096 };

struct callback *callback_make(const foley_generator *theirs)
{
    foley_generator generator = FOLEY_GENERATOR_INIT;
    if (!api_read(&generator, sizeof generator, theirs, "generator"))
        return NULL;
    struct source_args shape = {.rate = generator.rate, .channels = generator.channels};
    struct callback *callback = NULL;
    if (!generator.generate)
        FAIL(INVALID, "generate: it is NULL");
    else if (table_check(&source_table, &shape, BIT(SOURCE_rate) | BIT(SOURCE_channels), api_fault()) &&
             !(callback = calloc(1, sizeof *callback)))
        fault_no_memory(api_fault());
    if (callback) {
        callback->generator = generator;
        list_init(&callback->link);
    } else if (generator.release) {
        generator.release(generator.user);
    }
    return callback;
}

void callback_discard(struct callback *callback)
{
    if (callback && callback->generator.release)
        callback->generator.release(callback->generator.user);
    free(callback);
}

void callback_enlist(foley *audio, struct callback *callback, uint64_t owner)
{
    callback->owner = owner;
    list_join(&audio->callbacks, &callback->link);
    if (audio->has_thread)
        link_ring(&audio->link);
}

void callback_release(foley *audio, struct callback *callback)
{
    if (callback)
        callback_enlist(audio, callback, 0);
}

static size_t generate(foley *audio, const struct callback *callback, float *samples, size_t frames)
{
    pthread_mutex_unlock(&audio->lock);
    size_t given = callback->generator.generate(callback->generator.user, samples, frames);
    pthread_mutex_lock(&audio->lock);
    return MIN(given, frames);
}

static void render(foley *audio, struct callback *callback)
{
    const foley_generator *generator = &callback->generator;
    size_t frames = (size_t)MAX(round_nearest((double)generator->seconds * generator->rate), 1);
    float *samples = calloc(frames, (size_t)generator->channels * sizeof(float));
    frames = samples ? generate(audio, callback, samples, frames) : 0;
    struct clip *clip = handles_find(&audio->handles, callback->owner, OBJECT_CLIP);
    if (clip)
        clip_rendered(audio, clip, samples, frames);
    free(samples);
}

/* The generator may stop its own stream, so the voice is looked up again after each call. */
static void pull(foley *audio, struct callback *callback)
{
    float samples[PULL_SAMPLES];
    struct voice *voice = handles_find(&audio->handles, callback->owner, OBJECT_VOICE);
    for (size_t room = feed_room(voice->feed), asked, given; room; room -= given) {
        asked = MIN(room, PULL_SAMPLES / (size_t)callback->generator.channels);
        memset(samples, 0, asked * (size_t)callback->generator.channels * sizeof(float));
        given = generate(audio, callback, samples, asked);
        if (!(voice = handles_find(&audio->handles, callback->owner, OBJECT_VOICE)))
            return;
        feed_push(voice->feed, samples, given, FOLEY_F32);
        if (given < asked || voice->feed->ended)
            return;
    }
}

void callbacks_run(foley *audio)
{
    if (audio->calling || list_is_empty(&audio->callbacks))
        return;
    audio->calling = true;
    struct list round;
    list_init(&round);
    list_splice(&round, &audio->callbacks);
    while (!list_is_empty(&round)) {
        struct callback *callback = CONTAINER(round.next, struct callback, link);
        if (handles_find(&audio->handles, callback->owner, OBJECT_VOICE))
            pull(audio, callback);
        else if (callback->owner)
            render(audio, callback);
        list_remove(&callback->link);
        if (callback->owner) {
            list_append(&audio->callbacks, &callback->link);
            continue;
        }
        pthread_mutex_unlock(&audio->lock);
        callback_discard(callback);
        pthread_mutex_lock(&audio->lock);
    }
    audio->calling = false;
}

bool callbacks_have_work(const foley *audio)
{
    LIST_EACH (link, &audio->callbacks) {
        const struct voice *voice =
            handles_find(&audio->handles, CONTAINER(link, struct callback, link)->owner, OBJECT_VOICE);
        if (!voice || feed_room(voice->feed))
            return true;
    }
    return false;
}
