/* The exported functions that act on the current context, made from the tables in base/functions.h. On one of
 * this library's contexts, each takes the lock and calls own_NAME. On a loopback context it calls the
 * system's OpenAL. With no context it does nothing. */
#include "client-lib/openal/api/registry.h"
#include "client-lib/openal/base/system_openal.h"
#include "client-lib/openal/records/lock.h"

/* Returns the current context with the lock held, or NULL without it. */
static struct context *enter(void)
{
    library_lock();
    struct context *context = registry_current();
    if (!context)
        library_unlock();
    return context;
}

#define SYSTEM_HAS(name) (system_openal() && system_openal()->name)

/* clang-format off */
#define DEFINE_DO(name, own_call, count, ...) \
    void name(PARAMETERS_##count(__VA_ARGS__)) \
    { \
        struct context *context = enter(); \
        if (context) { \
            own_call; \
            library_unlock(); \
        } else if (SYSTEM_HAS(name)) { \
            system_openal()->name(ARGUMENTS_##count); \
        } \
    }

#define DEFINE_GET(type, name, own_call, count, ...) \
    type name(PARAMETERS_##count(__VA_ARGS__)) \
    { \
        struct context *context = enter(); \
        if (!context) \
            return SYSTEM_HAS(name) ? system_openal()->name(ARGUMENTS_##count) : (type)0; \
        type result = own_call; \
        library_unlock(); \
        return result; \
    }

#define CALL_OWN(name, count) own_##name(AFTER_##count(context, ARGUMENTS_##count))
#define OWN_DO(type, name, count, ...) DEFINE_DO(name, CALL_OWN(name, count), count, __VA_ARGS__)
#define OWN_GET(type, name, count, ...) DEFINE_GET(type, name, CALL_OWN(name, count), count, __VA_ARGS__)

#define REFUSE context_fail(context, AL_INVALID_OPERATION)
#define REFUSE_DO(type, name, ...) DEFINE_DO(name, REFUSE, __VA_ARGS__)
#define REFUSE_GET(type, name, ...) DEFINE_GET(type, name, (REFUSE, (type)0), __VA_ARGS__)

CORE_FUNCTIONS(OWN_DO, OWN_GET)
EFX_FUNCTIONS(OWN_DO, OWN_GET)
UNSUPPORTED_FUNCTIONS(REFUSE_DO, REFUSE_GET)
/* clang-format on */

ALenum alGetError(void)
{
    struct context *context = enter();
    if (!context)
        return system_openal() ? system_openal()->alGetError() : AL_INVALID_OPERATION;
    ALenum error = context->error;
    context->error = AL_NO_ERROR;
    library_unlock();
    return error;
}
