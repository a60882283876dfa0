#include "daemon/scene/trims.h"

#include "daemon/scene/budget.h"

#include <sys/param.h>

const char *trims_why_silent(const struct world *world, int channel)
{
    const struct trims *trims = &world->trims;
    uint64_t ancestry = world->channels[channel].ancestry;
    if (trims->muted & ancestry)
        return "the operator has muted its channel";
    return trims->soloed && !(trims->soloed & ancestry) ? "the operator has soloed another channel" : NULL;
}

void trims_resolve(struct scene *scene, struct world *world)
{
    const struct trims *trims = &world->trims;
    if (!(trims->trimmed | trims->muted | trims->soloed))
        return;
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        uint64_t trimmed = channel->ancestry & trims->trimmed;
        budget_charge(scene, 1 + (int)mask_count(trimmed) / CHANNELS_A_WORK);
        double product = 1;
        while (trimmed)
            product *= (double)trims->gains[mask_take(&trimmed)];
        float gain = (float)MIN(product, 1e6);
        world->channel_levels[number] *= gain;
        channel->trim = trims_why_silent(world, number) ? 0 : gain;
    }
}
