/* The public functions that need no connection: the last error, the version, and the structs' defaults. */
#include "client-lib/src/model/base/arguments.h"
#include "protocol/wire/choices.h"

_Static_assert((int)FOLEY_ERROR_TIMEOUT == (int)FAULT_TIMEOUT &&
                   (int)FOLEY_END_OPERATOR == (int)END_OPERATOR &&
                   (int)FOLEY_VIRTUAL_END == (int)VIRTUAL_END && (int)FOLEY_MODEL_NONE == (int)MODEL_NONE &&
                   (int)FOLEY_STEAL_QUIETEST == (int)STEAL_QUIETEST && (int)FOLEY_HRTF_OFF == (int)HRTF_OFF &&
                   (int)FOLEY_FADE_POWER == (int)SHAPE_POWER && FOLEY_VOICE_WAITING == STATE_WAITING + 1,
               "the public enums follow the protocol's");

const char *foley_last_error(void)
{
    return last_fault()->message;
}

foley_result foley_last_result(void)
{
    return (foley_result)last_fault()->code;
}

const char *foley_version(void)
{
    return FOLEY_RELEASE;
}

#define DEFINE_INIT(name, NAME)                                                   \
    void foley_##name##_init(foley_##name *name, size_t size)                     \
    {                                                                             \
        sized_init(name, size, &(foley_##name)FOLEY_##NAME##_INIT, sizeof *name); \
    }

DEFINE_INIT(options, OPTIONS)
DEFINE_INIT(status, STATUS)
DEFINE_INIT(event, EVENT)
DEFINE_INIT(data, DATA)
DEFINE_INIT(generator, GENERATOR)
DEFINE_INIT(variations, VARIATIONS)
DEFINE_INIT(clip_info, CLIP_INFO)
DEFINE_INIT(sound, SOUND)
DEFINE_INIT(meter, METER)
DEFINE_INIT(voice_info, VOICE_INFO)
DEFINE_INIT(listener, LISTENER)
DEFINE_INIT(reverb, REVERB)
DEFINE_INIT(area, AREA)
DEFINE_INIT(effect, EFFECT)

void foley_send_init(foley_send *send)
{
    if (send)
        *send = (foley_send)FOLEY_SEND_INIT;
}

void foley_emitter_init(foley_emitter *emitter)
{
    if (emitter)
        *emitter = (foley_emitter)FOLEY_EMITTER_INIT;
}
