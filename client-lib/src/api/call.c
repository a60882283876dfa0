#include "client-lib/src/api/call.h"

#include "client-lib/src/replica/replica.h"
#include "protocol/base/clock.h"

#include <sys/param.h>

_Static_assert((int)FOLEY_ERROR_TIMEOUT == (int)FAULT_TIMEOUT &&
                   (int)FOLEY_END_INTERRUPTED == (int)END_INTERRUPTED &&
                   (int)FOLEY_VIRTUAL_END == (int)VIRTUAL_END &&
                   (int)FOLEY_STEAL_QUIETEST == (int)STEAL_QUIETEST && (int)FOLEY_HRTF_OFF == (int)HRTF_OFF &&
                   (int)FOLEY_FADE_POWER == (int)SHAPE_POWER && FOLEY_VOICE_WAITING == STATE_WAITING + 1,
               "the public enums follow the protocol's");

enum { LARGEST_STRUCT = 65536 };

struct fault *api_fault(void)
{
    static _Thread_local struct fault fault;
    return &fault;
}

const char *foley_last_error(void)
{
    return api_fault()->message;
}

foley_result foley_last_result(void)
{
    return (foley_result)api_fault()->code;
}

const char *foley_version(void)
{
    return FOLEY_RELEASE;
}

bool api_enter(foley *audio)
{
    if (!audio)
        return FAIL(INVALID, "audio: it is NULL");
    if (!*audio->mine)
        return FAIL(STATE, "audio: it belongs to the parent of this fork; open another");
    pthread_mutex_lock(&audio->lock);
    return true;
}

void api_leave(foley *audio)
{
    pthread_mutex_unlock(&audio->lock);
}

foley_result api_changed(foley *audio, bool succeeded)
{
    if (audio->changed_s == 0) {
        audio->changed_s = monotonic_s();
        if (audio->has_thread && !audio->framed)
            link_ring(&audio->link);
    }
    api_leave(audio);
    return succeeded ? FOLEY_OK : foley_last_result();
}

static bool size_of(const void *theirs, const char *name, size_t *size)
{
    if (!theirs)
        return FAIL(INVALID, "%s: it is NULL", name);
    *size = *(const uint32_t *)theirs;
    return (*size >= 2 * sizeof(uint32_t) && *size <= LARGEST_STRUCT) ||
           FAIL(INVALID, "%s: its size is not set; start from its INIT macro", name);
}

bool api_read(void *ours, size_t our_size, const void *theirs, const char *name)
{
    size_t size = 0;
    return size_of(theirs, name, &size) && memcpy(ours, theirs, MIN(size, our_size));
}

bool api_write(void *theirs, const void *ours, size_t our_size, const char *name)
{
    size_t size = 0, skip = sizeof(uint32_t);
    return size_of(theirs, name, &size) &&
           memcpy((char *)theirs + skip, (const char *)ours + skip, MIN(size, our_size) - skip);
}

bool api_check_fade(double fade_s)
{
    return table_check(&stop_table, &(struct stop_args){.fade = fade_s}, BIT(STOP_fade), api_fault());
}

static void init(void *theirs, size_t size, const void *defaults, size_t our_size)
{
    if (!theirs || size < sizeof(uint32_t) || size > LARGEST_STRUCT)
        return;
    memset(theirs, 0, size);
    memcpy(theirs, defaults, MIN(size, our_size));
    *(uint32_t *)theirs = (uint32_t)size;
}

#define DEFINE_INIT(name, NAME)                                             \
    void foley_##name##_init(foley_##name *name, size_t size)               \
    {                                                                       \
        init(name, size, &(foley_##name)FOLEY_##NAME##_INIT, sizeof *name); \
    }

DEFINE_INIT(options, OPTIONS)
DEFINE_INIT(status, STATUS)
DEFINE_INIT(event, EVENT)
DEFINE_INIT(data, DATA)
DEFINE_INIT(generator, GENERATOR)
DEFINE_INIT(variations, VARIATIONS)
DEFINE_INIT(clip_info, CLIP_INFO)
DEFINE_INIT(sound, SOUND)
DEFINE_INIT(voice_info, VOICE_INFO)
DEFINE_INIT(listener, LISTENER)
DEFINE_INIT(reverb, REVERB)

void foley_emitter_init(foley_emitter *emitter)
{
    if (emitter)
        *emitter = (foley_emitter)FOLEY_EMITTER_INIT;
}
