#include "client-lib/openal/api/manual_clock.h"

#include "client-lib/openal/api/devices.h"
#include "client-lib/openal/playback/sender.h"
#include "client-lib/openal/records/lock.h"

#include <sys/param.h>

#define TIMEOUT_S 60.0

/* While there are streams, the clock moves in steps that are shorter than any stream's queue. */
enum { STREAMING_STEP_FRAMES = 1024 };

/* The first turn sends, and the second takes the news that the wait has brought. */
static bool catch_up(const struct device *device)
{
    LIST_EACH (link, &device->contexts) {
        struct context *context = CONTAINER(link, struct context, link);
        sender_take_turn(context, true);
        if (foley_wait_loaded(context->audio, TIMEOUT_S) != FOLEY_OK)
            return false;
        sender_take_turn(context, true);
    }
    return true;
}

static bool has_streams(const struct device *device)
{
    LIST_EACH (link, &device->contexts)
        if (!list_is_empty(&CONTAINER(link, struct context, link)->streaming_sources))
            return true;
    return false;
}

static bool advance(const struct device *device, ALCuint frames)
{
    if (list_is_empty(&device->contexts))
        return false;
    foley *audio = CONTAINER(device->contexts.next, struct context, link)->audio;
    while (catch_up(device)) {
        if (!frames)
            return true;
        ALCuint step = has_streams(device) ? MIN(frames, STREAMING_STEP_FRAMES) : frames;
        if (foley_wait_advance(audio, step, TIMEOUT_S) != FOLEY_OK)
            break;
        frames -= step;
    }
    return false;
}

ALCboolean manual_clock_advance(ALCdevice *handle, ALCuint frames)
{
    const struct device *device = device_enter(handle);
    bool succeeded = device && advance(device, frames);
    if (device) {
        /* The threads must work out afresh how long they may sleep. */
        LIST_EACH (link, &device->contexts)
            context_schedule_send(CONTAINER(link, struct context, link));
        library_unlock();
    }
    if (!succeeded)
        device_fail_by_handle(handle, ALC_INVALID_DEVICE);
    return succeeded;
}
