#include "protocol/rules/channel_tree.h"

#include <string.h>

void channel_tree_init(struct channel_tree *tree)
{
    *tree = (struct channel_tree){0};
    memset(tree->parents, -1, sizeof tree->parents);
}

bool channel_tree_check(const struct channel_tree *tree, const struct channel_args *args, struct fault *fault)
{
    if (HAS(args, CHANNEL_parent) && (channel_ancestry(tree, args->parent) & BIT(args->channel)))
        return fault_set(fault, FAULT_INVALID, "parent: channel %d cannot be part of %d, which is part of it",
                         (int)args->channel, (int)args->parent);
    return true;
}

static uint64_t with_bit(uint64_t mask, int bit, bool set)
{
    return set ? mask | BIT(bit) : mask & ~BIT(bit);
}

void channel_tree_apply(struct channel_tree *tree, const struct channel_args *args)
{
    if (HAS(args, CHANNEL_parent))
        tree->parents[args->channel] = (int8_t)args->parent;
    if (HAS(args, CHANNEL_paused))
        tree->paused = with_bit(tree->paused, args->channel, args->paused);
    if (HAS(args, CHANNEL_pausable))
        tree->unpausable = with_bit(tree->unpausable, args->channel, !args->pausable);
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
        family = with_bit(family, other, channel_ancestry(tree, other) & BIT(channel));
    return family;
}

bool voice_is_paused(const struct channel_tree *tree, uint64_t ancestry, bool world_paused,
                     enum voice_kind kind, const struct voice_args *voice)
{
    if (voice->paused || (tree->paused & ancestry))
        return true;
    return world_paused && !(tree->unpausable & ancestry) && (!kind_is_stream(kind) || voice->hold);
}

bool voice_is_dropped(const struct channel_tree *tree, bool world_paused, enum voice_kind kind,
                      const struct voice_args *voice)
{
    return world_paused && kind == KIND_ONE_SHOT && !voice->hold && !voice->restored &&
           !(tree->unpausable & channel_ancestry(tree, voice->channel));
}

bool duck_check(const struct duck_args *duck, struct fault *fault)
{
    return duck->channel != duck->by || fault_set(fault, FAULT_INVALID, "by: a channel cannot duck itself");
}
