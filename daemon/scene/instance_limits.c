#include "daemon/scene/instance_limits.h"

#include "daemon/scene/space.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_stop.h"

/* Once one batch of commands has searched this many voices for the quietest, the oldest is stolen instead.
 * Otherwise thousands of starts against a large limit would take longer than a block. */
enum { MAX_SEARCH_WORK = 16384 };
/* Up to this many voices that start in one block are admitted in exactly the order of their starts. */
enum { MAX_SORTED = 64 };

/* A voice that ends this soon after another starts does not count as overlapping it, because both times are
 * rounded to frames. */
#define OVERLAP_S 0.001

/* One limit that a new voice must pass: that of its clip, or that of a channel. */
struct limit {
    struct limit_group *group;
    uint64_t subtree; /* This mask has the channel and those within it. It is 0 for a clip. */
};

struct victim {
    struct voice *voice;
    double score; /* The voice with the lowest score is stolen. */
};

static bool is_full(const struct world *world, const struct limit *limit)
{
    int count = limit->subtree ? 0 : limit->group->count;
    for (uint64_t subtree = limit->subtree; subtree;)
        count += world->channels[mask_take(&subtree)].group.count;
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
            world_uncount_instance(voice);
    }
}

/* A scheduled voice is admitted a block or two before it starts. Voices that will have ended by then, such as
 * the note before it in a sequence, stop counting here so that they do not keep it out. */
static void look_ahead(struct scene *scene, struct world *world, const struct limit *limit, double start_s)
{
    if (start_s <= scene->time_s || !is_full(world, limit))
        return;
    if (!limit->subtree)
        leave_if_over_by(scene, limit->group, offsetof(struct voice, group_link), start_s);
    for (uint64_t subtree = limit->subtree; subtree;)
        leave_if_over_by(scene, &world->channels[mask_take(&subtree)].group,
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
            space_compute_sound(voice->world, voice, scene->time_s, &levels, &sound);
            score = (double)sound.dry;
        }
        scene->work++;
        if (!victim->voice || score < victim->score)
            *victim = (struct victim){voice, score};
        if (!quietest)
            return;
    }
}

static void steal_instance(struct scene *scene, struct world *world, const struct limit *limit)
{
    bool quietest = limit->group->steal == STEAL_QUIETEST && scene->work < MAX_SEARCH_WORK;
    struct victim victim = {0};
    if (!limit->subtree)
        search(scene, limit->group, offsetof(struct voice, group_link), quietest, &victim);
    for (uint64_t subtree = limit->subtree; subtree;)
        search(scene, &world->channels[mask_take(&subtree)].group, offsetof(struct voice, channel_link),
               quietest, &victim);
    voice_end(scene, victim.voice, END_STOLEN,
              limit->subtree ? "a newer voice took its place in the channel's limit"
                             : "a newer voice took its place in the clip's limit");
}

/* Lists the limits from the narrowest to the widest, because a voice that is stolen for one also makes room
 * in the next. */
static int list_limits(struct world *world, struct voice *voice, struct limit *limits)
{
    int count = 0;
    if (voice->group)
        limits[count++] = (struct limit){voice->group, 0};
    for (int number = voice->args.channel; number >= 0; number = (int)world->tree.parents[number]) {
        struct channel *channel = &world->channels[number];
        if (!channel->group.instances && channel->group.interval_s == 0)
            continue;
        uint64_t subtree = 0;
        for (int other = 0; other < LIMIT_CHANNELS; other++)
            subtree |= world->channels[other].ancestry & BIT(number) ? BIT(other) : 0;
        limits[count++] = (struct limit){&channel->group, subtree};
    }
    return count;
}

static const char *refusal(const struct scene *scene, const struct world *world, const struct limit *limit,
                           double start_s)
{
    if (fabs(start_s - limit->group->last_start_s) < limit->group->interval_s - 1.0 / scene->config.rate)
        return limit->subtree ? "it came too soon after the channel's last start"
                              : "it came too soon after the clip's last start";
    if (limit->group->steal == STEAL_NONE && is_full(world, limit))
        return limit->subtree ? "the channel is at its limit of instances"
                              : "the clip is at its limit of instances";
    return NULL;
}

const char *instance_limits_admit(struct scene *scene, struct voice *voice)
{
    struct world *world = voice->world;
    struct limit limits[LIMIT_CHANNELS + 1];
    int count = voice->args.restored ? 0 : list_limits(world, voice, limits);
    double start_s = voice_start_s(scene, voice);
    voice_enter_phase(voice, VOICE_ACTIVE);
    for (int i = 0; i < count; i++) {
        look_ahead(scene, world, &limits[i], start_s);
        const char *cause = refusal(scene, world, &limits[i], start_s);
        if (cause)
            return cause;
    }
    for (int i = 0; i < count; i++) {
        limits[i].group->last_start_s = start_s;
        if (is_full(world, &limits[i]))
            steal_instance(scene, world, &limits[i]);
    }
    voice->serial = ++scene->last_serial;
    world_count_instance(voice);
    return NULL;
}

static bool starts_before(const struct scene *scene, const struct voice *one, const struct voice *other)
{
    double lead_s = voice_start_s(scene, other) - voice_start_s(scene, one);
    return lead_s > 0 || (lead_s == 0 && one->serial < other->serial);
}

void instance_limits_queue(const struct scene *scene, struct voice *voice)
{
    struct list *queue = &voice->world->starting, *place = queue;
    for (int i = 0; i < MAX_SORTED && place->previous != queue; i++, place = place->previous)
        if (!starts_before(scene, voice, CONTAINER(place->previous, struct voice, work_link)))
            break;
    list_append(place, &voice->work_link);
}
