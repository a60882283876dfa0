/* OpenAL has a setter and a getter for each type of number and each count, such as alSourcef, alSource3i and
 * alGetSourcedvSOFT. `struct numbers` describes the arguments of any of them, so that one function can serve
 * them all in doubles. Any thread may call. */
#pragma once

#include "client-lib/openal/base/openal.h"

#include <stdbool.h>

enum number_type { NUMBER_ALfloat, NUMBER_ALdouble, NUMBER_ALint, NUMBER_ALint64SOFT };

enum {
    ANY_COUNT = 0, /* a function whose name ends in v takes as many numbers as the property has */
    MAX_NUMBERS = 6
};

struct numbers {
    enum number_type type;
    int count;
    void *at[3]; /* a count of 3 has a pointer for each number, and the others have one to an array */
};

static inline bool numbers_are_missing(const struct numbers *numbers)
{
    return !numbers->at[0] || (numbers->count == 3 && (!numbers->at[1] || !numbers->at[2]));
}

static inline bool numbers_are_whole(const struct numbers *numbers)
{
    return numbers->type == NUMBER_ALint || numbers->type == NUMBER_ALint64SOFT;
}

/* Says whether the function that was called suits a property of `count` numbers. */
static inline bool numbers_fit(const struct numbers *numbers, int count)
{
    return numbers->count == ANY_COUNT || numbers->count == count;
}

void numbers_read(const struct numbers *numbers, int count, double *values);
/* A whole type gets the value rounded towards zero, and kept within its range. */
void numbers_write(const struct numbers *numbers, int count, const double *values);

/* NaN is within no range. */
static inline bool values_are_within(const double *values, int count, float least, float most)
{
    for (int i = 0; i < count; i++)
        if (!(values[i] >= (double)least && values[i] <= (double)most))
            return false;
    return true;
}

/* Returns whether any field has changed. */
static inline bool values_store(const double *values, int count, float *fields)
{
    bool has_changed = false;
    for (int i = 0; i < count; i++) {
        has_changed |= fields[i] != (float)values[i];
        fields[i] = (float)values[i];
    }
    return has_changed;
}

static inline void values_load(double *values, int count, const float *fields)
{
    for (int i = 0; i < count; i++)
        values[i] = (double)fields[i];
}

/* Defines the six functions own_alOBJECTf, own_alOBJECT3f, own_alOBJECTfv and their getters, for one type.
 * They call `set` and `get`, which take a context, the object's name, the property and a struct numbers. KEY
 * is NAMED, or UNNAMED for the listener. */
/* clang-format off */
#define NAMED_PARAMETERS struct context *context, ALuint name, ALenum property
#define NAMED_ARGUMENTS context, name, property
#define UNNAMED_PARAMETERS struct context *context, ALenum property
#define UNNAMED_ARGUMENTS context, property
#define NUMBERS(T, count, ...) (&(struct numbers){NUMBER_##T, count, {__VA_ARGS__}})
#define DEFINE_ACCESSORS(OBJECT, KEY, T, letters, SUFFIX, set, get) \
    void own_al##OBJECT##letters##SUFFIX(KEY##_PARAMETERS, T x) \
        { set(KEY##_ARGUMENTS, NUMBERS(T, 1, &x)); } \
    void own_al##OBJECT##3##letters##SUFFIX(KEY##_PARAMETERS, T x, T y, T z) \
        { set(KEY##_ARGUMENTS, NUMBERS(T, 3, &x, &y, &z)); } \
    void own_al##OBJECT##letters##v##SUFFIX(KEY##_PARAMETERS, const T *all) \
        { set(KEY##_ARGUMENTS, NUMBERS(T, ANY_COUNT, (T *)all)); } \
    void own_alGet##OBJECT##letters##SUFFIX(KEY##_PARAMETERS, T *x) \
        { get(KEY##_ARGUMENTS, NUMBERS(T, 1, x)); } \
    void own_alGet##OBJECT##3##letters##SUFFIX(KEY##_PARAMETERS, T *x, T *y, T *z) \
        { get(KEY##_ARGUMENTS, NUMBERS(T, 3, x, y, z)); } \
    void own_alGet##OBJECT##letters##v##SUFFIX(KEY##_PARAMETERS, T *all) \
        { get(KEY##_ARGUMENTS, NUMBERS(T, ANY_COUNT, all)); }
/* clang-format on */
