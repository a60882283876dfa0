/* The functions that make and destroy contexts, and choose the current one. At most one of this library and
 * the system's OpenAL has a current context for the process, and likewise for each thread. */
#include "client-lib/openal/api/devices.h"
#include "client-lib/openal/api/registry.h"
#include "client-lib/openal/api/sources.h"
#include "client-lib/openal/base/system_openal.h"
#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/playback/sender.h"
#include "client-lib/openal/records/lock.h"

/* Returns the context with the lock held. For any other handle it returns NULL without the lock. */
static struct context *enter(const ALCcontext *handle)
{
    library_lock();
    struct context *context = registry_find_context(handle);
    if (!context)
        library_unlock();
    return context;
}

/* For a handle that is not this library's: says whether the system's OpenAL may know it, and fails if not. */
static bool check_foreign(void)
{
    if (!system_openal())
        error_without_device = ALC_INVALID_CONTEXT;
    return system_openal();
}

static struct context *make_context(struct device *device)
{
    static _Atomic uint64_t last_serial;
    struct context *context = malloc(sizeof *context);
    if (!context)
        return NULL;
    *context =
        (struct context){.device = device,
                         .serial = ++last_serial,
                         .listener = {.gain = 1, .metres_per_unit = 1, .orientation = {0, 0, -1, 0, 1, 0}},
                         .doppler_factor = 1,
                         .doppler_velocity = 1,
                         .speed_of_sound = 343.3f,
                         .distance_model = AL_INVERSE_DISTANCE_CLAMPED,
                         .changes = CHANGED_LISTENER};
    list_init(&context->link);
    list_init(&context->changed_sources);
    list_init(&context->streaming_sources);
    if (sender_start(context))
        return context;
    free(context);
    return NULL;
}

static void add_to_device(struct context *context, const ALCint *attributes)
{
    struct device *device = context->device;
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(context->audio, &status);
    if (status.rate) {
        device->rate = status.rate;
        device->refresh_hz = (int)(1 / status.block);
    }
    list_append(&device->contexts, &context->link);
    device_configure(device, attributes);
    device_send_settings(device);
}

/* The context is started without the lock, because it waits for the daemon. So the device is looked up only
 * afterwards, when no other thread can close it. */
ALCcontext *alcCreateContext(ALCdevice *handle, const ALCint *attributes)
{
    if (device_is_foreign(handle))
        return system_openal()->alcCreateContext(handle, attributes);
    struct context *context = make_context((struct device *)handle);
    if (!context) {
        device_fail_by_handle(handle, ALC_OUT_OF_MEMORY);
        return NULL;
    }
    if (!device_enter(handle)) {
        sender_stop(context);
        free(context);
        error_without_device = ALC_INVALID_DEVICE;
        return NULL;
    }
    add_to_device(context, attributes);
    library_unlock();
    return (ALCcontext *)context;
}

/* Afterwards the context's thread has nothing to do, and nothing that leads it to the device. */
static void empty_context(struct context *context)
{
    sources_delete_all(context);
    efx_finish_context(context);
    context->changes = 0;
    buffers_unload(context, false);
}

void alcDestroyContext(ALCcontext *handle)
{
    struct context *context = enter(handle);
    if (context) {
        registry_remove_context(context);
        empty_context(context);
        library_unlock();
        sender_stop(context);
        free(context);
    } else if (check_foreign()) {
        system_openal()->alcDestroyContext(handle);
    }
}

/* Sets the context of the process or of this thread, in whichever library it belongs to, and clears the other
 * library's. */
static ALCboolean make_current(ALCcontext *handle, bool only_this_thread)
{
    const struct system_openal *system = system_openal();
    library_lock();
    struct context *context = registry_find_context(handle);
    bool is_foreign = handle && !context;
    bool succeeded = !is_foreign || check_foreign();
    if (system)
        succeeded = (only_this_thread ? system->alcSetThreadContext
                                      : system->alcMakeContextCurrent)(is_foreign ? handle : NULL);
    if (succeeded && only_this_thread)
        registry_set_thread_context(context, is_foreign);
    else if (succeeded)
        registry_set_current(context);
    library_unlock();
    return succeeded;
}

ALCboolean alcMakeContextCurrent(ALCcontext *handle)
{
    return make_current(handle, false);
}

ALCboolean alcSetThreadContext(ALCcontext *handle)
{
    return make_current(handle, true);
}

ALCcontext *alcGetCurrentContext(void)
{
    library_lock();
    ALCcontext *own = (ALCcontext *)registry_current();
    library_unlock();
    return !own && system_openal() ? system_openal()->alcGetCurrentContext() : own;
}

ALCcontext *alcGetThreadContext(void)
{
    library_lock();
    ALCcontext *own = (ALCcontext *)registry_thread_context();
    library_unlock();
    return !own && system_openal() ? system_openal()->alcGetThreadContext() : own;
}

ALCdevice *alcGetContextsDevice(ALCcontext *handle)
{
    const struct context *context = enter(handle);
    if (!context)
        return check_foreign() ? system_openal()->alcGetContextsDevice(handle) : NULL;
    struct device *device = context->device;
    library_unlock();
    return (ALCdevice *)device;
}

static void set_suspended(ALCcontext *handle, bool is_suspended)
{
    struct context *context = enter(handle);
    if (context) {
        sender_set_deferring(context, is_suspended);
        library_unlock();
    } else if (check_foreign()) {
        (is_suspended ? system_openal()->alcSuspendContext : system_openal()->alcProcessContext)(handle);
    }
}

void alcSuspendContext(ALCcontext *handle)
{
    set_suspended(handle, true);
}

void alcProcessContext(ALCcontext *handle)
{
    set_suspended(handle, false);
}
