/* The records of `move`: a u64 voice and then f32 values. Any thread. */
#pragma once

#include "protocol/wire/messages.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "records and samples are copied as they lie in memory");

struct move_layout {
    const struct field *fields[VOICE_FIELD_COUNT]; /* in the order of the record */
    int count;
    uint64_t mask;
    size_t record_bytes;
};

/* How many floats of a record the property takes: 0 when `move` cannot carry it. */
static inline size_t move_field_floats(const struct field *field)
{
    if (!(field->traits & LIVE))
        return 0;
    return field->type == FIELD_FLOAT ? 1 : field->type == FIELD_VEC3 || field->type == FIELD_PLACE ? 3 : 0;
}

/* From a message, checking that its data is whole records. */
bool move_layout_read(struct move_layout *layout, const struct move_args *move, struct fault *fault);
/* From a mask of properties that `move` can carry. */
void move_layout_init(struct move_layout *layout, uint64_t mask);

/* Reading sets `voice`, the layout's properties and the mask, and leaves the rest as it is. */
void move_read(const struct move_layout *layout, const char *record, struct voice_args *args);
void move_write(const struct move_layout *layout, const struct voice_args *args, char *record);
