#include "daemon/scene/columns.h"

#include "daemon/scene/space.h"

#include <string.h>

size_t columns_bytes(int capacity)
{
    size_t bytes = 0;
#define X(type, name) bytes += sizeof(type[1]);
    COLUMNS(X)
#undef X
    return bytes * (size_t)capacity;
}

static void *move_column(char **memory, const void *old, size_t size, int count, int capacity)
{
    void *column = *memory;
    if (count)
        memcpy(column, old, size * (size_t)count);
    *memory += size * (size_t)capacity;
    return column;
}

void columns_grow(struct world *world, void *memory, int capacity)
{
    struct columns *columns = &world->columns;
    char *next = memory;
#define X(type, name) \
    columns->name = move_column(&next, columns->name, sizeof(type[1]), world->count, capacity);
    COLUMNS(X)
#undef X
}

void columns_add(struct world *world, struct voice *voice)
{
    struct columns *columns = &world->columns;
    voice->row = world->count++;
    columns->voice[voice->row] = voice;
    columns->due[voice->row] = NEVER;
    columns->loudness[voice->row] = 0;
    columns->shaped[voice->row] = columns->real[voice->row] = false;
}

void columns_remove(struct world *world, struct voice *voice)
{
    struct columns *columns = &world->columns;
    int row = voice->row, last = --world->count;
    world->shaped_count -= columns->shaped[row];
#define X(type, name) columns->name[row] = columns->name[last];
    COLUMNS(X)
#undef X
    columns->voice[row]->row = row;
    voice->row = -1;
}

void columns_write_position(struct world *world, const struct voice *voice)
{
    struct columns *columns = &world->columns;
    const struct voice_args *args = &voice->args;
    struct vec3 at = args->position.set ? args->position.at : (struct vec3){0, 0, 0};
    columns->x[voice->row] = at.x;
    columns->y[voice->row] = at.y;
    columns->z[voice->row] = at.z;
}

void columns_write(struct world *world, const struct voice *voice, float gain)
{
    struct columns *columns = &world->columns;
    const struct voice_args *args = &voice->args;
    int row = voice->row;
    bool shaped = args->position.set && (voice->falloff || space_has_cone(args));
    columns_write_position(world, voice);
    columns->anchored[row] = args->position.set && !args->relative;
    columns->reference[row] = args->reference;
    columns->max[row] = args->max;
    columns->rolloff[row] = voice->falloff ? 0 : args->rolloff;
    columns->cull_inverse[row] = space_cull_inverse(args->cull);
    columns->gain[row] = gain;
    columns->rank[row] = (uint32_t)(args->priority + (1 << 24)) << 1 | kind_is_stream(voice->kind);
    columns->channel[row] = (uint8_t)args->channel;
    world->shaped_count += shaped - columns->shaped[row];
    columns->shaped[row] = shaped;
}

static void measure_distances(struct columns columns, int count, struct vec3 listener,
                              float *restrict loudness)
{
    for (int i = 0; i < count; i++) {
        struct vec3 at = {columns.x[i], columns.y[i], columns.z[i]};
        float distance = vec3_length(vec3_minus(at, vec3_scaled(listener, columns.anchored[i])));
        loudness[i] = columns.gain[i] * space_cull(columns.cull_inverse[i], distance) *
                      space_falloff(columns.reference[i], columns.max[i], columns.rolloff[i], distance);
    }
}

int columns_measure(struct world *world)
{
    const struct columns *columns = &world->columns;
    float *restrict loudness = columns->loudness;
    int count = world->count, audible = 0;
    measure_distances(*columns, count, world->listener.args.position, loudness);
    for (int i = 0; world->shaped_count && i < count; i++)
        if (columns->shaped[i] && loudness[i] > 0)
            loudness[i] *= space_shape(world, columns->voice[i]);
    for (int i = 0; i < count; i++) {
        loudness[i] *= world->channel_levels[columns->channel[i]];
        audible += loudness[i] >= AUDIBLE_FLOOR;
    }
    return audible;
}
