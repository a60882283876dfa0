/* Every message is described once, by a list of fields. From that list come its C struct, its defaults, its
 * validation, its packing and unpacking, and its page in the reference. Any thread may call these
 * functions.
 *
 * A list is a macro with one row for each field: its name, its type, its traits (or 0), its meaning, and then
 * any of RANGE, INITIAL and CHOICES. For example:
 *
 *     X(P, gain, FLOAT, LIVE | FADES, "Linear gain", RANGE(0, 100), INITIAL(1))
 *
 * X is whichever macro is being applied to the rows, and P is the prefix of their numbers, such as VOICE.
 * In the list VOICE_FIELDS, that row gives the member `gain` of struct voice_args, and the field number
 * VOICE_gain. A set of fields is a mask, with one bit for each number. Each struct starts with the mask
 * `present`, which says which fields the message has. */
#pragma once

#include "protocol/base/fault.h"
#include "protocol/base/limits.h"
#include "protocol/base/mask.h"
#include "protocol/base/vec3.h"
#include "protocol/rules/fade.h"

#include <stddef.h>
#include <stdint.h>

struct msgpack_object;

/* A position that may be absent, as it is for a 2D sound. */
struct place {
    struct vec3 at;
    bool set;
};

/* A view of bytes inside a received message. It is valid only as long as that message is. */
struct span {
    const char *data;
    size_t size;
};

typedef char name_text[NAME_SIZE];

/* One of a voice's sends. It is a record of SEND_FIELDS, but has no mask, because every voice has four. */
struct send_args {
    int32_t effect;
    float gain, gain_hf, gain_lf;
    bool auto_gain, auto_gain_hf;
};

struct sends {
    int32_t count;
    struct send_args items[LIMIT_SENDS];
};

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
    FIELD_SENDS,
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
#define CTYPE_SENDS struct sends

enum field_trait {
    REQUIRED = 1 << 0,
    OPTIONAL = 1 << 1, /* it has no default; its absence has a meaning of its own */
    LIVE = 1 << 2,     /* it can be changed after the start */
    FADES = 1 << 3,    /* a live float whose changes can take time */
    /* Its changes take 0.1 s unless a fade is given, because games' values for it flicker. */
    SMOOTHED = 1 << 4,
    /* A float above its range, such as FLT_MAX or infinity, is accepted and means no limit. */
    OPEN_ENDED = 1 << 5,
    LEVEL_2 = 1 << 6, /* it came with protocol level 2, so a daemon of level 1 does not know it */
    /* The rest are for the parameters of effects. */
    JUMPS = 1 << 7,  /* changing it while the effect sounds would click */
    CREEPS = 1 << 8, /* it acts within a feedback loop, so only a very slow change does not click */
    HERTZ = 1 << 9,  /* it is a frequency, which must stay below half the mix's rate */
};

enum { FIELD_NAME_BYTES = 32 };

/* All that checking and packing usually read of a row is in its first 64 bytes. */
struct field {
    char name[FIELD_NAME_BYTES];
    double min, max;
    enum field_type type;
    unsigned traits;
    uint16_t name_length, offset, size;
    uint16_t efx; /* the number by which OpenAL knows this parameter of an effect, or 0 */
    const char *meaning;
    const char *const *choices;
    const struct table *items; /* the table of each of its sends */
    double initial[3];
};

#define RANGE(low, high) .min = (low), .max = (high)
#define INITIAL(...) .initial = {__VA_ARGS__}
#define CHOICES(names) .choices = (names)
#define ITEMS(table) .items = (table)

struct table {
    const char *name;
    const struct field *fields;
    int count;
    uint64_t fading; /* the fields that can fade */
    size_t size;     /* of the struct, which starts with its uint64_t mask */
};

#define HAS(record, field) (((record)->present & BIT(field)) != 0)
/* Gives a field its value and marks it present: PUT(&args, VOICE, gain, 0.5f). */
#define PUT(record, prefix, name, value) ((record)->name = (value), (record)->present |= BIT(prefix##_##name))

#define TABLE_MEMBER(prefix, name, type, ...) \
    CTYPE_##type name;                        \
    _Static_assert(sizeof #name <= FIELD_NAME_BYTES, "the name is too long");
#define TABLE_NUMBER(prefix, name, ...) prefix##_##name,

/* Declares struct NAME_args, the field numbers PREFIX_field, and NAME_table. */
#define TABLE_DECLARE(name, prefix, list)                     \
    struct name##_args {                                      \
        uint64_t present;                                     \
        list(TABLE_MEMBER, prefix)                            \
    };                                                        \
    enum { list(TABLE_NUMBER, prefix) prefix##_FIELD_COUNT }; \
    extern const struct table name##_table;

/* TABLE_DEFINE defines what TABLE_DECLARE has declared. */
#define TABLE_ROW(record, member, kind, flags, ...) \
    {.name = #member,                               \
     .name_length = sizeof #member - 1,             \
     .traits = (flags),                             \
     .type = FIELD_##kind,                          \
     .offset = offsetof(struct record, member),     \
     .size = sizeof(CTYPE_##kind),                  \
     .meaning = __VA_ARGS__},

#define TABLE_DEFINE(name, prefix, list)                                           \
    _Static_assert(prefix##_FIELD_COUNT <= 64, "the presence mask has 64 bits");   \
    static const struct field name##_fields[] = {list(TABLE_ROW, name##_args)};    \
    const struct table name##_table = {#name, name##_fields, prefix##_FIELD_COUNT, \
                                       FIELDS_WITH(list, prefix, FADES), sizeof(struct name##_args)};

/* Masks and counts that are known when compiling, as in FIELDS_WITH(VOICE_FIELDS, VOICE, LIVE). */
#define ALL_FIELDS(prefix) (BIT(prefix##_FIELD_COUNT) - 1)
#define FIELDS_WITH(list, prefix, trait) (0 list(TABLE_BIT_IF_##trait, prefix))
#define COUNT_WITH(list, prefix, trait) (0 list(TABLE_ONE_IF_##trait, prefix))
#define TABLE_BIT_IF(trait, prefix, name, traits) | (uint64_t)(((traits) & (trait)) != 0) << prefix##_##name
#define TABLE_BIT_IF_LIVE(prefix, name, type, traits, ...) TABLE_BIT_IF(LIVE, prefix, name, traits)
#define TABLE_BIT_IF_FADES(prefix, name, type, traits, ...) TABLE_BIT_IF(FADES, prefix, name, traits)
#define TABLE_BIT_IF_OPEN_ENDED(prefix, name, type, traits, ...) \
    TABLE_BIT_IF(OPEN_ENDED, prefix, name, traits)
#define TABLE_BIT_IF_LEVEL_2(prefix, name, type, traits, ...) TABLE_BIT_IF(LEVEL_2, prefix, name, traits)
#define TABLE_ONE_IF_FADES(prefix, name, type, traits, ...) +(((traits)&FADES) != 0)

/* Sets every field to its default, with none present. */
void table_init(const struct table *table, void *record);

/* Fills an array that has one fade for each field that can fade, so that each holds the record's value. */
void table_init_fades(const struct table *table, const void *record, struct fade *fades);

/* Checks the fields in the mask against their ranges. The fault names the first bad one. */
bool table_check(const struct table *table, const void *record, uint64_t mask, struct fault *fault);

/* Lowers the mask's open-ended fields to the top of their range, because a level 1 daemon refuses anything
 * higher. */
void table_lower_to_range(const struct table *table, void *record, uint64_t mask);

/* Copies the fields in the mask, and marks them present. */
void table_copy(const struct table *table, void *to, const void *from, uint64_t mask);

/* Returns a mask of those fields in `mask` whose values differ between the two records. */
uint64_t table_differences(const struct table *table, const void *a, const void *b, uint64_t mask);

/* These return the number of the field or choice that has this name, or -1. */
int table_find(const struct table *table, const char *name, size_t length);
int choice_find(const char *const *choices, const char *name, size_t length);

/* Sets the fault for a name that is not among the field's choices, and returns false. */
bool choice_fault(const struct field *field, const char *name, size_t length, struct fault *fault);

/* These read and write any field that is a float, an integer, a boolean or, with `axis` from 0 to 2, a
 * vector. Writing checks the value, and changes nothing if it is bad. */
double field_number(const struct field *field, const void *record, int axis);
bool field_put_number(const struct field *field, void *record, int axis, double value, struct fault *fault);

static inline void *field_in(const struct field *field, void *record)
{
    return (char *)record + field->offset;
}

static inline const void *field_of(const struct field *field, const void *record)
{
    return (const char *)record + field->offset;
}

/* These two read and write a field by its number. The field must be a float. */
static inline float table_float(const struct table *table, const void *record, int field)
{
    return *(const float *)field_of(&table->fields[field], record);
}

static inline void table_set_float(const struct table *table, void *record, int field, float value)
{
    *(float *)field_in(&table->fields[field], record) = value;
}
