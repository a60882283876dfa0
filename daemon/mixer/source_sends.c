#include "daemon/mixer/source_sends.h"

#include <sys/param.h>

/* Gives an OpenAL slot a send, unless it has one. A send that joins a crossfade starts from where the other
 * is. */
static void connect(struct source *source, int send_count, const struct sound_send *wanted, ALuint slot,
                    bool begins)
{
    struct source_send fresh = {.slot = slot,
                                .effect = wanted->effect,
                                .level = {begins ? wanted->gain : 0, wanted->gain_hf, wanted->gain_lf, 0}};
    for (uint64_t used = source->used_sends; used;) {
        const struct source_send *send = &source->sends[mask_take(&used)];
        if (send->effect == wanted->effect && send->slot == slot)
            return;
        if (send->effect == wanted->effect)
            fresh.level = send->level;
    }
    uint64_t unused = (BIT(send_count) - 1) & ~(uint64_t)source->used_sends;
    if (!unused)
        return;
    int number = mask_take(&unused);
    fresh.applied = source->sends[number].applied;
    source->sends[number] = fresh;
    source->used_sends |= (uint8_t)BIT(number);
}

/* Returns whether the send is still needed. It is given up only after a silent block. */
static bool follow(const struct source *source, struct source_send *send, const struct sound_send *wanted,
                   const struct effect_route *route, int fade_blocks)
{
    int side = route->slots[1] == send->slot;
    if (route->slots[side] != send->slot || (!wanted && send->level.gain == 0))
        return false;
    send->weight = route->weights[side];
    struct filter target = wanted ? (struct filter){wanted->gain, wanted->gain_hf, wanted->gain_lf, 0}
                                  : (struct filter){0, send->level.gain_hf, send->level.gain_lf, 0};
    source_slew_filter(source, &send->level, &target, fade_blocks);
    return true;
}

float source_sends_follow(struct source *source, const struct source_setup *setup, const struct sound *sound,
                          const struct effect_route *routes, int fade_blocks, bool begins)
{
    /* Every effect's current slot comes before any that is fading away. */
    for (int side = 0; side < 2; side++)
        for (const struct sound_send *wanted = sound->sends; wanted < sound->sends + sound->send_count;
             wanted++)
            if (routes[wanted->effect].slots[side])
                connect(source, setup->sends, wanted, routes[wanted->effect].slots[side], begins);
    float largest = 0;
    for (uint64_t used = source->used_sends; used;) {
        int number = mask_take(&used);
        struct source_send *send = &source->sends[number];
        if (follow(source, send, sound_find_send(sound, send->effect), &routes[send->effect], fade_blocks))
            largest = MAX(largest, send->level.gain);
        else
            source->used_sends &= (uint8_t)~BIT(number);
    }
    return largest;
}
