#include "client-lib/openal/records/buffer.h"

#include "protocol/base/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A buffer keeps this much more memory than it needs, before it gives any back. */
enum { SPARE_BYTES = 1 << 20 };

/* The daemon limits a client's clips and their memory, and OpenAL has no such limits. So each time that a
 * context has loaded this much, it unloads the clips of the buffers that are attached to no source. */
enum { CLIPS_BETWEEN_SWEEPS = LIMIT_CLIPS / 4, BYTES_BETWEEN_SWEEPS = 256 << 20 };

/* A load that has failed is not tried again sooner than this, because each try copies the samples. */
#define RETRY_S 1.0

struct buffer_clip {
    struct buffer_clip *next;
    struct context *context;
    foley_clip clip;
    double loaded_s;
};

struct buffer *buffer_make(struct device *device)
{
    struct buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer || !(buffer->name = names_add(&device->buffers, buffer))) {
        free(buffer);
        return NULL;
    }
    buffer->format = format_find(AL_FORMAT_MONO16);
    format_find_block(buffer->format, 0, &buffer->block);
    return buffer;
}

void buffer_free(struct device *device, struct buffer *buffer)
{
    buffer_unload(buffer, NULL);
    names_remove(&device->buffers, buffer->name);
    free(buffer->samples);
    free(buffer);
}

static bool reserve(struct buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->capacity && buffer->capacity - bytes <= SPARE_BYTES)
        return true;
    uint8_t *samples = malloc(MAX(bytes, 1));
    if (!samples)
        return false;
    free(buffer->samples);
    buffer->samples = samples;
    buffer->capacity = bytes;
    return true;
}

bool buffer_fill(struct buffer *buffer, const struct format *format, struct block block, int rate,
                 const void *data, int64_t frames)
{
    size_t bytes;
    if (__builtin_mul_overflow(frames, format_played_frame_bytes(format), &bytes) || !reserve(buffer, bytes))
        return false;
    buffer_unload(buffer, NULL);
    if (bytes && data)
        format_convert(format, block, data, frames, buffer->samples);
    else if (bytes)
        memset(buffer->samples, 0, bytes);
    buffer->format = format;
    buffer->block = block;
    buffer->rate = rate;
    buffer->frames = buffer->loop_end = frames;
    buffer->loop_start = 0;
    return true;
}

int buffer_played_rate(const struct buffer *buffer)
{
    return MIN(MAX(buffer->rate, MIN_RATE), MAX_RATE);
}

void buffers_unload(struct context *context, bool only_idle)
{
    const struct names *buffers = &context->device->buffers;
    for (ALuint name = 1; name <= buffers->capacity; name++) {
        struct buffer *buffer = names_find(buffers, name);
        if (buffer && !(only_idle && buffer->users))
            buffer_unload(buffer, context);
    }
    context->new_clips = context->new_clip_bytes = 0;
}

static foley_clip load(const struct buffer *buffer, struct context *context)
{
    char name[32];
    snprintf(name, sizeof name, "buffer %u", buffer->name);
    foley_data data = FOLEY_DATA_INIT;
    data.name = name;
    data.format = (int32_t)format_played_as(buffer->format);
    data.bytes = buffer->samples;
    data.length = (uint64_t)buffer->frames * format_played_frame_bytes(buffer->format);
    data.rate = buffer_played_rate(buffer);
    data.channels = format_played_channels(buffer->format);
    if (context->new_clips >= CLIPS_BETWEEN_SWEEPS || context->new_clip_bytes >= BYTES_BETWEEN_SWEEPS)
        buffers_unload(context, true);
    context->new_clips++;
    context->new_clip_bytes += (int64_t)data.length;
    context_schedule_send(context);
    return foley_load(context->audio, &data);
}

/* The daemon may have had no room for a clip. An OpenAL game cannot know that, so it would never load the
 * sound again itself. */
static bool should_retry(const struct buffer_clip *loaded)
{
    foley *audio = loaded->context->audio;
    foley_clip_info info = FOLEY_CLIP_INFO_INIT;
    foley_get_clip(audio, loaded->clip, &info);
    return info.state == FOLEY_CLIP_FAILED && foley_clock(audio) >= loaded->loaded_s + RETRY_S;
}

foley_clip buffer_clip(struct buffer *buffer, struct context *context)
{
    const struct buffer_clip *known = buffer->clips;
    while (known && known->context != context)
        known = known->next;
    if (known && !should_retry(known))
        return known->clip;
    if (known) {
        buffer_unload(buffer, context);
        buffers_unload(context, true);
    }
    struct buffer_clip *loaded = buffer->frames ? malloc(sizeof *loaded) : NULL;
    foley_clip clip = loaded ? load(buffer, context) : (foley_clip){0};
    if (clip.id) {
        *loaded = (struct buffer_clip){buffer->clips, context, clip, foley_clock(context->audio)};
        buffer->clips = loaded;
    } else {
        free(loaded);
    }
    return clip;
}

void buffer_unload(struct buffer *buffer, const struct context *context)
{
    for (struct buffer_clip **place = &buffer->clips; *place;) {
        struct buffer_clip *loaded = *place;
        if (context && loaded->context != context) {
            place = &loaded->next;
            continue;
        }
        foley_unload(loaded->context->audio, loaded->clip);
        context_schedule_send(loaded->context);
        *place = loaded->next;
        free(loaded);
    }
}
