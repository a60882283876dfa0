#include "client-lib/openal/api/sources.h"

#include "client-lib/openal/base/functions.h"
#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/playback/transport.h"
#include "client-lib/openal/playback/voice.h"

static void delete_source(struct context *context, struct source *source)
{
    if (source->voice.id)
        context_schedule_send(context);
    voice_stop(context, source);
    efx_finish_source(context, source);
    source_free(context, source);
}

void sources_delete_all(struct context *context)
{
    for (ALuint name = 1; context->sources.count; name++)
        if (names_find(&context->sources, name))
            delete_source(context, names_find(&context->sources, name));
    names_finish(&context->sources);
}

/* Acts on all the sources, or on none if any name is bad. */
static void act_on_each(struct context *context, ALsizei count, const ALuint *names,
                        void (*act)(struct context *context, struct source *source))
{
    if (!context_check_array(context, count, names))
        return;
    for (int i = 0; i < count; i++)
        if (!source_find(context, names[i]))
            return;
    for (int i = 0; i < count; i++) {
        /* A name that comes twice may have been deleted by now. */
        struct source *source = names_find(&context->sources, names[i]);
        if (source)
            act(context, source);
    }
}

void own_alGenSources(struct context *context, ALsizei count, ALuint *names)
{
    if (!context_check_array(context, count, names))
        return;
    bool has_room = (ALuint)count <= MAX_SOURCES - context->sources.count;
    for (int i = 0; i < count; i++) {
        const struct source *source = has_room ? source_make(context) : NULL;
        if (!source) {
            act_on_each(context, i, names, delete_source);
            context_fail(context, AL_OUT_OF_MEMORY);
            return;
        }
        names[i] = source->name;
    }
}

void own_alDeleteSources(struct context *context, ALsizei count, const ALuint *names)
{
    act_on_each(context, count, names, delete_source);
}

ALboolean own_alIsSource(struct context *context, ALuint name)
{
    return names_find(&context->sources, name) != NULL;
}

void own_alSourcePlay(struct context *context, ALuint name)
{
    act_on_each(context, 1, &name, transport_play);
}

void own_alSourcePlayv(struct context *context, ALsizei count, const ALuint *names)
{
    act_on_each(context, count, names, count > 1 ? transport_play_in_group : transport_play);
}

/* clang-format off */
#define DEFINE_COMMANDS(for_one, for_many, act) \
    void for_one(struct context *context, ALuint name) { act_on_each(context, 1, &name, act); } \
    void for_many(struct context *context, ALsizei count, const ALuint *names) \
        { act_on_each(context, count, names, act); }

DEFINE_COMMANDS(own_alSourcePause, own_alSourcePausev, transport_pause)
DEFINE_COMMANDS(own_alSourceStop, own_alSourceStopv, transport_stop)
DEFINE_COMMANDS(own_alSourceRewind, own_alSourceRewindv, transport_rewind)
/* clang-format on */

static bool have_same_format(const struct buffer *a, const struct buffer *b)
{
    return a->rate == b->rate && a->format->encoding == b->format->encoding &&
           a->format->channels == b->format->channels && a->format->is_rear == b->format->is_rear;
}

static bool check_can_queue(struct context *context, const struct source *source, ALsizei count,
                            const ALuint *names)
{
    if (source->type == AL_STATIC)
        return context_fail(context, AL_INVALID_OPERATION);
    const struct buffer *first = queue_first(&source->queue);
    for (int i = 0; i < count; i++) {
        const struct buffer *buffer = names_find(&context->device->buffers, names[i]);
        if (names[i] && !buffer)
            return context_fail(context, AL_INVALID_NAME);
        if (first && buffer && !have_same_format(first, buffer))
            return context_fail(context, AL_INVALID_OPERATION);
        first = first ? first : buffer;
    }
    return true;
}

void own_alSourceQueueBuffers(struct context *context, ALuint name, ALsizei count, const ALuint *names)
{
    struct source *source =
        count && context_check_array(context, count, names) ? source_find(context, name) : NULL;
    if (source && check_can_queue(context, source, count, names))
        transport_queue(context, source, count, names);
}

void own_alSourceUnqueueBuffers(struct context *context, ALuint name, ALsizei count, ALuint *names)
{
    struct source *source =
        count && context_check_array(context, count, names) ? source_find(context, name) : NULL;
    if (source && count > transport_processed(context, source))
        context_fail(context, AL_INVALID_VALUE);
    else if (source)
        transport_unqueue(source, count, names);
}
