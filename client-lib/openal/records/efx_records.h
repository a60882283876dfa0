/* What EFX, OpenAL's effects extension, keeps in a device, a context and a source. Each starts as all zero.
 * Under the library's lock. */
#pragma once

#include "client-lib/openal/base/names.h"

struct device_efx {
    struct names filters, effects;
    int sends; /* ALC_MAX_AUXILIARY_SENDS */
};

struct context_efx {
    struct names slots;
};

struct source_efx {
    int unused;
};
