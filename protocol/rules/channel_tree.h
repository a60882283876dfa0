/* How channels nest, and which voices a pause holds. The library must know this as well as the daemon, to
 * keep time in an outage. Any thread. */
#pragma once

#include "protocol/base/limits.h"
#include "protocol/base/mask.h"

/* Start from channel_tree_init. Each mask has one bit for each channel. */
struct channel_tree {
    int8_t parents[LIMIT_CHANNELS]; /* -1 for none */
    uint64_t paused, unpausable;    /* each channel's own setting */
};

enum voice_kind { KIND_ONE_SHOT, KIND_LOOP, KIND_FILE_STREAM, KIND_FED_STREAM };

/* What it is about a voice that decides how pauses treat it. The flags are its properties of those names. */
struct pause_traits {
    enum voice_kind kind;
    bool paused, hold, restored;
};

static inline bool kind_is_stream(enum voice_kind kind)
{
    return kind == KIND_FILE_STREAM || kind == KIND_FED_STREAM;
}

void channel_tree_init(struct channel_tree *tree);

/* A channel's ancestry is the channel itself, its parent, that one's parent, and so on. */
uint64_t channel_ancestry(const struct channel_tree *tree, int channel);
/* A channel's family is the channel itself and every channel that lies within it. */
uint64_t channel_family(const struct channel_tree *tree, int channel);

/* Whether a voice stands still, because it, a channel in its ancestry or the world is paused. */
bool voice_is_paused(const struct channel_tree *tree, uint64_t ancestry, bool world_paused,
                     struct pause_traits voice);

/* Whether a paused world drops this new voice instead of holding it. */
bool voice_is_dropped(const struct channel_tree *tree, int channel, bool world_paused,
                      struct pause_traits voice);
