/* The functions for capture and loopback devices, which all go to the system's OpenAL. */
#include "client-lib/openal/api/devices.h"
#include "client-lib/openal/base/system_openal.h"

static const struct system_openal *load_or_fail(void)
{
    const struct system_openal *system = system_openal_load();
    if (!system)
        device_fail_by_handle(NULL, ALC_INVALID_VALUE);
    return system;
}

ALCdevice *alcCaptureOpenDevice(const ALCchar *name, ALCuint rate, ALCenum format, ALCsizei frames)
{
    const struct system_openal *system = load_or_fail();
    return system ? system->alcCaptureOpenDevice(name, rate, format, frames) : NULL;
}

ALCdevice *alcLoopbackOpenDeviceSOFT(const ALCchar *name)
{
    const struct system_openal *system = load_or_fail();
    return system ? system->alcLoopbackOpenDeviceSOFT(name) : NULL;
}

static bool check_foreign(const ALCdevice *handle)
{
    if (device_is_foreign(handle))
        return true;
    device_fail_by_handle(handle, ALC_INVALID_DEVICE);
    return false;
}

/* clang-format off */
#define FORWARD_DO(type, name, count, ...) \
    void name(PARAMETERS_##count(__VA_ARGS__)) \
    { \
        if (check_foreign(a)) \
            system_openal()->name(ARGUMENTS_##count); \
    }
#define FORWARD_GET(type, name, count, ...) \
    type name(PARAMETERS_##count(__VA_ARGS__)) \
    { \
        return check_foreign(a) ? system_openal()->name(ARGUMENTS_##count) : (type)0; \
    }

SYSTEM_DEVICE_FUNCTIONS(FORWARD_DO, FORWARD_GET)
