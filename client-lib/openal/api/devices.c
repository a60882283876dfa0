#include "client-lib/openal/api/devices.h"

#include "client-lib/openal/api/registry.h"
#include "client-lib/openal/api/sources.h"
#include "client-lib/openal/base/system_openal.h"
#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/records/lock.h"

#include <stdatomic.h>
#include <sys/param.h>

/* Some games make as many sources as the device reports, so it reports fewer than it allows. */
enum {
    REPORTED_MONO_SOURCES = 4096,
    REPORTED_STEREO_SOURCES = 256,
    USUAL_RATE = 48000,
    USUAL_REFRESH_HZ = 187
};

struct device *device_enter(const ALCdevice *handle)
{
    library_lock();
    struct device *device = registry_find_device(handle);
    if (!device)
        library_unlock();
    return device;
}

bool device_is_foreign(const ALCdevice *handle)
{
    if (!handle || !system_openal())
        return false;
    if (!device_enter(handle))
        return true;
    library_unlock();
    return false;
}

void device_fail_by_handle(const ALCdevice *handle, ALCenum error)
{
    struct device *device = device_enter(handle);
    if (device) {
        device->error = error;
        library_unlock();
    } else {
        error_without_device = error;
    }
}

static struct device *enter_or_fail(const ALCdevice *handle)
{
    struct device *device = device_enter(handle);
    if (!device)
        error_without_device = ALC_INVALID_DEVICE;
    return device;
}

void device_send_settings(const struct device *device)
{
    LIST_EACH (link, &device->contexts) {
        struct context *context = CONTAINER(link, struct context, link);
        foley_set_hrtf(context->audio, device->hrtf);
        foley_set_channel_paused(context->audio, 0, device->is_paused);
        context_schedule_send(context);
    }
}

/* The daemon decides the rate and the block size, so the attributes for those are ignored. */
void device_configure(struct device *device, const ALCint *attributes)
{
    int sends = -1;
    for (; attributes && attributes[0]; attributes += 2) {
        int value = attributes[1];
        if (attributes[0] == ALC_MONO_SOURCES)
            device->mono_sources = MIN(MAX(value, REPORTED_MONO_SOURCES), MAX_SOURCES / 2);
        else if (attributes[0] == ALC_STEREO_SOURCES)
            device->stereo_sources = MIN(MAX(value, REPORTED_STEREO_SOURCES), MAX_SOURCES / 2);
        else if (attributes[0] == ALC_MAX_AUXILIARY_SENDS)
            sends = MAX(value, 0);
        else if (attributes[0] == ALC_HRTF_SOFT)
            device->hrtf = value == ALC_TRUE    ? FOLEY_HRTF_ON
                           : value == ALC_FALSE ? FOLEY_HRTF_OFF
                                                : FOLEY_HRTF_AUTO;
    }
    efx_set_sends(device, sends);
}

/* Any name opens Foley, because a game may have saved the name of a device that it used before. */
ALCdevice *alcOpenDevice(const ALCchar *name)
{
    (void)name;
    struct device *device = calloc(1, sizeof *device);
    if (!device) {
        error_without_device = ALC_OUT_OF_MEMORY;
        return NULL;
    }
    list_init(&device->contexts);
    device->rate = USUAL_RATE;
    device->refresh_hz = USUAL_REFRESH_HZ;
    device->mono_sources = REPORTED_MONO_SOURCES;
    device->stereo_sources = REPORTED_STEREO_SOURCES;
    library_lock();
    device_configure(device, NULL);
    registry_add_device(device);
    library_unlock();
    return (ALCdevice *)device;
}

static void free_device(struct device *device)
{
    for (ALuint name = 1; device->buffers.count; name++)
        if (names_find(&device->buffers, name))
            buffer_free(device, names_find(&device->buffers, name));
    names_finish(&device->buffers);
    efx_finish_device(device);
    list_remove(&device->link);
    free(device);
}

/* Like OpenAL Soft, it destroys any contexts that the game has left. */
ALCboolean alcCloseDevice(ALCdevice *handle)
{
    if (device_is_foreign(handle))
        return system_openal()->alcCloseDevice(handle);
    struct device *device;
    while ((device = enter_or_fail(handle)) && !list_is_empty(&device->contexts)) {
        struct context *context = CONTAINER(device->contexts.next, struct context, link);
        library_unlock();
        alcDestroyContext((ALCcontext *)context);
    }
    if (!device)
        return ALC_FALSE;
    free_device(device);
    library_unlock();
    return ALC_TRUE;
}

ALCboolean alcResetDeviceSOFT(ALCdevice *handle, const ALCint *attributes)
{
    if (device_is_foreign(handle))
        return system_openal()->alcResetDeviceSOFT(handle, attributes);
    struct device *device = enter_or_fail(handle);
    if (!device)
        return ALC_FALSE;
    device_configure(device, attributes);
    device_send_settings(device);
    library_unlock();
    return ALC_TRUE;
}

static void set_paused(const ALCdevice *handle, bool is_paused)
{
    struct device *device = enter_or_fail(handle);
    if (!device)
        return;
    device->is_paused = is_paused;
    device_send_settings(device);
    library_unlock();
}

void alcDevicePauseSOFT(ALCdevice *handle)
{
    if (device_is_foreign(handle))
        system_openal()->alcDevicePauseSOFT(handle);
    else
        set_paused(handle, true);
}

void alcDeviceResumeSOFT(ALCdevice *handle)
{
    if (device_is_foreign(handle))
        system_openal()->alcDeviceResumeSOFT(handle);
    else
        set_paused(handle, false);
}

ALCenum alcGetError(ALCdevice *handle)
{
    struct device *device = device_enter(handle);
    ALCenum error = device ? device->error : atomic_exchange(&error_without_device, ALC_NO_ERROR);
    if (device) {
        device->error = ALC_NO_ERROR;
        library_unlock();
    } else if (!error && system_openal()) {
        error = system_openal()->alcGetError(handle);
    }
    return error;
}
