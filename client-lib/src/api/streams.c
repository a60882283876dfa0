/* The public functions that start streams and queues of clips, and feed them. */
#include "client-lib/src/model/streams.h"
#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/data.h"
#include "client-lib/src/model/clip_queue.h"
#include "client-lib/src/model/outage.h"

/* A stream's sound may be NULL, for the defaults. */
static struct model *enter_with_sound(foley *audio, foley_sound *sound, const foley_sound *theirs)
{
    *sound = (foley_sound)FOLEY_SOUND_INIT;
    return !theirs || sized_read(sound, sizeof *sound, theirs, "sound") ? call_enter(audio) : NULL;
}

foley_voice foley_stream(foley *audio, const foley_sound *theirs, const foley_data *data)
{
    foley_sound sound;
    struct model *model = enter_with_sound(audio, &sound, theirs);
    if (!model)
        return (foley_voice){0};
    struct asset *asset = data_make_asset(audio, &model->assets, data);
    foley_voice voice = {asset ? stream_start_file(&model->voices, &sound, asset) : 0};
    call_leave_changed(audio, true);
    return voice;
}

foley_voice foley_stream_file(foley *audio, const foley_sound *sound, const char *path)
{
    foley_data data = FOLEY_DATA_INIT;
    data.path = path;
    return foley_stream(audio, sound, &data);
}

static foley_voice stream_fed(foley *audio, const foley_sound *theirs, struct feed_shape shape,
                              struct generator *generator)
{
    foley_sound sound;
    struct model *model = enter_with_sound(audio, &sound, theirs);
    if (!model)
        return (foley_voice){0};
    foley_voice voice = {stream_start_fed(&model->voices, &sound, shape, generator)};
    call_leave_changed(audio, true);
    return voice;
}

foley_voice foley_stream_pcm(foley *audio, const foley_sound *sound, int rate, int channels, double queue)
{
    return stream_fed(audio, sound, (struct feed_shape){rate, channels, queue, .is_live = false}, NULL);
}

foley_voice foley_stream_live(foley *audio, const foley_sound *sound, int rate, int channels, double queue)
{
    return stream_fed(audio, sound, (struct feed_shape){rate, channels, queue, .is_live = true}, NULL);
}

foley_voice foley_stream_generator(foley *audio, const foley_sound *sound, const foley_generator *theirs)
{
    struct generator *generator = callbacks_make_generator(theirs);
    if (!generator)
        return (foley_voice){0};
    const foley_generator *given = &generator->given;
    struct feed_shape shape = {given->rate, given->channels, (double)given->seconds, .is_live = false};
    foley_voice voice = stream_fed(audio, sound, shape, generator);
    if (!voice.id)
        callbacks_discard_generator(generator);
    return voice;
}

/* A voice that has ended is no error, and has no feed. */
static bool find_feed(const struct model *model, foley_voice handle, struct feed **feed)
{
    struct voice *voice = voices_find(&model->voices, handle.id);
    if (voice)
        outage_drain_feed(&model->voices, voice, model->outage_start_s);
    *feed = voice ? voice->feed : NULL;
    return !voice || voice->feed || FAIL(INVALID, "stream: it is not a fed stream");
}

static bool takes_samples(const struct feed *feed)
{
    return feed &&
           (!feed->is_of_clips || FAIL(INVALID, "stream: it is a queue of clips, so use foley_enqueue"));
}

size_t foley_stream_room(foley *audio, foley_voice stream)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return 0;
    struct feed *feed;
    find_feed(model, stream, &feed);
    size_t room = takes_samples(feed) ? feed_room(feed) : 0;
    call_leave(audio, true);
    return room;
}

size_t foley_stream_push(foley *audio, foley_voice stream, const void *samples, size_t frames,
                         foley_format format)
{
    if (frames && !samples)
        return FAIL(INVALID, "samples: it is NULL");
    if (format != FOLEY_S16 && format != FOLEY_F32)
        return FAIL(INVALID, "format: PCM is FOLEY_S16 or FOLEY_F32");
    const struct model *model = call_enter(audio);
    if (!model)
        return 0;
    struct feed *feed;
    find_feed(model, stream, &feed);
    size_t taken = takes_samples(feed) && !feed->is_ended ? feed_push(feed, samples, frames, format) : 0;
    if (!taken || (feed->is_watched && !model->context.has_standby) || model->context.in_outage)
        call_leave(audio, true);
    else
        call_leave_changed(audio, true);
    return taken;
}

foley_result foley_stream_end(foley *audio, foley_voice stream)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    struct feed *feed;
    bool succeeded = find_feed(model, stream, &feed);
    if (feed)
        feed->is_ended = true;
    return call_leave_changed(audio, succeeded);
}

foley_voice foley_queue(foley *audio, const foley_sound *theirs)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    struct model *model = sized_read(&sound, sizeof sound, theirs, "sound") ? call_enter(audio) : NULL;
    if (!model)
        return (foley_voice){0};
    foley_voice voice = {stream_start_queue(&model->voices, &sound)};
    call_leave_changed(audio, true);
    return voice;
}

/* A voice that has ended is no error, and is NULL. */
static bool find_queue(const struct model *model, foley_voice handle, struct voice **queue)
{
    struct voice *voice = voices_find(&model->voices, handle.id);
    *queue = voice && voice->feed && voice->feed->is_of_clips ? voice : NULL;
    if (*queue)
        outage_drain_feed(&model->voices, voice, model->outage_start_s);
    return voice == *queue || FAIL(INVALID, "queue: it is not a queue of clips");
}

foley_result foley_enqueue(foley *audio, foley_voice queue, foley_clip clip)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    struct voice *voice;
    bool is_found = find_queue(model, queue, &voice);
    return call_leave_changed(audio, is_found && (!voice || clip_queue_add(&model->voices, voice, clip.id)));
}

size_t foley_queued(foley *audio, foley_voice queue)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return 0;
    struct voice *voice;
    find_queue(model, queue, &voice);
    size_t count = voice ? clip_queue_count(voice->feed) : 0;
    call_leave(audio, true);
    return count;
}
