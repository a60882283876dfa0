#include "client-lib/src/model/instance_counts.h"

static int parent_of(const struct instance_counts *counts, int channel)
{
    return (int)counts->voices->mix->tree.parents[channel];
}

void instance_counts_add(struct instance_counts *counts, struct clip *clip, int channel)
{
    if (!counts->is_counted)
        return;
    if (clip)
        clip->instances++;
    for (; channel >= 0; channel = parent_of(counts, channel))
        counts->in_channel[channel]++;
}

static bool counts_against_limits(const struct voice *voice, double now_s)
{
    return !voice->is_stopping && !voice->crossfade.to && !voice->leader &&
           voice->playhead.at_s <= now_s + LATE_S;
}

static void count(struct instance_counts *counts)
{
    const struct voices *voices = counts->voices;
    counts->is_counted = true;
    LIST_EACH (link, &voices->clips->all)
        CONTAINER(link, struct clip, link)->instances = 0;
    double now_s = voices_now(voices);
    LIST_EACH (link, &voices->all) {
        const struct voice *voice = CONTAINER(link, struct voice, link);
        if (counts_against_limits(voice, now_s))
            instance_counts_add(counts, voice_named_clip(voice), voice->args.channel);
    }
}

static bool is_under(struct instance_counts *counts, const unsigned *instances,
                     const struct limit_args *limit)
{
    if (limit->instances && !counts->is_counted)
        count(counts);
    return !limit->instances || *instances < (unsigned)limit->instances;
}

bool instance_counts_have_room(struct instance_counts *counts, const struct clip *clip, int channel)
{
    for (; channel >= 0; channel = parent_of(counts, channel))
        if (!is_under(counts, &counts->in_channel[channel], &counts->voices->mix->channels[channel].limit))
            return false;
    return counts->voices->count < LIMIT_VOICES && is_under(counts, &clip->instances, &clip->limit);
}
