/* A buffer: samples that the game has handed over, converted to a format that Foley plays. A context that
 * attaches it to a static source also loads it as a clip. Under the library's lock. */
#pragma once

#include "client-lib/openal/base/formats.h"
#include "client-lib/openal/records/context.h"

struct buffer {
    ALuint name;
    int users; /* how many places in sources' queues hold it */
    const struct format *format;
    struct block block;
    int rate; /* 0 until it has been given data */
    int64_t frames, loop_start, loop_end;
    int unpack_alignment, pack_alignment;
    /* A game that streams fills the same few buffers again and again, so their memory is kept. */
    uint8_t *samples;
    size_t capacity;
    struct buffer_clip *clips; /* one for each context that has loaded it */
};

/* Returns NULL if memory has run out. */
struct buffer *buffer_make(struct device *device);
void buffer_free(struct device *device, struct buffer *buffer);

/* Replaces the samples, or with NULL `data` makes them silent. Returns false if memory has run out. */
bool buffer_fill(struct buffer *buffer, const struct format *format, struct block block, int rate,
                 const void *data, int64_t frames);

/* OpenAL allows any rate, and Foley does not. So this is the nearest rate that Foley plays, and the voice's
 * pitch makes up the difference. */
int buffer_played_rate(const struct buffer *buffer);

/* Returns the context's clip of the buffer, and loads it if there is none. Returns the handle 0 on failure.
 */
foley_clip buffer_clip(struct buffer *buffer, struct context *context);
/* Unloads the context's clip, or with NULL those of all contexts. */
void buffer_unload(struct buffer *buffer, const struct context *context);
/* Unloads all the context's clips, or only those of buffers that no source holds. */
void buffers_unload(struct context *context, bool only_idle);
