/* The functions that ask a device, or the library as a whole, for its strings and numbers. */
#include "client-lib/openal/api/devices.h"
#include "client-lib/openal/api/lookup.h"
#include "client-lib/openal/base/system_openal.h"
#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/records/lock.h"

#define LIBRARY_EXTENSIONS                                                                    \
    "ALC_ENUMERATE_ALL_EXT ALC_ENUMERATION_EXT ALC_EXT_CAPTURE ALC_EXT_thread_local_context " \
    "ALC_SOFT_loopback"
#define DEVICE_EXTENSIONS                                                                           \
    LIBRARY_EXTENSIONS " " EFX_EXTENSIONS "ALC_EXT_disconnect ALC_SOFT_HRTF ALC_SOFT_pause_device " \
                       "ALC_FOLEY_manual_clock"
#define HRTF_NAME "Foley's HRTF"

/* ALC_ALL_ATTRIBUTES lists these. */
static const ALCenum attributes[] = {ALC_FREQUENCY,    ALC_REFRESH,         ALC_SYNC,
                                     ALC_MONO_SOURCES, ALC_STEREO_SOURCES,  ALC_MAX_AUXILIARY_SENDS,
                                     ALC_HRTF_SOFT,    ALC_HRTF_STATUS_SOFT};
enum { ATTRIBUTES = sizeof attributes / sizeof *attributes, ATTRIBUTES_SIZE = 2 * ATTRIBUTES + 1 };

ALCboolean alcIsExtensionPresent(ALCdevice *handle, const ALCchar *name)
{
    if (device_is_foreign(handle))
        return system_openal()->alcIsExtensionPresent(handle, name);
    if (!name)
        device_fail_by_handle(handle, ALC_INVALID_VALUE);
    return name && lookup_extension(alcGetString(handle, ALC_EXTENSIONS), name);
}

/* A list of devices ends with an empty name, so each name here is also a list of one. */
static const char *find_string(const struct device *device, ALCenum property)
{
    static const struct {
        ALCenum property;
        const char *text;
    } strings[] = {{ALC_NO_ERROR, "No Error"},
                   {ALC_INVALID_DEVICE, "Invalid Device"},
                   {ALC_INVALID_CONTEXT, "Invalid Context"},
                   {ALC_INVALID_ENUM, "Invalid Enum"},
                   {ALC_INVALID_VALUE, "Invalid Value"},
                   {ALC_OUT_OF_MEMORY, "Out of Memory"},
                   {ALC_DEVICE_SPECIFIER, DEVICE_NAME "\0"},
                   {ALC_ALL_DEVICES_SPECIFIER, DEVICE_NAME "\0"},
                   {ALC_DEFAULT_DEVICE_SPECIFIER, DEVICE_NAME "\0"},
                   {ALC_DEFAULT_ALL_DEVICES_SPECIFIER, DEVICE_NAME "\0"},
                   {ALC_CAPTURE_DEVICE_SPECIFIER, "\0"},
                   {ALC_CAPTURE_DEFAULT_DEVICE_SPECIFIER, "\0"}};
    if (property == ALC_EXTENSIONS)
        return device ? DEVICE_EXTENSIONS : LIBRARY_EXTENSIONS;
    if (property == ALC_HRTF_SPECIFIER_SOFT && device)
        return device->hrtf == FOLEY_HRTF_ON ? HRTF_NAME : "";
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++)
        if (strings[i].property == property)
            return strings[i].text;
    return NULL;
}

const ALCchar *alcGetString(ALCdevice *handle, ALCenum property)
{
    if (device_is_foreign(handle))
        return system_openal()->alcGetString(handle, property);
    bool is_capture =
        property == ALC_CAPTURE_DEVICE_SPECIFIER || property == ALC_CAPTURE_DEFAULT_DEVICE_SPECIFIER;
    if (is_capture && system_openal_load())
        return system_openal()->alcGetString(NULL, property);
    const struct device *device = device_enter(handle);
    const char *text = find_string(device, property);
    if (device)
        library_unlock();
    if (!text)
        device_fail_by_handle(handle,
                              property == ALC_HRTF_SPECIFIER_SOFT ? ALC_INVALID_DEVICE : ALC_INVALID_ENUM);
    return text;
}

const ALCchar *alcGetStringiSOFT(ALCdevice *handle, ALCenum property, ALCsizei index)
{
    if (device_is_foreign(handle))
        return system_openal()->alcGetStringiSOFT(handle, property, index);
    ALCenum error = ALC_INVALID_DEVICE;
    if (device_enter(handle)) {
        library_unlock();
        error = property != ALC_HRTF_SPECIFIER_SOFT ? ALC_INVALID_ENUM
                : index                             ? ALC_INVALID_VALUE
                                                    : ALC_NO_ERROR;
    }
    if (error)
        device_fail_by_handle(handle, error);
    return error ? NULL : HRTF_NAME;
}

/* Returns the error, if there is one. `device` may be NULL. */
static ALCenum find_number(const struct device *device, ALCenum property, ALCint *value)
{
    const struct device *known = device ? device : &(struct device){0};
    bool has_hrtf = known->hrtf == FOLEY_HRTF_ON;
    const struct {
        ALCenum property;
        ALCint value;
    } numbers[] = {{ALC_MAJOR_VERSION, 1},
                   {ALC_MINOR_VERSION, 1},
                   {ALC_EFX_MAJOR_VERSION, 1},
                   {ALC_EFX_MINOR_VERSION, 0},
                   {ALC_ATTRIBUTES_SIZE, ATTRIBUTES_SIZE},
                   {ALC_FREQUENCY, known->rate},
                   {ALC_REFRESH, known->refresh_hz},
                   {ALC_SYNC, ALC_FALSE},
                   {ALC_MONO_SOURCES, known->mono_sources},
                   {ALC_STEREO_SOURCES, known->stereo_sources},
                   {ALC_MAX_AUXILIARY_SENDS, known->efx.sends},
                   {ALC_CONNECTED, !known->is_inherited},
                   {ALC_HRTF_SOFT, has_hrtf},
                   {ALC_HRTF_STATUS_SOFT, has_hrtf ? ALC_HRTF_ENABLED_SOFT : ALC_HRTF_DISABLED_SOFT},
                   {ALC_NUM_HRTF_SPECIFIERS_SOFT, 1}};
    bool needs_device = property != ALC_MAJOR_VERSION && property != ALC_MINOR_VERSION;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (numbers[i].property != property)
            continue;
        if (needs_device && !device)
            return ALC_INVALID_DEVICE;
        *value = numbers[i].value;
        return ALC_NO_ERROR;
    }
    bool is_known = property == ALC_ALL_ATTRIBUTES || property == ALC_CAPTURE_SAMPLES;
    return is_known && !device ? ALC_INVALID_DEVICE : ALC_INVALID_ENUM;
}

static ALCenum list_attributes(const struct device *device, ALCsizei size, ALCint *values)
{
    if (size < ATTRIBUTES_SIZE)
        return ALC_INVALID_VALUE;
    for (int i = 0; i < ATTRIBUTES; i++) {
        values[2 * i] = attributes[i];
        find_number(device, attributes[i], &values[2 * i + 1]);
    }
    values[2 * ATTRIBUTES] = 0;
    return ALC_NO_ERROR;
}

/* Returns how many values it wrote, which is at most ATTRIBUTES_SIZE. */
static int get_numbers(const ALCdevice *handle, ALCenum property, ALCsizei size, ALCint *values)
{
    const struct device *device = device_enter(handle);
    bool is_list = device && property == ALC_ALL_ATTRIBUTES;
    ALCenum error = size <= 0 || !values ? ALC_INVALID_VALUE
                    : is_list            ? list_attributes(device, size, values)
                                         : find_number(device, property, values);
    if (device)
        library_unlock();
    if (error)
        device_fail_by_handle(handle, error);
    return error ? 0 : is_list ? ATTRIBUTES_SIZE : 1;
}

void alcGetIntegerv(ALCdevice *handle, ALCenum property, ALCsizei size, ALCint *values)
{
    if (device_is_foreign(handle))
        system_openal()->alcGetIntegerv(handle, property, size, values);
    else
        get_numbers(handle, property, size, values);
}

void alcGetInteger64vSOFT(ALCdevice *handle, ALCenum property, ALCsizei size, ALCint64SOFT *values)
{
    if (device_is_foreign(handle)) {
        system_openal()->alcGetInteger64vSOFT(handle, property, size, values);
        return;
    }
    ALCint narrow[ATTRIBUTES_SIZE] = {0};
    int count = get_numbers(handle, property, size, values ? narrow : NULL);
    for (int i = 0; values && i < count; i++)
        values[i] = narrow[i];
}
