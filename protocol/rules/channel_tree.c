#include "protocol/rules/channel_tree.h"

#include <string.h>

void channel_tree_init(struct channel_tree *tree)
{
    *tree = (struct channel_tree){0};
    memset(tree->parents, -1, sizeof tree->parents);
}

uint64_t channel_ancestry(const struct channel_tree *tree, int channel)
{
    uint64_t ancestry = 0;
    for (; channel >= 0; channel = (int)tree->parents[channel])
        ancestry |= BIT(channel);
    return ancestry;
}

uint64_t channel_family(const struct channel_tree *tree, int channel)
{
    uint64_t family = 0;
    for (int other = 0; other < LIMIT_CHANNELS; other++)
        family = mask_with(family, other, channel_ancestry(tree, other) & BIT(channel));
    return family;
}

bool voice_is_paused(const struct channel_tree *tree, uint64_t ancestry, bool world_paused,
                     struct pause_traits voice)
{
    if (voice.paused || (tree->paused & ancestry))
        return true;
    return world_paused && !(tree->unpausable & ancestry) && (!kind_is_stream(voice.kind) || voice.hold);
}

bool voice_is_dropped(const struct channel_tree *tree, int channel, bool world_paused,
                      struct pause_traits voice)
{
    return world_paused && voice.kind == KIND_ONE_SHOT && !voice.hold && !voice.restored &&
           !(tree->unpausable & channel_ancestry(tree, channel));
}
