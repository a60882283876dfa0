#include "client-lib/src/model/instance_counts.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/model/playhead.h"

void room_take(struct room *room, struct clip *clip, int channel)
{
    if (!room->is_counted)
        return;
    if (clip)
        clip->instances++;
    for (; channel >= 0; channel = (int)room->tree->parents[channel])
        room->voices[channel]++;
}

static struct clip *limited_clip(const struct voice *voice)
{
    return voice->set ? voice->set : voice->clip;
}

static void count(foley *audio, struct room *room)
{
    *room = (struct room){.is_counted = true, .tree = &audio->mix.tree};
    LIST_EACH (link, &audio->loops.waiting) {
        uint64_t id = CONTAINER(link, struct loop_key, waiting_link)->clip;
        struct clip *clip = handles_find(&audio->handles, id, OBJECT_CLIP);
        if (clip)
            clip->instances = 0;
    }
    double now_s = clock_now(audio);
    LIST_EACH (link, &audio->voices) {
        const struct voice *voice = CONTAINER(link, struct voice, link);
        if (!voice->stopping && !voice->crossfade.to && !voice->leader && voice->at_s <= now_s + LATE_S)
            room_take(room, limited_clip(voice), voice->args.channel);
    }
}

static bool is_under(foley *audio, struct room *room, const unsigned *voices, const struct limit_args *limit)
{
    if (limit->instances && !room->is_counted)
        count(audio, room);
    return !limit->instances || *voices < (unsigned)limit->instances;
}

bool room_is_free(foley *audio, struct room *room, const struct clip *clip, int channel)
{
    for (; channel >= 0; channel = (int)audio->mix.tree.parents[channel])
        if (!is_under(audio, room, &room->voices[channel], &audio->mix.channels[channel].limit))
            return false;
    return audio->voice_count < LIMIT_VOICES && is_under(audio, room, &clip->instances, &clip->limit);
}
