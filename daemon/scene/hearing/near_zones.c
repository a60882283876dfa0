#include "daemon/scene/hearing/near_zones.h"

#include "daemon/scene/hearing/zone_mix.h"

#include <string.h>
#include <sys/param.h>

/* A zone that sounds counts as this much nearer, so that two zones do not keep swapping. */
#define NEAR_ZONE_BONUS 0.9f

/* The work of giving the near zones their rooms, and of mixing them for the listeners. */
enum { WORK_ROOMS = 256, WORK_MIX = 64 };

struct contender {
    float gap; /* This is the distance from the nearest listener to where the zone's blend begins. */
    struct zone_row *row;
};

/* Of the zones that reach a listener, the smallest come first, because they are the ones that are heard. */
static bool comes_before(struct contender one, struct contender other)
{
    return one.gap != other.gap ? one.gap < other.gap : one.row->shape.volume < other.row->shape.volume;
}

static float gap_to(const struct zones *zones, const struct zone_shape *shape)
{
    float distance = INFINITY;
    for (uint64_t active = zones->active_listeners; active;)
        distance = lesser(distance, zone_distance(shape, zones->listener_places[mask_take(&active)]));
    return greater(distance - shape->blend, 0);
}

/* Sorts the nearest zones into `nearest`, and returns how many there are. */
static int find_nearest(struct zones *zones, struct contender nearest[NEAR_ZONES])
{
    int count = 0;
    for (struct zone_row *row = zones->rows; row < zones->rows + zones->count; row++) {
        struct contender next = {gap_to(zones, &row->shape) * (row->is_near ? NEAR_ZONE_BONUS : 1), row};
        row->is_near = false;
        if (count == NEAR_ZONES && !comes_before(next, nearest[count - 1]))
            continue;
        count = MIN(count + 1, NEAR_ZONES);
        int at = count - 1;
        for (; at > 0 && comes_before(next, nearest[at - 1]); at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = next;
    }
    return count;
}

static int find_key(const uint64_t *keys, int count, uint64_t key)
{
    for (int i = 0; i < count; i++)
        if (keys[i] == key)
            return i;
    return -1;
}

/* Lists the nearest zones, but none that would bring one reverb too many. Returns their number. */
static int choose(struct zones *zones, const struct zone *chosen[NEAR_ZONES])
{
    struct contender nearest[NEAR_ZONES];
    uint64_t keys[SOUNDING_REVERBS];
    int found = find_nearest(zones, nearest), count = 0, key_count = 0;
    for (int i = 0; i < found; i++) {
        const struct zone *zone = nearest[i].row->zone;
        if (zone->reverb_key && find_key(keys, key_count, zone->reverb_key) < 0) {
            if (key_count == SOUNDING_REVERBS)
                continue;
            keys[key_count++] = zone->reverb_key;
        }
        nearest[i].row->is_near = true;
        chosen[count++] = zone;
    }
    return count;
}

/* Returns the room that plays the zone's reverb, or -1. */
static int find_room(const struct zones *zones, const struct zone *zone)
{
    return zone->reverb_key ? find_key(zones->room_keys, ROOMS, zone->reverb_key) : ROOM_DRY;
}

/* A zone that was near already keeps its rooms. Any other has none yet, which -1 stands for. */
static void replace_near(struct zones *zones, const struct zone **chosen, int count, double now_s)
{
    struct near_zone next[NEAR_ZONES];
    for (int i = 0; i < count; i++) {
        struct near_zone *near = &next[i];
        *near = (struct near_zone){.id = chosen[i]->id, .room = -1, .change = fade_steady(1)};
        for (int before = 0; before < zones->near_count; before++)
            if (zones->near[before].id == near->id)
                *near = zones->near[before];
        near->shape = chosen[i]->shape;
        near->old_room = fade_is_over(&near->change, now_s) ? ROOM_DRY : near->old_room;
    }
    memcpy(zones->near, next, (size_t)count * sizeof *next);
    zones->near_count = count;
}

/* Returns a mask of the rooms that near zones play in or are about to, leaving out the present
 * rooms of the zones in the mask `except`. */
static uint64_t rooms_in_use(const struct zones *zones, const int *wanted, uint64_t except)
{
    uint64_t rooms = 0;
    for (int i = 0; i < zones->near_count; i++) {
        const struct near_zone *near = &zones->near[i];
        rooms |= BIT(near->old_room) | (wanted[i] < 0 ? 0 : BIT(wanted[i])) |
                 (near->room < 0 || (except & BIT(i)) ? 0 : BIT(near->room));
    }
    return rooms;
}

/* The room that has been idle for longest is the likeliest to have rung out. Returns -1 if none is idle. */
static int find_idle_room(const struct zones *zones, uint64_t in_use)
{
    int found = -1;
    for (int room = 0; room < ROOMS; room++)
        if (!(in_use & BIT(room)) && (found < 0 || zones->room_used_at[room] < zones->room_used_at[found]))
            found = room;
    return found;
}

/* If all the zones of a room change alike, the room changes as a client's slot would. So a game may change a
 * zone in every frame without using up the rooms. Returns -1 while crossfades hold them all. */
static int furnish_room(struct world *world, const struct zone **chosen, const int *wanted, int index,
                        double now_s)
{
    struct zones *zones = world->zones;
    const struct zone *zone = chosen[index];
    struct effect reverb = zone->reverb;
    uint64_t alike = 0;
    for (int i = 0; i < zones->near_count; i++)
        alike |= chosen[i]->reverb_key == zone->reverb_key ? BIT(i) : 0;
    int room = zones->near[index].room;
    uint64_t in_use = rooms_in_use(zones, wanted, alike);
    if (room < 0 || room == ROOM_DRY || (in_use & BIT(room))) {
        room = find_idle_room(zones, in_use);
        reverb.args.fade = 0;
        reverb.args.present = 0;
    }
    if (room >= 0) {
        reverb.args.effect = LIMIT_EFFECTS + room;
        zones->room_keys[room] = zone->reverb_key;
        world_set_effect(world, &reverb, now_s);
    }
    return room;
}

/* A zone that turns back to its old reverb in the middle of a crossfade goes on from where that is. */
static void move_in(struct zones *zones, struct near_zone *near, const struct effect_args *how, int room,
                    double now_s)
{
    if (near->room >= 0 && near->room != room) {
        float from = room == near->old_room ? 1 - fade_value(&near->change, now_s) : 0;
        near->change = (struct fade){from, 1, HAS(how, EFFECT_fade_at) ? how->fade_at : now_s, how->fade};
        near->old_room = near->room;
    }
    near->room = room;
    zones->fading_until_s = MAX(zones->fading_until_s, fade_end_s(&near->change));
}

static void give_rooms(struct world *world, const struct zone **chosen, double now_s)
{
    struct zones *zones = world->zones;
    int wanted[NEAR_ZONES];
    for (int i = 0; i < zones->near_count; i++)
        wanted[i] = find_room(zones, chosen[i]);
    zones->fading_until_s = -INFINITY;
    for (int i = 0; i < zones->near_count; i++) {
        struct near_zone *near = &zones->near[i];
        int room = find_room(zones, chosen[i]);
        if (room < 0 && (room = furnish_room(world, chosen, wanted, i, now_s)) < 0) {
            room = near->room < 0 ? ROOM_DRY : near->room;
            zones->has_changed = true;
        }
        move_in(zones, near, &chosen[i]->reverb.args, room, now_s);
    }
    for (uint64_t rooms = rooms_in_use(zones, wanted, 0) & (BIT(ROOMS) - 1); rooms;)
        zones->room_used_at[mask_take(&rooms)] = zones->choices;
}

/* Returns whether a listener has moved, come or gone. */
static bool follow_listeners(struct zones *zones, const struct listeners *listeners)
{
    bool changed = zones->active_listeners != listeners->active;
    zones->active_listeners = listeners->active;
    for (int index = 0; index < LIMIT_LISTENERS; index++) {
        changed |= !vec3_equal(zones->listener_places[index], listeners->all[index].args.position);
        zones->listener_places[index] = listeners->all[index].args.position;
    }
    return changed;
}

int near_zones_update(const struct scene *scene, struct world *world)
{
    struct zones *zones = world->zones;
    int work = WORK_MIX;
    if (follow_listeners(zones, &world->listeners) || zones->has_changed) {
        const struct zone *chosen[NEAR_ZONES];
        int count = choose(zones, chosen);
        zones->has_changed = false;
        zones->choices++;
        replace_near(zones, chosen, count, scene->time_s);
        give_rooms(world, chosen, scene->time_s);
        zone_mix_order(zones);
        work += WORK_ROOMS + zones->count * (2 + (int)mask_count(zones->active_listeners)) / 2;
    } else if (zones->mixed_s >= zones->fading_until_s) {
        return 0;
    }
    zones->mixed_s = scene_block_end_s(scene);
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        zones->at_listeners[index] = zone_mix_at(zones, zones->listener_places[index]);
    world->sounds_changed = true;
    return work;
}
