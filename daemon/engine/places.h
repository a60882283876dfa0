/* Copies the exact places of the voices from the old daemon of a handover to the new one. A library knows a
 * place only to a few milliseconds, and one message may reach the two daemons in different blocks. Audio
 * thread, except where noted. */
#pragma once

#include "daemon/engine/overlap.h"
#include "daemon/mixer/mixer.h"

/* The old daemon calls this between blocks. */
void places_publish(struct overlap *overlap, const struct scene *scene);

/* The new daemon's own copy of the newest table. */
struct places;

/* Loop thread. places_open returns NULL when memory has run out. */
struct places *places_open(void);
void places_close(struct places *places);

void places_fetch(struct places *places, struct overlap *overlap);

enum places_scope {
    PLACES_ALL,
    /* The new daemon is about to be heard. A voice that has only just begun here, and that the old daemon
     * never played, goes back to its start. */
    PLACES_ALL_AND_REWIND,
    PLACES_UNSTARTED, /* It is heard already, so only voices that have just come are moved. */
};

/* Moves the voices to where the old daemon has them. The scene must have been prepared or previewed, and must
 * be prepared again. */
void places_follow(const struct places *places, struct scene *scene, enum places_scope scope);
void places_follow_ducks(const struct places *places, struct scene *scene);
/* The voices have just been given sources. This makes each source go on from the old daemon's. */
void places_join(const struct places *places, struct scene *scene, struct mixer *mixer, struct seam_fade fade,
                 bool may_cut);
