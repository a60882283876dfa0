/* The public functions for sound devices. */
#include "client-lib/src/api/call.h"

size_t foley_list_devices(foley *audio, foley_device *devices, size_t capacity)
{
    struct model *model =
        devices || !capacity || FAIL(INVALID, "devices: it is NULL") ? call_enter(audio) : NULL;
    if (!model)
        return 0;
    unsigned listings = model->devices.listings;
    size_t count = device_menu_read(&model->devices, devices, capacity);
    model->devices.listings == listings ? call_leave(audio, true) : call_leave_changed(audio, true);
    return count;
}

foley_result foley_set_device(foley *audio, const char *name)
{
    struct model *model = call_enter(audio);
    return model ? call_leave_changed(audio, device_menu_choose(&model->devices, name ? name : ""))
                 : foley_last_result();
}
