#include "daemon/mixer/static_buffers.h"

/* A clip's chunks take neighbouring places. Clips that were loaded one after another start this far apart,
 * which is the golden section of the table and so spreads any number of them evenly. */
enum { CLIPS_APART = 157 };

struct static_buffer *static_buffers_find(struct static_buffers *buffers, const struct pcm *pcm,
                                          int64_t chunk, bool *must_fill)
{
    uint64_t place = (pcm->serial * CLIPS_APART + (uint64_t)chunk) % STATIC_BUFFERS;
    struct static_buffer *buffer = &buffers->tables[pcm->channels - 1][place];
    *must_fill = buffer->clip != pcm->serial || buffer->chunk != chunk;
    if (!*must_fill)
        return buffer;
    if (!buffer->id)
        alGenBuffers(1, &buffer->id);
    if (!buffer->id || buffer->sources)
        return NULL;
    buffer->clip = pcm->serial;
    buffer->chunk = chunk;
    return buffer;
}
