#include "client-lib/openal/playback/transport.h"

#include "client-lib/openal/playback/stream.h"
#include "client-lib/openal/playback/voice.h"

/* Makes the source play from its cursor with a new voice, or not at all. */
static void drop_voice(struct context *context, struct source *source)
{
    source->voice_is_stale = source->voice.id != 0;
    source->starts_in_group = false;
    source_note_change(context, source, CHANGED_STATE);
}

/* Returns false if the offset lies beyond the queue. A byte offset is rounded down to a whole block. */
static bool move_cursor(struct source *source, ALenum unit, double offset)
{
    const struct buffer *buffer = queue_first(&source->queue);
    if (!buffer)
        return false;
    double frame = unit == AL_SEC_OFFSET ? offset * buffer->rate : offset;
    if (unit == AL_BYTE_OFFSET && offset < 1e15) {
        int64_t blocks = (int64_t)offset / buffer->block.bytes;
        frame = (double)(blocks * buffer->block.frames);
    }
    if (frame >= (double)source->queue.frames)
        return false;
    source->cursor = (int64_t)frame;
    return true;
}

static double convert_frames(const struct source *source, int64_t frames, ALenum unit)
{
    const struct buffer *buffer = queue_first(&source->queue);
    if (!frames)
        return 0;
    if (unit == AL_SEC_OFFSET)
        return (double)frames / buffer->rate;
    return (double)(unit == AL_BYTE_OFFSET ? frames / buffer->block.frames * buffer->block.bytes : frames);
}

void transport_play(struct context *context, struct source *source)
{
    if (source->state == AL_PAUSED) {
        source->state = AL_PLAYING;
        source_note_change(context, source, CHANGED_STATE);
        return;
    }
    source->cursor = 0;
    if (source->pending_offset_unit)
        move_cursor(source, source->pending_offset_unit, source->pending_offset);
    source->pending_offset_unit = 0;
    source->state = source->queue.frames && context->audio ? AL_PLAYING : AL_STOPPED;
    drop_voice(context, source);
}

void transport_play_in_group(struct context *context, struct source *source)
{
    transport_play(context, source);
    source->starts_in_group = source->state == AL_PLAYING && !source_has_live_voice(source);
}

void transport_pause(struct context *context, struct source *source)
{
    voice_follow(context, source);
    if (source->state != AL_PLAYING)
        return;
    source->state = AL_PAUSED;
    source_note_change(context, source, CHANGED_STATE);
}

static void halt(struct context *context, struct source *source, ALenum state)
{
    source->state = state;
    source->pending_offset_unit = 0;
    drop_voice(context, source);
}

void transport_stop(struct context *context, struct source *source)
{
    halt(context, source, source->state == AL_INITIAL ? AL_INITIAL : AL_STOPPED);
}

void transport_rewind(struct context *context, struct source *source)
{
    halt(context, source, AL_INITIAL);
}

static bool has_live_stream(const struct source *source)
{
    return source->type == AL_STREAMING && source_has_live_voice(source);
}

/* Frames that have been pushed cannot be taken back. So if those from the queue's next round no longer come
 * next, the source needs a new stream. */
static void prepare_for_new_ending(struct context *context, struct source *source)
{
    voice_follow(context, source);
    if (has_live_stream(source) && stream_has_wrapped(source))
        drop_voice(context, source);
}

void transport_set_looping(struct context *context, struct source *source, bool is_looping)
{
    if (source->settings.is_looping == is_looping)
        return;
    prepare_for_new_ending(context, source);
    source->settings.is_looping = is_looping;
    source_note_change(context, source, CHANGED_LOOPING);
}

void transport_seek(struct context *context, struct source *source, ALenum unit, double offset)
{
    voice_follow(context, source);
    if (!source_is_active(source)) {
        source->pending_offset_unit = unit;
        source->pending_offset = offset;
    } else if (move_cursor(source, unit, offset)) {
        drop_voice(context, source);
    } else {
        context_fail(context, AL_INVALID_VALUE);
    }
}

double transport_offset(struct context *context, struct source *source, ALenum unit)
{
    voice_follow(context, source);
    return source_is_active(source) ? convert_frames(source, source->cursor, unit) : 0;
}

double transport_length(const struct source *source, ALenum unit)
{
    return convert_frames(source, source->queue.frames, unit);
}

double transport_latency_s(const struct context *context, const struct source *source)
{
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(context->audio, &status);
    return status.latency + (has_live_stream(source) ? stream_lead_s(source) : 0);
}

/* The end of a clip comes as an event, so a static source's state costs no reading of the clock. */
ALenum transport_state(struct context *context, struct source *source)
{
    if (source->type == AL_STREAMING)
        voice_follow(context, source);
    return source->state;
}

int transport_current_index(struct context *context, struct source *source)
{
    ALenum state = transport_state(context, source);
    int64_t frame = source->cursor;
    if (state == AL_STOPPED)
        return source->queue.count;
    return state == AL_INITIAL ? 0 : queue_locate(&source->queue, &frame);
}

int transport_processed(struct context *context, struct source *source)
{
    if (source->type != AL_STREAMING || source->settings.is_looping)
        return 0;
    return transport_current_index(context, source);
}

void transport_attach(struct context *context, struct source *source, struct buffer *buffer)
{
    if (source_is_active(source)) {
        context_fail(context, AL_INVALID_OPERATION);
    } else if (buffer && !source->queue.capacity && !queue_reserve(&source->queue, 1)) {
        context_fail(context, AL_OUT_OF_MEMORY);
    } else {
        queue_remove(&source->queue, source->queue.count);
        source->type = buffer ? AL_STATIC : AL_UNDETERMINED;
        if (!buffer)
            return;
        queue_append(&source->queue, buffer);
        /* Loading starts now, so that the clip is usually ready by the time that it is played. */
        buffer_clip(buffer, context);
    }
}

void transport_queue(struct context *context, struct source *source, int count, const ALuint *names)
{
    if (!queue_reserve(&source->queue, count)) {
        context_fail(context, AL_OUT_OF_MEMORY);
        return;
    }
    prepare_for_new_ending(context, source);
    source->type = AL_STREAMING;
    for (int i = 0; i < count; i++)
        queue_append(&source->queue, names_find(&context->device->buffers, names[i]));
    if (has_live_stream(source)) {
        stream_top_up(context, source);
        context_schedule_send(context);
    }
}

void transport_unqueue(struct source *source, int count, ALuint *names)
{
    for (int i = 0; i < count; i++)
        names[i] = source->queue.buffers[i] ? source->queue.buffers[i]->name : 0;
    int64_t frames = queue_remove(&source->queue, count);
    if (source_is_active(source))
        source->cursor -= frames;
}
