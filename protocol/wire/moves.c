#include "protocol/wire/moves.h"

#include "protocol/wire/pack.h"
#include "protocol/wire/unpack.h"

#include <string.h>

static void layout_add(struct move_layout *layout, int number)
{
    const struct field *field = &voice_table.fields[number];
    layout->fields[layout->count++] = field;
    layout->mask |= BIT(number);
    layout->record_bytes += move_field_floats(field) * sizeof(float);
}

void move_layout_init(struct move_layout *layout, uint64_t mask)
{
    layout->count = 0;
    layout->mask = 0;
    layout->record_bytes = sizeof(uint64_t);
    while (mask)
        layout_add(layout, mask_take(&mask));
}

void move_layout_of_motions(struct move_layout *layout)
{
    move_layout_init(layout, BIT(VOICE_position));
    layout_add(layout, VOICE_velocity);
}

bool move_layout_read(struct move_layout *layout, const struct move_args *move, struct fault *fault)
{
    move_layout_init(layout, 0);
    for (uint32_t i = 0; i < move->fields->via.array.size; i++) {
        struct span name;
        if (!unpack_span(&move->fields->via.array.ptr[i], &name))
            return fault_set(fault, FAULT_INVALID, "fields: each must be a property's name");
        int number = table_find(&voice_table, name.data, name.size);
        if (number < 0 || !move_field_floats(&voice_table.fields[number]))
            return fault_set(fault, FAULT_INVALID, "fields: \"%.*s\" is not a live float or vector; use set",
                             name.size < 40 ? (int)name.size : 40, name.data);
        if (layout->mask & BIT(number))
            return fault_set(fault, FAULT_INVALID, "fields: %s is named twice",
                             voice_table.fields[number].name);
        layout_add(layout, number);
    }
    if (move->data.size % layout->record_bytes)
        return fault_set(fault, FAULT_INVALID, "data: %zu bytes are not whole records of %zu",
                         move->data.size, layout->record_bytes);
    return true;
}

size_t move_pack_open(struct buffer *out, const struct move_layout *layout)
{
    pack_map(out, 2);
    pack_string(out, "fields");
    pack_array(out, (size_t)layout->count);
    for (int i = 0; i < layout->count; i++)
        pack_string(out, layout->fields[i]->name);
    pack_string(out, "data");
    pack_bytes_header(out, UINT32_MAX);
    return out->end;
}

/* Each memcpy has a constant size, so that the compiler replaces it by plain loads and stores. */
static size_t copy_value(const struct field *field, void *to, const void *from)
{
    if (field->type == FIELD_FLOAT) {
        memcpy(to, from, sizeof(float));
        return sizeof(float);
    }
    memcpy(to, from, sizeof(struct vec3));
    return sizeof(struct vec3);
}

void move_read(const struct move_layout *layout, const char *record, struct voice_args *args)
{
    memcpy(&args->voice, record, sizeof args->voice);
    record += sizeof args->voice;
    for (int i = 0; i < layout->count; i++)
        record += copy_value(layout->fields[i], field_in(layout->fields[i], args), record);
    if (layout->mask & BIT(VOICE_position))
        args->position.set = true;
    args->present = layout->mask;
}

void move_write(const struct move_layout *layout, const struct voice_args *args, char *record)
{
    memcpy(record, &args->voice, sizeof args->voice);
    record += sizeof args->voice;
    for (int i = 0; i < layout->count; i++)
        record += copy_value(layout->fields[i], record, field_of(layout->fields[i], args));
}
