/* What EFX, OpenAL's effects extension, keeps in a device, a context and a source. Each starts as all zero.
 * Under the library's lock. */
#pragma once

#include "client-lib/openal/base/names.h"
#include "foley.h"

#include <stdbool.h>

struct device_efx {
    struct names filters, effects;
    int sends; /* ALC_MAX_AUXILIARY_SENDS */
};

struct context_efx {
    struct names slots;
    /* The game's slot that plays in each of Foley's, or NULL. */
    struct auxiliary_slot *holders[FOLEY_EFFECT_SLOTS];
};

/* A source copies the gains of a filter that it is given. */
struct filter {
    ALenum type; /* With AL_FILTER_NULL, the gains count as 1. */
    float gain, gain_hf, gain_lf;
};

struct source_send {
    struct auxiliary_slot *slot; /* NULL for none */
    struct filter filter;
};

struct source_efx {
    struct filter direct;
    struct source_send sends[FOLEY_SENDS];
};
