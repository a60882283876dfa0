#include "client-lib/openal/api/lookup.h"

#include "client-lib/openal/api/devices.h"
#include "client-lib/openal/api/enum_names.h"
#include "client-lib/openal/api/manual_clock.h"
#include "client-lib/openal/base/formats.h"
#include "client-lib/openal/base/system_openal.h"

#include <string.h>
#include <strings.h>

bool lookup_extension(const char *list, const char *name)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (strlen(name) == length && strncasecmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static void *find_function(const char *name)
{
#define ROW(type, function, ...) {#function, (any_function)function},
    static const struct {
        const char *name;
        any_function function;
    } functions[] = {{"alcAdvanceFOLEY", (any_function)manual_clock_advance}, ALL_FUNCTIONS(ROW, ROW)};
    void *address = NULL;
    for (size_t i = 0; i < sizeof functions / sizeof *functions && !address; i++)
        if (strcmp(functions[i].name, name) == 0)
            memcpy(&address, &functions[i].function, sizeof address);
    return address;
}

/* Games test for a format by asking for its value, so one that cannot be played has none. */
static int find_enum(const char *name)
{
    const struct enum_name *row = enum_names;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    bool is_format = strncmp(name, "AL_FORMAT_", strlen("AL_FORMAT_")) == 0;
    return is_format && !format_find(row->value) ? 0 : row->value;
}

/* A loopback device may have extensions that this library has never heard of. */
ALCvoid *alcGetProcAddress(ALCdevice *device, const ALCchar *name)
{
    if (!name) {
        device_fail_by_handle(device, ALC_INVALID_VALUE);
        return NULL;
    }
    void *address = find_function(name);
    return !address && device_is_foreign(device) ? system_openal()->alcGetProcAddress(device, name) : address;
}

ALCenum alcGetEnumValue(ALCdevice *device, const ALCchar *name)
{
    if (device_is_foreign(device))
        return system_openal()->alcGetEnumValue(device, name);
    if (!name)
        device_fail_by_handle(device, ALC_INVALID_VALUE);
    return name ? find_enum(name) : 0;
}

static ALCdevice *current_device(void)
{
    ALCcontext *context = alcGetCurrentContext();
    return context ? alcGetContextsDevice(context) : NULL;
}

ALvoid *alGetProcAddress(const ALchar *name)
{
    return name ? alcGetProcAddress(current_device(), name) : NULL;
}

ALenum alGetEnumValue(const ALchar *name)
{
    return name ? alcGetEnumValue(current_device(), name) : 0;
}

const ALchar *alsoft_get_version(void)
{
    return "Foley " FOLEY_RELEASE;
}
