/* The machinery behind every message: one list of fields yields a struct with a presence mask, and drives its
 * defaults, validation, packing, unpacking and reference page. Any thread.
 *
 * A list is a macro of rows X(PREFIX, name, TYPE, "meaning", traits...). */
#pragma once

#include "protocol/base/fault.h"
#include "protocol/base/limits.h"
#include "protocol/base/vec3.h"

#include <stddef.h>
#include <stdint.h>

struct msgpack_object;

/* A position, or none. */
struct place {
    struct vec3 at;
    bool set;
};

/* Bytes that belong to the message they came in. */
struct span {
    const char *data;
    size_t size;
};

typedef char name_text[NAME_SIZE];

enum field_type {
    FIELD_FLOAT,
    FIELD_TIME,
    FIELD_INT,
    FIELD_COUNT,
    FIELD_ID,
    FIELD_BOOL,
    FIELD_CHOICE,
    FIELD_VEC3,
    FIELD_PLACE,
    FIELD_NAME,
    FIELD_TEXT,
    FIELD_BYTES,
    FIELD_LIST,
};

#define CTYPE_FLOAT float
#define CTYPE_TIME double
#define CTYPE_INT int32_t
#define CTYPE_COUNT int64_t
#define CTYPE_ID uint64_t
#define CTYPE_BOOL bool
#define CTYPE_CHOICE int32_t
#define CTYPE_VEC3 struct vec3
#define CTYPE_PLACE struct place
#define CTYPE_NAME name_text
#define CTYPE_TEXT struct span
#define CTYPE_BYTES struct span
#define CTYPE_LIST const struct msgpack_object *

struct field {
    const char *name;
    const char *meaning;
    const char *const *choices;
    double min, max, initial[3];
    enum field_type type;
    uint16_t name_length, offset, size;
    bool required, live, fades;
    bool open_ended; /* a float above `max`, or infinite, is accepted too, and means no limit */
    bool unset;      /* leaving it out means something other than a default value */
};

#define RANGE(low, high) .min = (low), .max = (high)
#define INITIAL(...) .initial = {__VA_ARGS__}
#define CHOICES(names) .choices = (names)
#define REQUIRED .required = true
#define OPTIONAL .unset = true
#define OPEN_ENDED .open_ended = true
#define LIVE .live = true
/* Fields that fade are floats and come first in their list, so that a field's number also finds its fade. */
#define FADES .live = true, .fades = true

struct table {
    const char *name;
    const struct field *fields;
    int count;
    size_t size; /* of the struct, which starts with its uint64_t mask */
};

#define BIT(field) ((uint64_t)1 << (field))
#define HAS(record, field) (((record)->present & BIT(field)) != 0)
/* Gives a field its value and marks it present: PUT(&args, VOICE, gain, 0.5f). */
#define PUT(record, prefix, name, value) ((record)->name = (value), (record)->present |= BIT(prefix##_##name))

#define TABLE_MEMBER(prefix, name, type, ...) CTYPE_##type name;
#define TABLE_NUMBER(prefix, name, ...) prefix##_##name,

/* Declares struct NAME_args, the field numbers PREFIX_field, and NAME_table. */
#define TABLE_DECLARE(name, prefix, list)                     \
    struct name##_args {                                      \
        uint64_t present;                                     \
        list(TABLE_MEMBER, prefix)                            \
    };                                                        \
    enum { list(TABLE_NUMBER, prefix) prefix##_FIELD_COUNT }; \
    extern const struct table name##_table;

/* Sets every field to its default, with none present. */
void table_init(const struct table *table, void *record);

/* Checks the fields in the mask against their ranges. The fault names the first bad one. */
bool table_check(const struct table *table, const void *record, uint64_t mask, struct fault *fault);

/* Lowers the mask's open-ended fields to the top of their range, as a level 1 daemon takes no more. */
void table_lower_to_range(const struct table *table, void *record, uint64_t mask);

/* Copies the fields in the mask, and marks them present. */
void table_copy(const struct table *table, void *to, const void *from, uint64_t mask);

/* Those of the fields in the mask that differ. */
uint64_t table_differences(const struct table *table, const void *a, const void *b, uint64_t mask);

uint64_t table_live_fields(const struct table *table);

/* The number of the field or choice with that name, or -1. */
int table_find(const struct table *table, const char *name, size_t length);
int choice_find(const char *const *choices, const char *name, size_t length);

/* Writes the fault for a name that is not among the choices. */
bool choice_fault(const struct field *field, const char *name, size_t length, struct fault *fault);

static inline void *field_in(const struct field *field, void *record)
{
    return (char *)record + field->offset;
}

static inline const void *field_of(const struct field *field, const void *record)
{
    return (const char *)record + field->offset;
}

/* Removes the lowest field from a mask and returns its number. */
static inline int mask_take(uint64_t *mask)
{
    int lowest = __builtin_ctzll(*mask);
    *mask &= *mask - 1;
    return lowest;
}
