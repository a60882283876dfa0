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
    float
        rise; /* A fade goes down one step in each block, and within this part of it. At 1 it is straight. */
    float gain, slew, pan; /* These are all that a source which is cut has to pass on. */
};

/* When the old daemon's fade begins, counted from the new daemon's first block, and how long it takes. */
struct seam_fade {
    int delay_frames, frames;
    int steps;  /* It takes this many of the old daemon's blocks. */
    float rise; /* This is the seam's. */
};
