/* EFX's auxiliary effect slots. A game may make 64 and leave most of them empty, so only one that has an
 * effect gets one of Foley's 16. If more than 16 have one, those that a source uses come first. Under the
 * library's lock. */
#pragma once

#include "client-lib/openal/efx/effects.h"

struct auxiliary_slot {
    struct effect_object effect; /* a copy of the effect as it was when the game attached it */
    ALuint effect_name;
    float gain;
    bool auto_send;
    bool has_changed; /* libfoley has yet to be told */
    int users;        /* the number of sources' sends that lead here */
    int foley_slot;   /* -1 for none */
};

/* Counts a send that now leads to this slot, which may be NULL. */
void slot_add_user(struct context *context, struct auxiliary_slot *slot);
void slot_remove_user(struct auxiliary_slot *slot);
