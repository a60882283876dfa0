/* What filters, effects and auxiliary slots have in common: they are made and deleted by name, and each kind
 * has the same eight functions to set and get its parameters. Under the library's lock. */
#pragma once

#include "client-lib/openal/base/functions.h"
#include "client-lib/openal/records/context.h"

/* Makes `count` copies of `fresh`, or none if it fails. */
void objects_generate(struct context *context, struct names *names, ALsizei count, ALuint *made,
                      const void *fresh, size_t size);
/* Returns whether every one of these is 0 or a name in use. If not, it sets the error. */
bool objects_check(struct context *context, const struct names *names, ALsizei count, const ALuint *given);
/* Frees the objects that have these names, and skips the rest. */
void objects_delete(struct names *names, ALsizei count, const ALuint *given);
/* Frees all the objects, and the table. */
void objects_finish(struct names *names);

/* One call that sets or gets a parameter. */
struct access {
    ALenum parameter;
    bool is_integer; /* The values are ALint. Otherwise they are ALfloat. */
    bool is_vector;  /* The function's name ends in v. */
    const void *given;
    void *wanted; /* Of these two, `given` is NULL in a get, and `wanted` in a set. */
};

/* Each kind of object has one of these, which returns an OpenAL error. */
typedef ALenum access_handler(struct context *context, void *object, struct access access);

/* Finds the object, checks the pointer, and passes the call to the handler. */
void objects_access(struct context *context, const struct names *names, ALuint name, access_handler *handler,
                    struct access access);

/* Reads a set's value into a float, or gives that float to a get. The value must be from 0 to `most`. */
ALenum access_float(struct access access, float *value, float most);

/* Defines the eight functions, such as own_alFilterf and own_alGetFilteriv. `table` is an expression that may
 * use `context`. */
#define DEFINE_ACCESSORS(Kind, table, handler)                   \
    DEFINE_TYPED_ACCESSORS(Kind, table, handler, i, ALint, true) \
    DEFINE_TYPED_ACCESSORS(Kind, table, handler, f, ALfloat, false)

#define DEFINE_TYPED_ACCESSORS(Kind, table, handler, letter, type, integer)                              \
    DEFINE_ACCESSOR(own_al##Kind##letter, type value, table, handler, integer, false, &value, NULL)      \
    DEFINE_ACCESSOR(own_al##Kind##letter##v, const type values[], table, handler, integer, true, values, \
                    NULL)                                                                                \
    DEFINE_ACCESSOR(own_alGet##Kind##letter, type value[], table, handler, integer, false, NULL, value)  \
    DEFINE_ACCESSOR(own_alGet##Kind##letter##v, type values[], table, handler, integer, true, NULL, values)

#define DEFINE_ACCESSOR(function, argument, table, handler, ...)                                \
    void function(struct context *context, ALuint name, ALenum parameter, argument)             \
    {                                                                                           \
        objects_access(context, table, name, handler, (struct access){parameter, __VA_ARGS__}); \
    }
