/* How channels nest and pause, which the library must know as well as the daemon. Any thread. */
#pragma once

#include "protocol/wire/messages.h"

/* One bit a channel in each mask. All zero is not valid: use channel_tree_init. */
struct channel_tree {
    int8_t parents[LIMIT_CHANNELS]; /* -1 for none */
    uint64_t paused, unpausable;    /* each channel's own setting */
};

enum voice_kind { KIND_ONE_SHOT, KIND_LOOP, KIND_FILE_STREAM, KIND_FED_STREAM };

static inline bool kind_is_stream(enum voice_kind kind)
{
    return kind == KIND_FILE_STREAM || kind == KIND_FED_STREAM;
}

void channel_tree_init(struct channel_tree *tree);

/* Refuses a parent that would put the channel inside itself. */
bool channel_tree_check(const struct channel_tree *tree, const struct channel_args *args,
                        struct fault *fault);
void channel_tree_apply(struct channel_tree *tree, const struct channel_args *args);

/* The channel and all that it is part of. */
uint64_t channel_ancestry(const struct channel_tree *tree, int channel);
/* The channel and all that are part of it. */
uint64_t channel_family(const struct channel_tree *tree, int channel);

/* Whether a voice stands still because it, a channel or the world is paused. */
bool voice_is_paused(const struct channel_tree *tree, uint64_t ancestry, bool world_paused,
                     enum voice_kind kind, const struct voice_args *voice);

/* Whether a paused world drops this new voice. */
bool voice_is_dropped(const struct channel_tree *tree, bool world_paused, enum voice_kind kind,
                      const struct voice_args *voice);

/* Refuses a rule by which a channel would duck itself. */
bool duck_check(const struct duck_args *duck, struct fault *fault);
