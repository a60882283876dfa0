#include "daemon/scene/instance_limits.h"

#include "daemon/scene/scene.h"
#include "daemon/scene/space.h"

/* Once the commands of one packet have searched so many voices for the quietest, the oldest goes instead.
 * Thousands of starts against a large limit would otherwise take longer than a block. */
enum { MAX_SEARCH_WORK = 16384 };
/* Up to so many voices that start in one block are admitted in exactly the order of their starts. */
enum { MAX_SORTED = 64 };

/* A voice that ends this soon after another starts does not overlap it. The times are rounded to frames. */
#define OVERLAP_S 0.001

/* One limit that a new voice meets: its clip's, or that of a channel over a whole family. */
struct limit {
    struct limit_group *group;
    uint64_t family; /* 0 for a clip */
};

struct victim {
    struct voice *voice;
    double score; /* the lowest goes */
};

void limit_group_init(struct limit_group *group)
{
    *group = (struct limit_group){.last_start_s = -INFINITY};
    list_init(&group->members);
}

static bool is_full(const struct world *world, const struct limit *limit)
{
    int count = limit->family ? 0 : limit->group->count;
    for (uint64_t family = limit->family; family;)
        count += world->channels[mask_take(&family)].group.count;
    return limit->group->instances && count >= limit->group->instances;
}

static struct voice *member_of(struct list *link, size_t link_offset)
{
    return (struct voice *)(void *)((char *)link - link_offset);
}

static void leave_if_over_by(struct scene *scene, struct limit_group *group, size_t link_offset,
                             double time_s)
{
    LIST_EACH (link, &group->members) {
        struct voice *voice = member_of(link, link_offset);
        if (scene->work++ >= MAX_SEARCH_WORK)
            return;
        if (voice_end_s(scene, voice) <= time_s + OVERLAP_S)
            groups_leave(voice);
    }
}

/* A scheduled voice is admitted a block or two ahead of its start. Voices that will have ended by then, such
 * as the note before it, are not in its way. */
static void look_ahead(struct scene *scene, struct world *world, const struct limit *limit, double start_s)
{
    if (start_s <= scene->time_s || !is_full(world, limit))
        return;
    if (!limit->family)
        leave_if_over_by(scene, limit->group, offsetof(struct voice, group_link), start_s);
    for (uint64_t family = limit->family; family;)
        leave_if_over_by(scene, &world->channels[mask_take(&family)].group,
                         offsetof(struct voice, channel_link), start_s);
}

static void search(struct scene *scene, struct limit_group *group, size_t link_offset, bool quietest,
                   struct victim *victim)
{
    LIST_EACH (link, &group->members) {
        struct voice *voice = member_of(link, link_offset);
        double score = (double)voice->serial;
        if (quietest) {
            struct levels levels;
            struct sound sound;
            space_hear(voice->world, voice, scene->time_s, &levels, &sound);
            score = (double)sound.dry;
        }
        scene->work++;
        if (!victim->voice || score < victim->score)
            *victim = (struct victim){voice, score};
        if (!quietest)
            return;
    }
}

static void make_room(struct scene *scene, struct world *world, const struct limit *limit)
{
    bool quietest = limit->group->steal == STEAL_QUIETEST && scene->work < MAX_SEARCH_WORK;
    struct victim victim = {0};
    if (!limit->family)
        search(scene, limit->group, offsetof(struct voice, group_link), quietest, &victim);
    for (uint64_t family = limit->family; family;)
        search(scene, &world->channels[mask_take(&family)].group, offsetof(struct voice, channel_link),
               quietest, &victim);
    voice_end(scene, victim.voice, END_STOLEN,
              limit->family ? "a newer voice took its place in the channel's limit"
                            : "a newer voice took its place in the clip's limit");
}

/* From the narrowest to the widest, as room made in one is room in the next. */
static int list_limits(struct world *world, struct voice *voice, struct limit *limits)
{
    int count = 0;
    if (voice->group)
        limits[count++] = (struct limit){voice->group, 0};
    for (int number = voice->args.channel; number >= 0; number = (int)world->tree.parents[number]) {
        struct channel *channel = &world->channels[number];
        if (!channel->group.instances && channel->group.interval_s == 0)
            continue;
        uint64_t family = 0;
        for (int other = 0; other < LIMIT_CHANNELS; other++)
            family |= world->channels[other].ancestry & BIT(number) ? BIT(other) : 0;
        limits[count++] = (struct limit){&channel->group, family};
    }
    return count;
}

static const char *refusal(const struct scene *scene, const struct world *world, const struct limit *limit,
                           double start_s)
{
    if (fabs(start_s - limit->group->last_start_s) < limit->group->interval_s - 1.0 / scene->config.rate)
        return limit->family ? "it came too soon after the channel's last start"
                             : "it came too soon after the clip's last start";
    if (limit->group->steal == STEAL_NONE && is_full(world, limit))
        return limit->family ? "the channel is at its limit of instances"
                             : "the clip is at its limit of instances";
    return NULL;
}

static void join(struct limit_group *group, struct list *link)
{
    list_append(&group->members, link);
    group->count++;
}

const char *groups_admit(struct scene *scene, struct voice *voice)
{
    struct world *world = voice->world;
    struct limit limits[LIMIT_CHANNELS + 1];
    int count = voice->args.restored ? 0 : list_limits(world, voice, limits);
    double start_s = voice_start_s(scene, voice);
    voice->awaits_admission = false;
    for (int i = 0; i < count; i++) {
        look_ahead(scene, world, &limits[i], start_s);
        const char *cause = refusal(scene, world, &limits[i], start_s);
        if (cause)
            return cause;
    }
    for (int i = 0; i < count; i++) {
        limits[i].group->last_start_s = start_s;
        if (is_full(world, &limits[i]))
            make_room(scene, world, &limits[i]);
    }
    voice->serial = ++scene->admissions;
    if (voice->group)
        join(voice->group, &voice->group_link);
    join(&world->channels[voice->args.channel].group, &voice->channel_link);
    return NULL;
}

static bool starts_before(const struct scene *scene, const struct voice *one, const struct voice *other)
{
    double lead_s = voice_start_s(scene, other) - voice_start_s(scene, one);
    return lead_s > 0 || (lead_s == 0 && one->serial < other->serial);
}

void groups_queue(const struct scene *scene, struct voice *voice)
{
    struct list *queue = &voice->world->starting, *place = queue;
    for (int i = 0; i < MAX_SORTED && place->previous != queue; i++, place = place->previous)
        if (!starts_before(scene, voice, CONTAINER(place->previous, struct voice, work_link)))
            break;
    list_append(place, &voice->work_link);
}

void groups_leave(struct voice *voice)
{
    voice->awaits_admission = false;
    if (list_is_empty(&voice->channel_link))
        return;
    voice->world->channels[voice->args.channel].group.count--;
    list_remove(&voice->channel_link);
    if (voice->group)
        voice->group->count--;
    list_remove(&voice->group_link);
}
