#include "client-lib/src/model/streams.h"

#include "client-lib/src/model/clip_queue.h"
#include "client-lib/src/model/sound.h"
#include "client-lib/src/model/voices.h"

static struct voice *make_file_voice(struct voices *voices, const foley_sound *sound, struct loop_points loop)
{
    struct voice_args args;
    if (!sound_read(voices, sound, &args))
        return NULL;
    if (loop.are_given && !HAS(&args, VOICE_loop_start)) {
        PUT(&args, VOICE, loop_start, loop.start);
        PUT(&args, VOICE, loop_end, loop.end);
    }
    return voice_make(voices, KIND_FILE_STREAM, &args);
}

uint64_t stream_start_file(struct voices *voices, const foley_sound *sound, struct asset *asset)
{
    struct assets *assets = voices->clips->assets;
    struct voice *voice = make_file_voice(voices, sound, asset->loop);
    if (!voice) {
        asset_free(assets, asset);
        return 0;
    }
    uint64_t id = voice->object.id;
    voice->asset = asset;
    asset_set_owner(assets, asset, &voice->object);
    if (voice_has_failed(voice))
        voice_end(voices, voice, END_FAILED, asset->failure, voices_now(voices));
    return id;
}

static bool read_fed_sound(const struct voices *voices, const foley_sound *sound, struct voice_args *args)
{
    if (!sound_read(voices, sound, args))
        return false;
    args->repeat = 1;
    return args->offset <= 0 || FAIL(INVALID, "offset: a fed stream or a queue of clips cannot seek");
}

/* The voice takes over the feed, which may be NULL, and is freed if the call fails. */
static uint64_t make_fed_voice(struct voices *voices, const struct voice_args *args, struct feed *feed)
{
    struct voice *voice = feed ? voice_make(voices, KIND_FED_STREAM, args) : NULL;
    if (!voice) {
        clip_queue_clear(voices->clips, feed);
        feed_free(feed);
        return 0;
    }
    voice->feed = feed;
    list_append(&voices->fed, &voice->kind_link);
    return voice->object.id;
}

uint64_t stream_start_fed(struct voices *voices, const foley_sound *sound, struct feed_shape shape,
                          struct generator *generator)
{
    struct voice_args args;
    if (!read_fed_sound(voices, sound, &args))
        return 0;
    struct feed *feed = feed_make(shape, &voices->context->daemon, args.pitch);
    uint64_t id = make_fed_voice(voices, &args, feed);
    if (id && generator) {
        feed->generator = generator;
        generators_add(&voices->context->generators, generator, id);
    }
    return id;
}

uint64_t stream_start_queue(struct voices *voices, const foley_sound *sound)
{
    struct voice_args args;
    return read_fed_sound(voices, sound, &args)
               ? make_fed_voice(voices, &args, clip_queue_make(voices->clips, args.clip))
               : 0;
}
