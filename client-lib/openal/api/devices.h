/* Opens, resets and closes playback devices, and decides whose a device's handle is. Any thread may call,
 * without the lock unless a comment says otherwise. */
#pragma once

#include "client-lib/openal/records/context.h"

#define DEVICE_NAME "Foley"

/* Returns the device with the lock held. For any other handle it returns NULL without the lock. */
struct device *device_enter(const ALCdevice *handle);

/* Says whether a call with this handle should go to the system's OpenAL, which checks the handle itself. */
bool device_is_foreign(const ALCdevice *handle);

/* Keeps the error for alcGetError, in the device or else for the NULL device. */
void device_fail_by_handle(const ALCdevice *handle, ALCenum error);

/* Takes the attributes of alcCreateContext or alcResetDeviceSOFT, which may be NULL. Under the lock. */
void device_configure(struct device *device, const ALCint *attributes);
/* Tells each context's connection whether the device is paused, and its HRTF mode. Under the lock. */
void device_send_settings(const struct device *device);
