#include "protocol/wire/table.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static void field_init(const struct field *field, void *value)
{
    const double *initial = field->initial;
    switch (field->type) {
    case FIELD_FLOAT:
        *(float *)value = (float)initial[0];
        break;
    case FIELD_TIME:
        *(double *)value = initial[0];
        break;
    case FIELD_INT:
    case FIELD_CHOICE:
        *(int32_t *)value = (int32_t)initial[0];
        break;
    case FIELD_COUNT:
        *(int64_t *)value = (int64_t)initial[0];
        break;
    case FIELD_BOOL:
        *(bool *)value = initial[0] != 0;
        break;
    case FIELD_VEC3:
        *(struct vec3 *)value = (struct vec3){(float)initial[0], (float)initial[1], (float)initial[2]};
        break;
    default:
        break;
    }
}

void table_init(const struct table *table, void *record)
{
    memset(record, 0, table->size);
    for (int i = 0; i < table->count; i++)
        field_init(&table->fields[i], field_in(&table->fields[i], record));
}

void table_init_fades(const struct table *table, const void *record, struct fade *fades)
{
    for (uint64_t fading = table->fading; fading;)
        *fades++ = fade_steady(table_float(table, record, mask_take(&fading)));
}

/* Every comparison with NaN is false, so the test is written to pass only when its comparisons are true. */
static bool check_number(const struct field *field, double value, struct fault *fault)
{
    if (value >= field->min && value <= field->max)
        return true;
    return fault_set(fault, FAULT_INVALID, "%s: %g is not between %g and %g", field->name, value, field->min,
                     field->max);
}

/* A float is compared with the bounds as floats, so that 0.1 is within a range that ends at 0.1. */
static bool check_float(const struct field *field, float value, struct fault *fault)
{
    return (value >= (float)field->min && (value <= (float)field->max || (field->traits & OPEN_ENDED))) ||
           check_number(field, (double)value, fault);
}

static bool check_vector(const struct field *field, const struct vec3 *value, struct fault *fault)
{
    return check_float(field, value->x, fault) && check_float(field, value->y, fault) &&
           check_float(field, value->z, fault);
}

static bool check_choice(const struct field *field, int32_t value, struct fault *fault)
{
    for (int32_t i = 0; field->choices[i]; i++)
        if (i == value)
            return true;
    return fault_set(fault, FAULT_INVALID, "%s: %d is not one of its choices", field->name, (int)value);
}

static bool check_sends(const struct field *field, const struct sends *sends, struct fault *fault)
{
    uint64_t named = 0;
    for (const struct send_args *send = sends->items; send < sends->items + sends->count; send++) {
        struct fault cause;
        if (!table_check(field->items, send, BIT(field->items->count) - 1, &cause))
            return fault_set(fault, FAULT_INVALID, "%s: %.200s", field->name, cause.message);
        if (named & BIT(send->effect))
            return fault_set(fault, FAULT_INVALID, "%s: effect %d is named twice", field->name,
                             (int)send->effect);
        named |= BIT(send->effect);
    }
    return true;
}

static bool field_check(const struct field *field, const void *value, struct fault *fault)
{
    switch (field->type) {
    case FIELD_FLOAT:
        return check_float(field, *(const float *)value, fault);
    case FIELD_TIME:
        return check_number(field, *(const double *)value, fault);
    case FIELD_INT:
        return check_number(field, *(const int32_t *)value, fault);
    case FIELD_COUNT:
        return check_number(field, (double)*(const int64_t *)value, fault);
    case FIELD_ID:
        return *(const uint64_t *)value != 0 || (field->traits & LIVE) ||
               fault_set(fault, FAULT_INVALID, "%s: an id must be above 0", field->name);
    case FIELD_CHOICE:
        return check_choice(field, *(const int32_t *)value, fault);
    case FIELD_VEC3:
        return check_vector(field, value, fault);
    case FIELD_PLACE:
        return !((const struct place *)value)->set ||
               check_vector(field, &((const struct place *)value)->at, fault);
    case FIELD_SENDS:
        return check_sends(field, value, fault);
    default:
        return true;
    }
}

bool table_check(const struct table *table, const void *record, uint64_t mask, struct fault *fault)
{
    while (mask) {
        const struct field *field = &table->fields[mask_take(&mask)];
        if (!field_check(field, field_of(field, record), fault))
            return false;
    }
    return true;
}

void table_lower_to_range(const struct table *table, void *record, uint64_t mask)
{
    while (mask) {
        const struct field *field = &table->fields[mask_take(&mask)];
        float *value = field_in(field, record);
        if ((field->traits & OPEN_ENDED) && *value > (float)field->max)
            *value = (float)field->max;
    }
}

void table_copy(const struct table *table, void *to, const void *from, uint64_t mask)
{
    *(uint64_t *)to |= mask;
    while (mask) {
        const struct field *field = &table->fields[mask_take(&mask)];
        memcpy(field_in(field, to), field_of(field, from), field->size);
    }
}

static bool sends_equal(const struct table *items, const struct sends *a, const struct sends *b)
{
    bool equal = a->count == b->count;
    for (int i = 0; equal && i < a->count; i++)
        equal = !table_differences(items, &a->items[i], &b->items[i], BIT(items->count) - 1);
    return equal;
}

static bool field_equal(const struct field *field, const void *a, const void *b)
{
    if (field->type == FIELD_SENDS)
        return sends_equal(field->items, a, b);
    if (field->type == FIELD_NAME)
        return strcmp(a, b) == 0;
    if (field->type != FIELD_PLACE)
        return memcmp(a, b, field->size) == 0;
    const struct place *one = a, *other = b;
    return one->set == other->set && (!one->set || vec3_equal(one->at, other->at));
}

uint64_t table_differences(const struct table *table, const void *a, const void *b, uint64_t mask)
{
    uint64_t different = 0;
    while (mask) {
        int number = mask_take(&mask);
        const struct field *field = &table->fields[number];
        if (!field_equal(field, field_of(field, a), field_of(field, b)))
            different |= BIT(number);
    }
    return different;
}

int table_find(const struct table *table, const char *name, size_t length)
{
    for (int i = 0; i < table->count; i++) {
        const struct field *field = &table->fields[i];
        if (field->name_length == length && field->name[0] == name[0] && !memcmp(field->name, name, length))
            return i;
    }
    return -1;
}

int choice_find(const char *const *choices, const char *name, size_t length)
{
    for (int i = 0; choices[i]; i++)
        if (length && strlen(choices[i]) == length && memcmp(choices[i], name, length) == 0)
            return i;
    return -1;
}

bool choice_fault(const struct field *field, const char *name, size_t length, struct fault *fault)
{
    char list[FAULT_MESSAGE_BYTES] = "";
    size_t used = 0;
    for (int i = 0; field->choices[i] && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", field->choices[i]);
    return fault_set(fault, FAULT_INVALID, "%s: \"%.*s\" is not one of %s", field->name,
                     length < 40 ? (int)length : 40, name, list);
}

double field_number(const struct field *field, const void *record, int axis)
{
    const void *value = field_of(field, record);
    if (field->type == FIELD_BOOL)
        return *(const bool *)value;
    return field->type == FIELD_INT ? *(const int32_t *)value : (double)((const float *)value)[axis];
}

bool field_put_number(const struct field *field, void *record, int axis, double value, struct fault *fault)
{
    if (field->type == FIELD_BOOL) {
        if (value != 0 && value != 1)
            return fault_set(fault, FAULT_INVALID, "%s: %g is neither 0 nor 1", field->name, value);
        *(bool *)field_in(field, record) = value != 0;
        return true;
    }
    bool is_whole = field->type == FIELD_INT;
    /* The ends of a range are floats, so the value is rounded as they were, unless no float can hold it. */
    bool fits = value >= -(double)FLT_MAX && value <= (double)FLT_MAX;
    if (!(fits && !is_whole ? check_float(field, (float)value, fault) : check_number(field, value, fault)))
        return false;
    if (is_whole && value != (int32_t)value)
        return fault_set(fault, FAULT_INVALID, "%s: %g is not a whole number", field->name, value);
    void *place = field_in(field, record);
    if (is_whole)
        *(int32_t *)place = (int32_t)value;
    else
        ((float *)place)[axis] = (float)value;
    return true;
}
