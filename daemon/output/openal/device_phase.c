#include "daemon/output/openal/device_phase.h"

bool device_phase_apply(_Atomic enum device_phase *phase, enum device_event event)
{
    /* clang-format off */
    static const enum device_phase next[][DEVICE_SUSPENDED + 1] = {
        /* from:               STARTING          PLAYING           ABSENT            SUSPENDED */
        [DEVICE_ON_SUSPEND] = {DEVICE_SUSPENDED, DEVICE_SUSPENDED, DEVICE_SUSPENDED, DEVICE_SUSPENDED},
        [DEVICE_ON_RESUME]  = {DEVICE_STARTING,  DEVICE_STARTING,  DEVICE_STARTING,  DEVICE_STARTING},
        [DEVICE_ON_RUNNING] = {DEVICE_PLAYING,   DEVICE_PLAYING,   DEVICE_PLAYING,   DEVICE_SUSPENDED},
        [DEVICE_ON_FAILURE] = {DEVICE_ABSENT,    DEVICE_ABSENT,    DEVICE_ABSENT,    DEVICE_SUSPENDED},
        [DEVICE_ON_CLOSE]   = {DEVICE_STARTING,  DEVICE_ABSENT,    DEVICE_ABSENT,    DEVICE_SUSPENDED},
    };
    /* clang-format on */
    enum device_phase before = *phase;
    while (!atomic_compare_exchange_weak(phase, &before, next[event][before]))
        continue;
    return next[event][before] != before;
}
