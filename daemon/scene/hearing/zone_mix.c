#include "daemon/scene/hearing/zone_mix.h"

#include "daemon/scene/hearing/nearest_listener.h"

#include <sys/param.h>

/* A zone replaces one that has this many times its volume, even if it sticks out of that one. */
#define MUCH_LARGER 2

/* Compares the boxes that bound the two shapes. */
static bool lies_within(const struct zone_shape *inner, const struct zone_shape *outer)
{
    struct vec3 shift = vec3_minus(inner->centre, outer->centre);
    struct vec3 spare = vec3_minus(outer->half_size, inner->half_size);
    float more = outer->radius - inner->radius;
    return fabsf(shift.x) <= spare.x + more && fabsf(shift.y) <= spare.y + more &&
           fabsf(shift.z) <= spare.z + more;
}

static bool replaces(const struct zone_shape *one, const struct zone_shape *other)
{
    return one->volume < other->volume &&
           (one->volume * MUCH_LARGER <= other->volume || lies_within(one, other));
}

void zone_mix_order(struct zones *zones)
{
    for (struct near_zone *near = zones->near; near < zones->near + zones->near_count; near++) {
        near->yields_to = 0;
        for (int i = 0; i < zones->near_count; i++)
            near->yields_to |= replaces(&zones->near[i].shape, &near->shape) ? BIT(i) : 0;
    }
}

/* Returns 1 inside the shape, and 0 beyond its blend. The curve between is flat at both ends, so that the
 * gains, which are its square roots, do not set in abruptly. */
static float reach_of(const struct zone_shape *shape, struct vec3 point)
{
    float distance = zone_distance(shape, point);
    if (distance >= shape->blend)
        return distance == 0;
    float inward = 1 - distance / shape->blend;
    return inward * inward * (3 - 2 * inward);
}

/* Each zone has what the zones that replace it leave over, and the outside has what they all leave. */
struct room_shares zone_mix_at(const struct zones *zones, struct vec3 point)
{
    float reaches[NEAR_ZONES], covered = 0;
    uint64_t reaching = 0;
    for (int i = 0; i < zones->near_count; i++) {
        covered += reaches[i] = reach_of(&zones->near[i].shape, point);
        reaching |= reaches[i] > 0 ? BIT(i) : 0;
    }
    struct room_shares shares = {0};
    float total = shares.of[ROOM_OUTSIDE] = greater(1 - covered, 0);
    for (uint64_t left = reaching; left;) {
        int i = mask_take(&left);
        const struct near_zone *near = &zones->near[i];
        float open = 1;
        for (uint64_t others = near->yields_to & reaching; others;)
            open -= reaches[mask_take(&others)];
        float share = reaches[i] * greater(open, 0), changed = fade_value(&near->change, zones->mixed_s);
        shares.of[near->room] += share * changed;
        shares.of[near->old_room] += share * (1 - changed);
        total += share;
    }
    for (int room = 0; total != 1 && room <= ROOM_OUTSIDE; room++)
        shares.of[room] /= total;
    return shares;
}

static struct vec3 place_in_world(const struct listener_frame *listener, const struct voice_args *args)
{
    struct vec3 at = args->position.at;
    if (!args->relative)
        return at;
    return vec3_plus(vec3_plus(listener->args.position, vec3_scaled(listener->right, at.x)),
                     vec3_plus(vec3_scaled(listener->up, at.y), vec3_scaled(listener->back, at.z)));
}

/* Keeps the list sorted, and returns its new length. */
static int add_feed(struct zone_feed *feeds, int count, struct zone_feed feed)
{
    if (count == ZONE_FEEDS && feed.gain <= feeds[count - 1].gain)
        return count;
    count = MIN(count + 1, ZONE_FEEDS);
    int at = count - 1;
    for (; at > 0 && feed.gain > feeds[at - 1].gain; at--)
        feeds[at] = feeds[at - 1];
    feeds[at] = feed;
    return count;
}

int zone_mix_feeds(const struct world *world, const struct voice *voice, struct zone_feed feeds[ZONE_FEEDS])
{
    const struct zones *zones = world->zones;
    struct hearing hearing = nearest_listener_hearing(&world->listeners, voice);
    struct room_shares shares =
        zone_mix_at(zones, place_in_world(&world->listeners.all[hearing.listener], &voice->args));
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        for (int room = 0; hearing.shares[index] > 0 && room <= ROOM_OUTSIDE; room++)
            shares.of[room] += hearing.shares[index] * zones->at_listeners[index].of[room];
    int count = 0;
    for (int room = 0; room <= ROOM_OUTSIDE; room++) {
        int effect = room == ROOM_OUTSIDE ? 0 : LIMIT_EFFECTS + room;
        if (room != ROOM_DRY && shares.of[room] > 0)
            count = add_feed(feeds, count, (struct zone_feed){effect, sqrtf(shares.of[room] / 2)});
    }
    return count;
}

uint64_t zone_mix_source(const struct world *world, const struct voice *voice, int effect)
{
    const struct zones *zones = world->zones;
    const struct listener_frame *listener =
        &world->listeners.all[nearest_listener_hearing(&world->listeners, voice).listener];
    int room = effect - LIMIT_EFFECTS;
    uint64_t id = 0;
    float least = INFINITY;
    for (const struct near_zone *near = zones->near; near < zones->near + zones->near_count; near++) {
        float distance = lesser(zone_distance(&near->shape, place_in_world(listener, &voice->args)),
                                zone_distance(&near->shape, listener->args.position));
        if ((near->room == room || near->old_room == room) && distance < least) {
            least = distance;
            id = near->id;
        }
    }
    return id;
}
