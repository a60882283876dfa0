#include "daemon/mixer/placement.h"

/* A client must be 6 dB louder than another to take its device, so that two do not keep swapping. */
#define OWNER_POWER_BONUS 4

static bool has_room(struct submixes *submixes)
{
    int owned = -submix_loopback_count(submixes_shared(submixes));
    LIST_EACH (link, submixes_in_use(submixes))
        owned += submix_loopback_count(submix_of(link));
    return owned < OWN_LOOPBACKS;
}

struct loopback *placement_home(struct submixes *submixes, struct loopback_stock *stock,
                                struct submix *submix, int mode)
{
    if (!submix->shares && !submix->loopbacks[mode] && !has_room(submixes))
        submix->shares = true;
    struct submix *host = submix->shares ? submixes_take_shared(submixes) : submix;
    if (!host->loopbacks[mode])
        host->loopbacks[mode] = loopback_stock_take(stock, mode);
    return host->loopbacks[mode];
}

struct loopback *placement_stand_in(struct submixes *submixes, struct loopback_stock *stock,
                                    struct submix *submix, int mode)
{
    static const int nearest_first[LOOPBACK_MODES] = {0, MODE_MANY_SENDS, MODE_HRTF,
                                                      MODE_HRTF | MODE_MANY_SENDS};
    struct loopback *found = NULL;
    for (int i = 1; !found && i < LOOPBACK_MODES; i++)
        found = placement_home(submixes, stock, submix, mode ^ nearest_first[i]);
    LIST_EACH (link, submixes_in_use(submixes))
        for (int i = 0; !found && i < LOOPBACK_MODES; i++)
            found = submix_of(link)->loopbacks[mode ^ nearest_first[i]];
    return found;
}

/* Estimates the power of the voices that need a device. The shared submix's meter cannot tell clients
 * apart. */
static float power_of(const struct world *world, int64_t now)
{
    float power = 0;
    LIST_EACH (link, &world->real) {
        const struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        float level = voice->source->loopback
                          ? voice->sound.level * sample_reader_peak(voice, voice_place(voice, now))
                          : 0;
        power += level * level;
    }
    return power;
}

void placement_rebalance(struct submixes *submixes, int64_t now)
{
    struct submix *loudest_sharer = NULL, *quietest_owner = NULL;
    float loudest = 0, quietest = INFINITY;
    LIST_EACH (link, submixes_in_use(submixes)) {
        struct submix *submix = submix_of(link);
        float power = submix->world && submix->shares ? power_of(submix->world, now) : 0;
        loudest_sharer = power > loudest ? submix : loudest_sharer;
        loudest = fmaxf(power, loudest);
    }
    if (!loudest_sharer)
        return;
    if (has_room(submixes)) {
        loudest_sharer->shares = false;
        return;
    }
    LIST_EACH (link, submixes_in_use(submixes)) {
        struct submix *submix = submix_of(link);
        bool owns = submix->world && !submix->shares && submix_loopback_count(submix);
        float power = owns ? power_of(submix->world, now) : INFINITY;
        quietest_owner = power < quietest ? submix : quietest_owner;
        quietest = fminf(power, quietest);
    }
    if (quietest_owner && loudest > OWNER_POWER_BONUS * quietest)
        quietest_owner->shares = true;
}
