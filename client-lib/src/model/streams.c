#include "client-lib/src/model/streams.h"

#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/voices.h"
#include "protocol/rules/queue.h"

#include <stdlib.h>
#include <sys/param.h>

static bool read_sound(foley *audio, const foley_sound *theirs, struct voice_args *args)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    return (!theirs || api_read(&sound, sizeof sound, theirs, "sound")) &&
           voice_read_sound(audio, &sound, args);
}

static uint64_t stream_file(foley *audio, const foley_sound *sound, const foley_data *data, bool loops)
{
    struct asset *asset = malloc(sizeof *asset);
    if (!asset)
        return fault_no_memory(api_fault());
    asset_init(asset);
    struct voice_args args;
    struct voice *voice = NULL;
    if (asset_describe(audio, asset, data) && read_sound(audio, sound, &args)) {
        if (loops && !HAS(&args, VOICE_loop_start)) {
            PUT(&args, VOICE, loop_start, MAX(data->loop_start, 0));
            PUT(&args, VOICE, loop_end, MAX(data->loop_end, 0));
        }
        voice = voice_make(audio, KIND_FILE_STREAM, &args);
    }
    if (!voice) {
        asset_finish(audio, asset);
        free(asset);
        return 0;
    }
    uint64_t id = voice->object.id;
    voice->asset = asset;
    asset_enlist(audio, asset, (struct queued_event){.voice = id});
    if (asset->state == ASSET_FAILED)
        voice_cut(audio, voice, END_FAILED, asset->failure);
    return id;
}

foley_voice foley_stream(foley *audio, const foley_sound *sound, const foley_data *theirs)
{
    foley_data data = FOLEY_DATA_INIT;
    bool loops;
    if (!api_read(&data, sizeof data, theirs, "data") ||
        !loop_points_read(data.loop_start, data.loop_end, &loops) || !api_enter(audio))
        return (foley_voice){0};
    foley_voice voice = {stream_file(audio, sound, &data, loops)};
    api_changed(audio, true);
    return voice;
}

foley_voice foley_stream_file(foley *audio, const foley_sound *sound, const char *path)
{
    foley_data data = FOLEY_DATA_INIT;
    data.path = path;
    return foley_stream(audio, sound, &data);
}

/* An empty queue of the shape given, made longer if the daemon's block needs that. */
static struct feed *feed_make(const foley *audio, struct feed shape, float pitch)
{
    const struct welcome_args *daemon = &audio->link.daemon;
    if (daemon->rate)
        shape.queue.queue =
            queue_that_works_s(shape.queue.queue, (double)daemon->block / daemon->rate, pitch);
    shape.capacity = queue_frames(shape.queue.queue, shape.source.rate);
    struct feed *feed =
        malloc(sizeof *feed + (size_t)(shape.capacity * shape.source.channels) * sizeof(float));
    if (feed)
        *feed = shape;
    return feed;
}

void feeds_fit_daemon(foley *audio)
{
    LIST_EACH (link, &audio->fed_voices) {
        struct voice *voice = CONTAINER(link, struct voice, stream_link);
        struct feed *old = voice->feed, *feed = feed_make(audio, *old, voice->args.pitch);
        if (!feed)
            continue;
        for (feed->pushed = old->played; feed->pushed < old->pushed;) {
            int64_t frames = old->pushed - feed->pushed;
            const float *samples = feed_span(old, feed->pushed, &frames);
            feed_push(feed, samples, (size_t)frames, FOLEY_F32);
        }
        voice->feed = feed;
        free(old);
    }
}

static struct voice *stream_fed(foley *audio, const foley_sound *sound, int rate, int channels,
                                double queue_s)
{
    struct feed shape = {0};
    struct voice_args args;
    PUT(&shape.source, SOURCE, format, SAMPLES_F32);
    PUT(&shape.source, SOURCE, rate, rate);
    PUT(&shape.source, SOURCE, channels, channels);
    PUT(&shape.queue, QUEUE, queue, queue_s == 0 ? queue_table.fields[QUEUE_queue].initial[0] : queue_s);
    if (!table_check(&source_table, &shape.source, shape.source.present, api_fault()) ||
        !table_check(&queue_table, &shape.queue, shape.queue.present, api_fault()) ||
        !read_sound(audio, sound, &args))
        return NULL;
    if (args.offset > 0 && !FAIL(INVALID, "offset: a fed stream cannot seek"))
        return NULL;
    args.repeat = 1;
    struct feed *feed = feed_make(audio, shape, args.pitch);
    struct voice *voice =
        feed || fault_no_memory(api_fault()) ? voice_make(audio, KIND_FED_STREAM, &args) : NULL;
    if (!voice || !feed) {
        free(feed);
        return NULL;
    }
    voice->feed = feed;
    list_append(&audio->fed_voices, &voice->stream_link);
    return voice;
}

foley_voice foley_stream_pcm(foley *audio, const foley_sound *sound, int rate, int channels, double queue)
{
    if (!api_enter(audio))
        return (foley_voice){0};
    struct voice *voice = stream_fed(audio, sound, rate, channels, queue);
    foley_voice handle = {voice ? voice->object.id : 0};
    api_changed(audio, true);
    return handle;
}

foley_voice foley_stream_generator(foley *audio, const foley_sound *sound, const foley_generator *theirs)
{
    struct callback *callback = callback_make(theirs);
    struct voice *voice = NULL;
    foley_voice handle = {0};
    if (callback && api_enter(audio)) {
        const foley_generator *generator = &callback->generator;
        if ((voice = stream_fed(audio, sound, generator->rate, generator->channels,
                                (double)generator->seconds))) {
            handle.id = voice->object.id;
            voice->feed->callback = callback;
            callback_enlist(audio, callback, handle.id);
        }
        api_changed(audio, true);
    }
    if (!voice)
        callback_discard(callback);
    return handle;
}

size_t feed_room(const struct feed *feed)
{
    return feed->ended ? 0 : (size_t)(feed->capacity - (feed->pushed - feed->played));
}

float *feed_span(struct feed *feed, int64_t frame, int64_t *frames)
{
    int64_t index = frame % feed->capacity;
    *frames = MIN(*frames, feed->capacity - index);
    return feed->samples + index * feed->source.channels;
}

size_t feed_push(struct feed *feed, const void *samples, size_t frames, foley_format format)
{
    /* A generator that ends its own stream still gives its last frames. */
    frames = MIN(frames, (size_t)(feed->capacity - (feed->pushed - feed->played)));
    size_t channels = (size_t)feed->source.channels;
    for (size_t done = 0; done < frames;) {
        int64_t run = (int64_t)(frames - done);
        float *span = feed_span(feed, feed->pushed, &run);
        if (format == FOLEY_F32)
            memcpy(span, (const float *)samples + done * channels, (size_t)run * channels * sizeof(float));
        for (size_t i = 0; format == FOLEY_S16 && i < (size_t)run * channels; i++)
            span[i] = (float)((const int16_t *)samples)[done * channels + i] / 32768;
        feed->pushed += run;
        done += (size_t)run;
    }
    return frames;
}

/* NULL for a voice that has ended, and with `well` cleared for one of another kind. */
static struct feed *find_feed(foley *audio, foley_voice handle, bool *well)
{
    struct voice *voice = voice_find(audio, handle.id);
    *well = !voice || voice->feed || FAIL(INVALID, "stream: it is not a fed stream");
    return voice ? voice->feed : NULL;
}

size_t foley_stream_room(foley *audio, foley_voice stream)
{
    if (!api_enter(audio))
        return 0;
    bool well;
    const struct feed *feed = find_feed(audio, stream, &well);
    size_t room = feed ? feed_room(feed) : 0;
    api_leave(audio);
    return room;
}

size_t foley_stream_push(foley *audio, foley_voice stream, const void *samples, size_t frames,
                         foley_format format)
{
    if (frames && !samples)
        return FAIL(INVALID, "samples: it is NULL");
    if (format != FOLEY_S16 && format != FOLEY_F32)
        return FAIL(INVALID, "format: PCM is FOLEY_S16 or FOLEY_F32");
    if (!api_enter(audio))
        return 0;
    bool well;
    struct feed *feed = find_feed(audio, stream, &well);
    size_t taken = feed && !feed->ended ? feed_push(feed, samples, frames, format) : 0;
    api_changed(audio, well);
    return taken;
}

foley_result foley_stream_end(foley *audio, foley_voice stream)
{
    if (!api_enter(audio))
        return foley_last_result();
    bool well;
    struct feed *feed = find_feed(audio, stream, &well);
    if (feed)
        feed->ended = true;
    return api_changed(audio, well);
}
