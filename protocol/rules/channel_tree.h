/* How channels nest, and which voices a pause holds. The library needs these rules as well as the daemon,
 * because it keeps each voice's time by itself while there is no daemon. Any thread may call these
 * functions. */
#pragma once

#include "protocol/base/limits.h"
#include "protocol/base/mask.h"

/* Initialise it with channel_tree_init. Each mask has one bit for each channel. */
struct channel_tree {
    int8_t parents[LIMIT_CHANNELS]; /* -1 for none */
    uint64_t paused, unpausable;    /* each channel's own setting, not what it inherits */
};

enum voice_kind { KIND_ONE_SHOT, KIND_LOOP, KIND_FILE_STREAM, KIND_FED_STREAM };

/* The facts about a voice that decide how pauses treat it. The flags are the voice's properties of the same
 * names. */
struct pause_traits {
    enum voice_kind kind;
    bool paused, hold, restored;
};

static inline bool kind_is_stream(enum voice_kind kind)
{
    return kind == KIND_FILE_STREAM || kind == KIND_FED_STREAM;
}

void channel_tree_init(struct channel_tree *tree);

/* Returns a mask of the channel itself, its parent, that one's parent, and so on. */
uint64_t channel_ancestry(const struct channel_tree *tree, int channel);
/* Returns a mask of the channel itself and every channel that lies within it. */
uint64_t channel_family(const struct channel_tree *tree, int channel);

/* Says whether a voice is held, because the voice itself, a channel in its ancestry or the world is
 * paused. */
bool voice_is_paused(const struct channel_tree *tree, uint64_t ancestry, bool world_paused,
                     struct pause_traits voice);

/* Says whether a paused world refuses this new voice instead of holding it. */
bool voice_is_dropped(const struct channel_tree *tree, int channel, bool world_paused,
                      struct pause_traits voice);
