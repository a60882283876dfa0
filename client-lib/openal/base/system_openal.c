#include "client-lib/openal/base/system_openal.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* foleyd looks for this symbol, so that it never plays into itself. */
EXPORTED const int foley_openal_drop_in = 1;

static struct system_openal functions;
static const struct system_openal *_Atomic loaded;

/* The path must be a full one, because the bare name libopenal.so.1 means this library. */
static void *open_library(void)
{
    const char *path = secure_getenv("FOLEY_SYSTEM_OPENAL");
    void *library =
        dlopen(path && *path ? path : SYSTEM_OPENAL_FOLDER "/libopenal.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library || !dlsym(library, "foley_openal_drop_in"))
        return library;
    dlclose(library);
    return NULL;
}

/* The functions come from dlsym, which looks in that library first. Its alcGetProcAddress would not do: the
 * dynamic linker may have filled that function's table with this library's addresses. */
static void load(void)
{
    void *library = open_library();
    if (!library)
        return;
#define FIND(type, name, ...) memcpy(&functions.name, &(void *){dlsym(library, #name)}, sizeof(void *));
    ALL_FUNCTIONS(FIND, FIND)
    /* Each release of OpenAL Soft that has this function has all those in OTHER_FUNCTIONS that are called. */
    if (functions.alcGetInteger64vSOFT)
        loaded = &functions;
}

const struct system_openal *system_openal_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded;
}

const struct system_openal *system_openal(void)
{
    return loaded;
}
