#include "daemon/scene/instance_limits.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/space.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_stop.h"

/* One new voice has at most this many others looked at, the oldest first, to find the quietest or those that
 * are about to end. */
enum { SEARCHED_A_VOICE = 1024 };
/* Up to this many voices that start in one block are admitted in exactly the order of their starts. */
enum { MAX_SORTED = 64 };

/* A voice that ends this soon after another starts does not count as overlapping it, because both times are
 * rounded to frames. */
#define OVERLAP_S 0.001

/* One limit that a new voice must pass: that of its clip, or that of a channel. */
struct limit {
    struct limit_group *group;
    const int *count;
    uint64_t subtree; /* This mask has the channel and those within it. It is 0 for a clip. */
};

/* The admission of one voice. */
struct admission {
    struct scene *scene;
    struct world *world;
    int search_left;
};

struct victim {
    struct voice *voice;
    double score; /* The voice with the lowest score is stolen. */
};

static bool is_full(const struct limit *limit)
{
    return limit->group->instances && *limit->count >= limit->group->instances;
}

static bool may_search(const struct admission *admission)
{
    return admission->search_left > 0 && admission->world->search_left > 0;
}

static void count_search(struct admission *admission)
{
    admission->search_left--;
    admission->world->search_left--;
    budget_charge(admission->scene, WORK_REFRESH);
}

static struct voice *member_of(struct list *link, size_t link_offset)
{
    return (struct voice *)(void *)((char *)link - link_offset);
}

static void leave_if_over_by(struct admission *admission, struct limit_group *group, size_t link_offset,
                             double time_s)
{
    LIST_EACH (link, &group->members) {
        struct voice *voice = member_of(link, link_offset);
        if (!may_search(admission))
            return;
        count_search(admission);
        if (voice_end_s(admission->scene, voice) <= time_s + OVERLAP_S)
            world_uncount_instance(voice);
    }
}

/* A scheduled voice is admitted a block or two before it starts. Voices that will have ended by then, such as
 * the note before it in a sequence, stop counting here so that they do not keep it out. */
static void look_ahead(struct admission *admission, const struct limit *limit, double start_s)
{
    if (start_s <= admission->scene->time_s || !is_full(limit))
        return;
    budget_charge(admission->scene, (int)mask_count(limit->subtree) / CHANNELS_A_WORK);
    if (!limit->subtree)
        leave_if_over_by(admission, limit->group, offsetof(struct voice, group_link), start_s);
    for (uint64_t subtree = limit->subtree; subtree && may_search(admission);)
        leave_if_over_by(admission, &admission->world->channels[mask_take(&subtree)].group,
                         offsetof(struct voice, channel_link), start_s);
}

static void search(struct admission *admission, struct limit_group *group, size_t link_offset, bool quietest,
                   struct victim *victim)
{
    LIST_EACH (link, &group->members) {
        struct voice *voice = member_of(link, link_offset);
        double score = (double)voice->serial;
        if (quietest) {
            struct levels levels;
            struct sound sound;
            space_estimate_sound(voice->world, voice, admission->scene->time_s, &levels, &sound);
            score = (double)sound.own_level;
            count_search(admission);
        }
        if (!victim->voice || score < victim->score)
            *victim = (struct victim){voice, score};
        if (!quietest || !may_search(admission))
            return;
    }
}

static void steal_instance(struct admission *admission, const struct limit *limit)
{
    bool quietest = limit->group->steal == STEAL_QUIETEST && may_search(admission);
    struct victim victim = {0};
    budget_charge(admission->scene, (int)mask_count(limit->subtree) / 4);
    if (!limit->subtree)
        search(admission, limit->group, offsetof(struct voice, group_link), quietest, &victim);
    for (uint64_t subtree = limit->subtree; subtree;)
        search(admission, &admission->world->channels[mask_take(&subtree)].group,
               offsetof(struct voice, channel_link), quietest, &victim);
    voice_end(admission->scene, victim.voice, END_STOLEN,
              limit->subtree ? "a newer voice took its place in the channel's limit"
                             : "a newer voice took its place in the clip's limit");
}

/* Lists the limits from the narrowest to the widest, because a voice that is stolen for one also makes room
 * in the next. */
static int list_limits(struct world *world, struct voice *voice, struct limit *limits)
{
    int count = 0;
    if (voice->group)
        limits[count++] = (struct limit){voice->group, &voice->group->count, 0};
    for (int number = voice->args.channel; number >= 0; number = (int)world->tree.parents[number]) {
        struct channel *channel = &world->channels[number];
        if (channel->group.instances || channel->group.interval_s != 0)
            limits[count++] = (struct limit){&channel->group, &channel->family_count, channel->family};
    }
    return count;
}

static const char *refusal(const struct scene *scene, const struct limit *limit, double start_s)
{
    if (fabs(start_s - limit->group->last_start_s) < limit->group->interval_s - 1.0 / scene->config.rate)
        return limit->subtree ? "it came too soon after the channel's last start"
                              : "it came too soon after the clip's last start";
    if (limit->group->steal == STEAL_NONE && is_full(limit))
        return limit->subtree ? "the channel is at its limit of instances"
                              : "the clip is at its limit of instances";
    return NULL;
}

const char *instance_limits_admit(struct scene *scene, struct voice *voice)
{
    struct world *world = voice->world;
    struct admission admission = {scene, world, SEARCHED_A_VOICE};
    struct limit limits[LIMIT_CHANNELS + 1];
    int count = voice->args.restored ? 0 : list_limits(world, voice, limits);
    double start_s = voice_start_s(scene, voice);
    budget_charge(scene, (count + (int)mask_count(world->channels[voice->args.channel].ancestry)) / 2);
    voice_enter_phase(voice, VOICE_ACTIVE);
    for (int i = 0; i < count; i++) {
        look_ahead(&admission, &limits[i], start_s);
        const char *cause = refusal(scene, &limits[i], start_s);
        if (cause)
            return cause;
    }
    for (int i = 0; i < count; i++) {
        limits[i].group->last_start_s = start_s;
        if (is_full(&limits[i]))
            steal_instance(&admission, &limits[i]);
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

void instance_limits_queue(struct scene *scene, struct voice *voice)
{
    struct list *queue = &voice->world->starting, *place = queue;
    for (int i = 0; i < MAX_SORTED && place->previous != queue; i++, place = place->previous) {
        budget_charge(scene, 1);
        if (!starts_before(scene, voice, CONTAINER(place->previous, struct voice, work_link)))
            break;
    }
    list_append(place, &voice->work_link);
}
