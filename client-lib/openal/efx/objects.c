#include "client-lib/openal/efx/objects.h"

#include <stdlib.h>
#include <string.h>

void objects_generate(struct context *context, struct names *names, ALsizei count, ALuint *made,
                      const void *fresh, size_t size)
{
    if (!context_check_array(context, count, made))
        return;
    for (ALsizei i = 0; i < count; i++) {
        void *object = malloc(size);
        made[i] = object ? names_add(names, memcpy(object, fresh, size)) : 0;
        if (!made[i]) {
            free(object);
            objects_delete(names, i, made);
            context_fail(context, AL_OUT_OF_MEMORY);
            return;
        }
    }
}

bool objects_check(struct context *context, const struct names *names, ALsizei count, const ALuint *given)
{
    if (!context_check_array(context, count, given))
        return false;
    for (ALsizei i = 0; i < count; i++)
        if (given[i] && !names_find(names, given[i]))
            return context_fail(context, AL_INVALID_NAME);
    return true;
}

void objects_delete(struct names *names, ALsizei count, const ALuint *given)
{
    for (ALsizei i = 0; i < count; i++) {
        void *object = names_find(names, given[i]);
        if (object)
            names_remove(names, given[i]);
        free(object);
    }
}

void objects_finish(struct names *names)
{
    for (ALuint name = 1; name <= names->capacity; name++)
        free(names_find(names, name));
    names_finish(names);
}

void objects_access(struct context *context, const struct names *names, ALuint name, access_handler *handler,
                    struct access access)
{
    void *object = names_find(names, name);
    context_fail(context, !object                           ? AL_INVALID_NAME
                          : !access.given && !access.wanted ? AL_INVALID_VALUE
                                                            : handler(context, object, access));
}

ALenum access_float(struct access access, float *value, float most)
{
    const ALfloat *given = access.given;
    if (!given)
        *(ALfloat *)access.wanted = *value;
    else if (*given >= 0 && *given <= most)
        *value = *given;
    else
        return AL_INVALID_VALUE;
    return AL_NO_ERROR;
}
