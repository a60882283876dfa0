/* How a voice's sound passes from one daemon to the next in a handover. These are plain values. */
#pragma once

#include <stdint.h>

enum seam_kind {
    SEAM_NONE,  /* The old daemon is not playing it. */
    SEAM_FADED, /* The old daemon fades it out, and the new one fades it in. */
    SEAM_CUT,   /* The old daemon stops after one frame, and the new one goes on with the next. */
};

struct seam {
    int32_t kind;
    float fade_s;          /* A fade takes this long in the old daemon. */
    float gain, slew, pan; /* These are all that a source which is cut has to pass on. */
};
