/* The draws of a variation set. The library draws for itself, so that a restored voice keeps its variation,
 * and the daemon draws for other clients; one seed gives both the same sequence. One thread at a time. */
#pragma once

#include "protocol/wire/messages.h"

struct variation {
    uint64_t state;
    int count, last;
    float gain_min, gain_max, pitch_min, pitch_max;
};

bool variation_init(struct variation *variation, const struct variations_args *args, size_t count,
                    struct fault *fault);

/* Returns which clip is next, and scales the voice's gain and pitch. */
int variation_draw(struct variation *variation, struct voice_args *voice);
