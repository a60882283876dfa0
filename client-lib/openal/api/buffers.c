/* The functions that make, fill, describe and delete buffers. */
#include "client-lib/openal/base/functions.h"
#include "client-lib/openal/base/numbers.h"
#include "client-lib/openal/records/buffer.h"

enum { MAX_BUFFERS = 1 << 20 };

static struct buffer *find_buffer(struct context *context, ALuint name)
{
    struct buffer *buffer = names_find(&context->device->buffers, name);
    if (!buffer)
        context_fail(context, AL_INVALID_NAME);
    return buffer;
}

static bool check_unused(struct context *context, const struct buffer *buffer)
{
    return !buffer->users || context_fail(context, AL_INVALID_OPERATION);
}

void own_alDeleteBuffers(struct context *context, ALsizei count, const ALuint *names)
{
    if (!context_check_array(context, count, names))
        return;
    for (int i = 0; i < count; i++) {
        const struct buffer *buffer = names[i] ? find_buffer(context, names[i]) : NULL;
        if (names[i] && (!buffer || !check_unused(context, buffer)))
            return;
    }
    for (int i = 0; i < count; i++) {
        struct buffer *buffer = names_find(&context->device->buffers, names[i]);
        if (buffer)
            buffer_free(context->device, buffer);
    }
}

void own_alGenBuffers(struct context *context, ALsizei count, ALuint *names)
{
    if (!context_check_array(context, count, names))
        return;
    bool has_room = (ALuint)count <= MAX_BUFFERS - context->device->buffers.count;
    for (int i = 0; i < count; i++) {
        const struct buffer *buffer = has_room ? buffer_make(context->device) : NULL;
        if (!buffer) {
            own_alDeleteBuffers(context, i, names);
            context_fail(context, AL_OUT_OF_MEMORY);
            return;
        }
        names[i] = buffer->name;
    }
}

ALboolean own_alIsBuffer(struct context *context, ALuint name)
{
    return !name || names_find(&context->device->buffers, name);
}

static ALenum fill(struct buffer *buffer, ALenum format_id, const ALvoid *data, ALsizei bytes, ALsizei rate)
{
    const struct format *format = format_find(format_id);
    struct block block;
    if (bytes < 0 || rate < 1)
        return AL_INVALID_VALUE;
    if (!format)
        return AL_INVALID_ENUM;
    if (buffer->users)
        return AL_INVALID_OPERATION;
    if (!format_find_block(format, buffer->unpack_alignment, &block) || bytes % block.bytes)
        return AL_INVALID_VALUE;
    int64_t frames = bytes / block.bytes * block.frames;
    return buffer_fill(buffer, format, block, rate, data, frames) ? AL_NO_ERROR : AL_OUT_OF_MEMORY;
}

void own_alBufferData(struct context *context, ALuint name, ALenum format, const ALvoid *data, ALsizei bytes,
                      ALsizei rate)
{
    struct buffer *buffer = find_buffer(context, name);
    if (buffer)
        context_fail(context, fill(buffer, format, data, bytes, rate));
}

static ALenum set_loop_points(struct buffer *buffer, const struct numbers *numbers)
{
    double points[2];
    numbers_read(numbers, 2, points);
    if (buffer->users)
        return AL_INVALID_OPERATION;
    if (points[0] < 0 || points[0] >= points[1] || points[1] > (double)buffer->frames)
        return AL_INVALID_VALUE;
    buffer->loop_start = (int64_t)points[0];
    buffer->loop_end = (int64_t)points[1];
    return AL_NO_ERROR;
}

static ALenum set_property(struct buffer *buffer, ALenum property, const struct numbers *numbers)
{
    if (numbers_are_missing(numbers))
        return AL_INVALID_VALUE;
    if (!numbers_are_whole(numbers))
        return AL_INVALID_ENUM;
    if (property == AL_LOOP_POINTS_SOFT && numbers_fit(numbers, 2))
        return set_loop_points(buffer, numbers);
    bool is_unpack = property == AL_UNPACK_BLOCK_ALIGNMENT_SOFT;
    if (!numbers_fit(numbers, 1) || !(is_unpack || property == AL_PACK_BLOCK_ALIGNMENT_SOFT))
        return AL_INVALID_ENUM;
    double alignment;
    numbers_read(numbers, 1, &alignment);
    if (alignment < 0)
        return AL_INVALID_VALUE;
    *(is_unpack ? &buffer->unpack_alignment : &buffer->pack_alignment) = (int)alignment;
    return AL_NO_ERROR;
}

static ALenum get_property(const struct buffer *buffer, ALenum property, const struct numbers *numbers)
{
    int64_t bytes = buffer->frames / buffer->block.frames * buffer->block.bytes;
    const struct {
        ALenum property;
        int count;
        double values[2];
    } rows[] = {{AL_FREQUENCY, 1, {buffer->rate}},
                {AL_BITS, 1, {format_bits(buffer->format)}},
                {AL_CHANNELS, 1, {buffer->format->channels}},
                {AL_SIZE, 1, {(double)bytes}},
                {AL_UNPACK_BLOCK_ALIGNMENT_SOFT, 1, {buffer->unpack_alignment}},
                {AL_PACK_BLOCK_ALIGNMENT_SOFT, 1, {buffer->pack_alignment}},
                {AL_LOOP_POINTS_SOFT, 2, {(double)buffer->loop_start, (double)buffer->loop_end}}};
    if (numbers_are_missing(numbers))
        return AL_INVALID_VALUE;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (rows[i].property == property && numbers_are_whole(numbers) &&
            numbers_fit(numbers, rows[i].count)) {
            numbers_write(numbers, rows[i].count, rows[i].values);
            return AL_NO_ERROR;
        }
    }
    return AL_INVALID_ENUM;
}

static void set_buffer(struct context *context, ALuint name, ALenum property, const struct numbers *numbers)
{
    struct buffer *buffer = find_buffer(context, name);
    if (buffer)
        context_fail(context, set_property(buffer, property, numbers));
}

static void get_buffer(struct context *context, ALuint name, ALenum property, const struct numbers *numbers)
{
    const struct buffer *buffer = find_buffer(context, name);
    if (buffer)
        context_fail(context, get_property(buffer, property, numbers));
}

DEFINE_ACCESSORS(Buffer, NAMED, ALfloat, f, , set_buffer, get_buffer)
DEFINE_ACCESSORS(Buffer, NAMED, ALint, i, , set_buffer, get_buffer)
