/* Reads and writes the binary records of a `move` message. A record is a voice's id as a u64, followed by the
 * values of some of its properties as f32. A layout says which properties those are. Any thread may call
 * these functions. */
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/wire/messages.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "records and samples are copied as they lie in memory");

/* The record of the fields `position` and `velocity`, which are what most voices change from frame to frame.
 */
struct motion {
    uint64_t voice;
    struct vec3 position, velocity;
};

struct move_layout {
    const struct field *fields[VOICE_FIELD_COUNT]; /* in the order of the record */
    int count;
    uint64_t mask;
    size_t record_bytes;
};

/* Returns how many floats the property takes in a record, or 0 if `move` cannot carry it. */
static inline size_t move_field_floats(const struct field *field)
{
    if (!(field->traits & LIVE))
        return 0;
    return field->type == FIELD_FLOAT ? 1 : field->type == FIELD_VEC3 || field->type == FIELD_PLACE ? 3 : 0;
}

/* Makes the layout from a received message, and checks that the message's data is a whole number of
 * records. */
bool move_layout_read(struct move_layout *layout, const struct move_args *move, struct fault *fault);

/* Makes the layout from a mask of properties. `move` must be able to carry each of them. */
void move_layout_init(struct move_layout *layout, uint64_t mask);

/* Makes the layout of struct motion. */
void move_layout_of_motions(struct move_layout *layout);

/* Packs the arguments of a `move` as far as its records. Append those, and then give pack_close the result
 * and their size in bytes. */
size_t move_pack_open(struct buffer *out, const struct move_layout *layout);

/* Sets `voice`, the layout's properties and the mask `present` in `args`, and leaves its other fields
 * alone. */
void move_read(const struct move_layout *layout, const char *record, struct voice_args *args);
void move_write(const struct move_layout *layout, const struct voice_args *args, char *record);
