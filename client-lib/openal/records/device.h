/* A playback device. It is only a record: it owns the buffers, and each of its contexts has its own
 * connection to the daemon. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/efx_records.h"
#include "foley.h"
#include "protocol/base/list.h"

struct device {
    struct list link;
    struct list contexts;
    struct names buffers;
    struct device_efx efx;
    ALCenum error;
    int rate, refresh_hz; /* the mix's frames and blocks a second, when a context last learnt them */
    int mono_sources, stereo_sources;
    foley_hrtf hrtf;
    bool is_paused;
    bool is_inherited; /* it was opened by the parent of this fork */
};
