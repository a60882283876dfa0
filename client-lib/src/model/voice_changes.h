/* Changes a voice that has started. The arguments have been checked. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* Sets the properties in the mask. Those that can fade take `fade_s` to get there. */
void voice_change(struct voices *voices, struct voice *voice, const struct voice_args *args, uint64_t mask,
                  double fade_s);

/* Neither of these is for a fed stream. */
void voice_seek(struct voices *voices, struct voice *voice, double offset_s);
void voice_set_looping(struct voices *voices, struct voice *voice, bool is_looping);

/* The voice will end when this fade is over. Of two such fades, the one that ends first holds. */
void voice_fade_out(struct voices *voices, struct voice *voice, double start_s, double length_s);
/* Tells the voice's keeper, if it has one, that the voice is on its way out. */
void voice_leave_keeper(struct voice *voice, enum end_reason reason);
