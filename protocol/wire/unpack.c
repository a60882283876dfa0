#include "protocol/wire/unpack.h"

#include "protocol/base/text.h"

#include <float.h>
#include <string.h>

bool unpack_number(const msgpack_object *object, double *number)
{
    switch (object->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        *number = (double)object->via.u64;
        return true;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *number = (double)object->via.i64;
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *number = object->via.f64;
        return true;
    default:
        return false;
    }
}

bool unpack_numbers(const msgpack_object *object, double *numbers, size_t count)
{
    if (object->type != MSGPACK_OBJECT_ARRAY || object->via.array.size != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!unpack_number(&object->via.array.ptr[i], &numbers[i]))
            return false;
    return true;
}

/* A double beyond a float's range becomes infinite, which every range refuses. */
static float narrow(double number)
{
    return fabs(number) > (double)FLT_MAX ? copysignf(INFINITY, number < 0 ? -1.f : 1.f) : (float)number;
}

static bool read_vector(const msgpack_object *object, struct vec3 *vector)
{
    double numbers[3];
    if (!unpack_numbers(object, numbers, 3))
        return false;
    *vector = (struct vec3){narrow(numbers[0]), narrow(numbers[1]), narrow(numbers[2])};
    return true;
}

static bool read_whole(const msgpack_object *object, double bound, int64_t *whole)
{
    double number;
    if (!unpack_number(object, &number) || !(fabs(number) <= bound) || number != (double)(int64_t)number)
        return false;
    *whole = object->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (int64_t)object->via.u64 : (int64_t)number;
    return true;
}

bool unpack_span(const msgpack_object *object, struct span *span)
{
    if (object->type == MSGPACK_OBJECT_STR)
        *span = (struct span){object->via.str.ptr, object->via.str.size};
    else if (object->type == MSGPACK_OBJECT_BIN)
        *span = (struct span){object->via.bin.ptr, object->via.bin.size};
    else
        return false;
    return true;
}

/* Returns false if the object is of the wrong type. A word that is not among the field's choices becomes
 * -1. */
static bool read_value(const struct field *field, const msgpack_object *object, void *value)
{
    double number = 0;
    int64_t whole = 0;
    struct span span = {"", 0};
    bool right = false, nil = object->type == MSGPACK_OBJECT_NIL;
    switch (field->type) {
    case FIELD_FLOAT:
        right = unpack_number(object, &number);
        *(float *)value = narrow(number);
        return right;
    case FIELD_TIME:
        return unpack_number(object, value);
    case FIELD_INT:
        right = read_whole(object, INT32_MAX, &whole);
        *(int32_t *)value = (int32_t)whole;
        return right;
    case FIELD_COUNT:
        return read_whole(object, 9e18, value);
    case FIELD_ID:
        right = object->type == MSGPACK_OBJECT_POSITIVE_INTEGER;
        *(uint64_t *)value = right ? object->via.u64 : 0;
        return right || nil;
    case FIELD_BOOL:
        right = object->type == MSGPACK_OBJECT_BOOLEAN;
        *(bool *)value = right && object->via.boolean;
        return right;
    case FIELD_CHOICE:
        right = unpack_span(object, &span);
        *(int32_t *)value = choice_find(field->choices, span.data, span.size);
        return right;
    case FIELD_VEC3:
        return read_vector(object, value);
    case FIELD_PLACE:
        *(struct place *)value = (struct place){.set = !nil};
        return nil || read_vector(object, &((struct place *)value)->at);
    case FIELD_NAME:
        right = unpack_span(object, &span);
        text_copy(value, NAME_SIZE, span.data, span.size);
        return right;
    case FIELD_TEXT:
    case FIELD_BYTES:
        return unpack_span(object, value);
    case FIELD_LIST:
        *(const msgpack_object **)value = object;
        return object->type == MSGPACK_OBJECT_ARRAY;
    case FIELD_SENDS:
        break;
    }
    return false;
}

static bool read_map(const struct table *table, const msgpack_object *map, void *record, bool any_word,
                     uint64_t *present, struct fault *fault);

static bool read_sends(const struct field *field, const msgpack_object *object, struct sends *sends,
                       struct fault *fault)
{
    if (object->type != MSGPACK_OBJECT_ARRAY || object->via.array.size > LIMIT_SENDS)
        return fault_set(fault, FAULT_INVALID, "%s: it must be an array of at most %d maps", field->name,
                         LIMIT_SENDS);
    sends->count = (int32_t)object->via.array.size;
    for (int i = 0; i < sends->count; i++) {
        const msgpack_object *map = &object->via.array.ptr[i];
        struct fault cause;
        uint64_t present = 0;
        table_init(field->items, &sends->items[i]);
        if (map->type != MSGPACK_OBJECT_MAP)
            return fault_set(fault, FAULT_INVALID, "%s: each must be a map", field->name);
        if (!read_map(field->items, map, &sends->items[i], false, &present, &cause))
            return fault_set(fault, FAULT_INVALID, "%s: %.200s", field->name, cause.message);
    }
    return true;
}

static bool read_field(const struct field *field, const msgpack_object *object, void *value,
                       struct fault *fault)
{
    static const char *const expected[] = {[FIELD_FLOAT] = "a number",
                                           [FIELD_TIME] = "a number",
                                           [FIELD_INT] = "a whole number within its range",
                                           [FIELD_COUNT] = "a whole number within its range",
                                           [FIELD_ID] = "a positive integer",
                                           [FIELD_BOOL] = "true or false",
                                           [FIELD_CHOICE] = "a string",
                                           [FIELD_VEC3] = "[x, y, z]",
                                           [FIELD_PLACE] = "[x, y, z] or nil",
                                           [FIELD_NAME] = "a string",
                                           [FIELD_TEXT] = "a string",
                                           [FIELD_BYTES] = "binary data",
                                           [FIELD_LIST] = "an array"};
    if (field->type == FIELD_SENDS)
        return read_sends(field, object, value, fault);
    if (!read_value(field, object, value))
        return fault_set(fault, FAULT_INVALID, "%s: it must be %s", field->name, expected[field->type]);
    struct span word;
    if (field->type == FIELD_CHOICE && *(int32_t *)value < 0 && unpack_span(object, &word))
        return choice_fault(field, word.data, word.size, fault);
    return true;
}

static bool nil_clears(const struct field *field)
{
    return field->type == FIELD_PLACE || (field->type == FIELD_ID && (field->traits & LIVE));
}

/* Reads the fields, and adds them to the mask `present`. It does not check their ranges. */
static bool read_map(const struct table *table, const msgpack_object *map, void *record, bool any_word,
                     uint64_t *present, struct fault *fault)
{
    if (map && map->type != MSGPACK_OBJECT_MAP)
        return fault_set(fault, FAULT_INVALID, "args: it must be a map with string keys");
    for (uint32_t i = 0; map && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        struct span key;
        int number = unpack_span(&pair->key, &key) ? table_find(table, key.data, key.size) : -1;
        if (number < 0)
            continue;
        const struct field *field = &table->fields[number];
        if (pair->val.type == MSGPACK_OBJECT_NIL && !nil_clears(field))
            continue;
        bool is_new_word = any_word && field->type == FIELD_CHOICE && unpack_span(&pair->val, &key) &&
                           choice_find(field->choices, key.data, key.size) < 0;
        if (!is_new_word && !read_field(field, &pair->val, field_in(field, record), fault))
            return false;
        *present |= BIT(number);
    }
    for (int i = 0; i < table->count; i++)
        if ((table->fields[i].traits & REQUIRED) && !(*present & BIT(i)))
            return fault_set(fault, FAULT_INVALID, "%s: it is missing", table->fields[i].name);
    return true;
}

static bool unpack(const struct table *table, const msgpack_object *map, void *record, bool any_word,
                   struct fault *fault)
{
    uint64_t present = 0;
    bool succeeded = read_map(table, map, record, any_word, &present, fault);
    *(uint64_t *)record = present;
    return succeeded && table_check(table, record, present, fault);
}

bool unpack_over(const struct table *table, const msgpack_object *map, void *record, struct fault *fault)
{
    return unpack(table, map, record, false, fault);
}

bool unpack_known(const struct table *table, const msgpack_object *map, void *record, struct fault *fault)
{
    return unpack(table, map, record, true, fault);
}

bool unpack_record(const struct table *table, const msgpack_object *map, void *record, struct fault *fault)
{
    table_init(table, record);
    return unpack_over(table, map, record, fault);
}

const msgpack_object *unpack_lookup(const msgpack_object *map, const char *key)
{
    size_t length = strlen(key);
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        struct span name;
        if (unpack_span(&map->via.map.ptr[i].key, &name) && name.size == length &&
            !memcmp(name.data, key, length))
            return &map->via.map.ptr[i].val;
    }
    return NULL;
}
