/* Which meters and levels the game reads, and the daemon's newest reading of them. Reading one is what turns
 * it on, and it lapses when the game stops. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/mix.h"

struct metered_voice {
    uint64_t id;
    float level;
    bool was_read;
};

/* It starts as all zero. The fields named `read` say what the game has read since `checked_s`. */
struct meters {
    bool is_on, was_read;
    double checked_s; /* on the game's clock, as is the reading's `at` */
    uint64_t channels, read_channels;
    int voice_count;
    struct metered_voice voices[LIMIT_METERED_VOICES];
    struct reading_args reading; /* without its lists */
    float channel_levels[LIMIT_CHANNELS];
};

/* Each of these notes that the game reads something, and returns whether the daemon must be told. */
bool meters_want(struct meters *meters, struct mix *mix);
bool meters_want_channel(struct meters *meters, struct mix *mix, int channel);
/* The caller must have seen that meters_have_room. */
bool meters_want_voice(struct meters *meters, struct mix *mix, uint64_t id);
/* Says whether this voice's level can be read. Voices that have ended make room. */
bool meters_have_room(struct meters *meters, const struct context *context, uint64_t id);
/* Returns NULL unless the game reads this voice's level. */
struct metered_voice *meters_find_voice(struct meters *meters, uint64_t id);

/* Says whether the reading still describes the present. The daemon sends none during a long silence. */
bool meters_are_fresh(const struct meters *meters, struct context *context);

/* Turns off what the game has stopped reading, and returns whether the daemon must be told. */
bool meters_lapse(struct meters *meters, struct mix *mix);
