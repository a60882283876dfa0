#include "daemon/scene/records/columns.h"

#include "daemon/scene/records/attenuation.h"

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

void columns_grow(struct columns *columns, void *memory, int capacity)
{
    char *next = memory;
#define X(type, name) \
    columns->name = move_column(&next, columns->name, sizeof(type[1]), columns->count, capacity);
    COLUMNS(X)
#undef X
}

void columns_add(struct columns *columns, struct voice *voice)
{
    voice->row = columns->count++;
    columns->voice[voice->row] = voice;
    columns->due[voice->row] = NEVER;
    columns->loudness[voice->row] = 0;
    columns->shaped[voice->row] = columns->real[voice->row] = false;
}

void columns_remove(struct columns *columns, struct voice *voice)
{
    int row = voice->row, last = --columns->count;
    columns->shaped_count -= columns->shaped[row];
#define X(type, name) columns->name[row] = columns->name[last];
    COLUMNS(X)
#undef X
    columns->voice[row]->row = row;
    voice->row = -1;
}

void columns_write_position(struct columns *columns, const struct voice *voice)
{
    const struct voice_args *args = &voice->args;
    struct vec3 at = args->position.set ? args->position.at : (struct vec3){0, 0, 0};
    columns->x[voice->row] = at.x;
    columns->y[voice->row] = at.y;
    columns->z[voice->row] = at.z;
}

/* The default model never raises a voice's gain, so `max_gain` matters only if the gain itself is above it.
 */
static bool is_shaped(const struct voice *voice)
{
    const struct voice_args *args = &voice->args;
    const struct fade *gain = &voice->fades[voice_fade_index(VOICE_gain)];
    if (args->min_gain > 0 || greater(gain->from, gain->to) * args->gain_scale > args->max_gain)
        return true;
    return args->position.set &&
           (voice->falloff || args->model != MODEL_INVERSE_CLAMPED || attenuation_has_cone(args));
}

void columns_write(struct columns *columns, const struct voice *voice, float gain)
{
    const struct voice_args *args = &voice->args;
    int row = voice->row;
    bool shaped = is_shaped(voice);
    columns_write_position(columns, voice);
    columns->in_world_space[row] = args->position.set && !args->relative;
    columns->reference[row] = args->reference;
    columns->max[row] = args->max;
    columns->rolloff[row] = shaped ? 0 : args->rolloff;
    columns->cull_inverse[row] = attenuation_cull_inverse(args->cull);
    columns->gain[row] = gain;
    columns->rank[row] = (uint32_t)(args->priority + (1 << 24)) << 1 | kind_is_stream(voice->kind);
    columns->channel[row] = (uint8_t)args->channel;
    columns->shaped_count += shaped - columns->shaped[row];
    columns->shaped[row] = shaped;
}
