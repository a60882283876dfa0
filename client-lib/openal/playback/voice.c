#include "client-lib/openal/playback/voice.h"

#include "client-lib/openal/playback/sound_mapping.h"
#include "client-lib/openal/playback/stream.h"

#include <sys/param.h>

static void forget_voice(struct context *context, struct source *source)
{
    HASH_DELETE(hh, context->sources_by_voice, source);
    list_remove(&source->streaming_link);
    source->voice = (foley_voice){0};
    source->voice_is_stale = false;
}

void voice_stop(struct context *context, struct source *source)
{
    if (!source->voice.id)
        return;
    foley_stop(context->audio, source->voice, 0);
    forget_voice(context, source);
}

/* As in OpenAL Soft, a sound that starts beyond its loop plays to its end. */
static bool loops(const struct source *source)
{
    return source->settings.is_looping && source->cursor < source->queue.buffers[0]->loop_end;
}

static foley_voice start_clip(struct context *context, struct source *source, foley_sound *sound)
{
    struct buffer *buffer = source->queue.buffers[0];
    sound->clip = buffer_clip(buffer, context);
    sound->offset = source->furthest_offset_s = (double)source->cursor / buffer_played_rate(buffer);
    sound->loop_start = buffer->loop_start;
    sound->loop_end = buffer->loop_end;
    return (loops(source) ? foley_loop : foley_play)(context->audio, sound);
}

static bool remember_voice(struct context *context, struct source *source)
{
    HASH_ADD(hh, context->sources_by_voice, voice.id, sizeof source->voice.id, source);
    if (source->hh.tbl)
        return true;
    foley_stop(context->audio, source->voice, 0);
    source->voice = (foley_voice){0};
    return false;
}

/* A source that cannot have a voice stops, so that the game does not wait for it for ever. */
static void start(struct context *context, struct source *source)
{
    foley_sound sound = sound_mapping_source(context, source);
    bool is_static = source->type == AL_STATIC;
    source->voice = is_static ? start_clip(context, source, &sound) : stream_start(context, source, &sound);
    if (!source->voice.id || !remember_voice(context, source)) {
        context_log(foley_last_error());
        source->state = AL_STOPPED;
    } else if (!is_static) {
        list_append(&context->streaming_sources, &source->streaming_link);
        stream_top_up(context, source);
    }
}

static void change(struct context *context, struct source *source, unsigned changes)
{
    if (changes & CHANGED_SOUND) {
        foley_sound sound = sound_mapping_source(context, source);
        foley_set_sound(context->audio, source->voice, &sound, 0);
    } else if (changes & CHANGED_PLACE) {
        sound_mapping_move(context, source);
    }
    if (changes & CHANGED_STATE)
        foley_set_paused(context->audio, source->voice, source->state == AL_PAUSED);
    if ((changes & CHANGED_LOOPING) && source->type == AL_STATIC)
        foley_set_looping(context->audio, source->voice, source->settings.is_looping);
}

void voice_send(struct context *context, struct source *source)
{
    unsigned changes = source->changes & (context->is_deferring ? CHANGED_STATE | CHANGED_LOOPING : ~0U);
    source->changes &= ~changes;
    source->starts_in_group = false;
    if (!source->changes)
        list_remove(&source->changed_link);
    if (source->voice_is_stale)
        voice_stop(context, source);
    if (source->voice.id)
        change(context, source, changes);
    else if (source->state == AL_PLAYING)
        start(context, source);
}

/* A paused source whose voice ended before the pause reached it plays its last moment again on resuming. */
static void take_end(struct context *context, struct source *source)
{
    if (source->state == AL_PLAYING && !source->voice_is_stale)
        source->state = AL_STOPPED;
    forget_voice(context, source);
}

void voice_take_end(struct context *context, foley_voice voice)
{
    struct source *source;
    HASH_FIND(hh, context->sources_by_voice, &voice.id, sizeof voice.id, source);
    if (source)
        take_end(context, source);
}

void voice_follow(struct context *context, struct source *source)
{
    if (source->state != AL_PLAYING || !source_has_live_voice(source))
        return;
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    if (foley_get_voice(context->audio, source->voice, &info) == FOLEY_VOICE_ENDED) {
        take_end(context, source);
        return;
    }
    int64_t frame = (int64_t)(info.position * buffer_played_rate(queue_first(&source->queue)) + 0.5);
    if (source->type == AL_STATIC) {
        /* The daemon corrects libfoley's estimate now and then. A game would take a step back for the start
         * of a loop's next round, so the cursor waits instead. */
        if (info.offset >= source->furthest_offset_s)
            source->cursor = MIN(frame, source->queue.frames - 1);
        source->furthest_offset_s = MAX(source->furthest_offset_s, info.offset);
    } else if (!stream_follow(source, frame)) {
        /* The stream is ended and not stopped, so that nothing fades the last frames out. */
        foley_stream_end(context->audio, source->voice);
        context_schedule_send(context);
        take_end(context, source);
    }
}
