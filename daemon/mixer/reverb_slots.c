#include "daemon/mixer/reverb_slots.h"

#include <sys/param.h>

/* A client that changes its reverb every frame retunes its newest room, instead of taking them all. */
enum { ROOMS_A_WORLD = 3 };

void rooms_init(struct rooms *rooms, const struct mixer_config *config, int sends)
{
    *rooms = (struct rooms){.config = *config, .sends = sends, .limit = sends ? MAX_ROOMS : 0};
    if (!sends)
        return;
    alGenEffects(1, &rooms->effect);
    alEffecti(rooms->effect, AL_EFFECT_TYPE, AL_EFFECT_REVERB);
    if (!openal_succeeded())
        rooms->limit = 0;
}

void rooms_finish(struct rooms *rooms)
{
    for (int i = 0; i < rooms->created; i++)
        alDeleteAuxiliaryEffectSlots(1, &rooms->all[i].slot);
    if (rooms->effect)
        alDeleteEffects(1, &rooms->effect);
}

static void tune(struct rooms *rooms, struct room *room, const struct reverb_args *reverb)
{
    static const ALenum parameters[] = {
        [REVERB_density] = AL_REVERB_DENSITY,
        [REVERB_diffusion] = AL_REVERB_DIFFUSION,
        [REVERB_gain] = AL_REVERB_GAIN,
        [REVERB_gain_hf] = AL_REVERB_GAINHF,
        [REVERB_decay_time] = AL_REVERB_DECAY_TIME,
        [REVERB_decay_hf_ratio] = AL_REVERB_DECAY_HFRATIO,
        [REVERB_reflections_gain] = AL_REVERB_REFLECTIONS_GAIN,
        [REVERB_reflections_delay] = AL_REVERB_REFLECTIONS_DELAY,
        [REVERB_late_reverb_gain] = AL_REVERB_LATE_REVERB_GAIN,
        [REVERB_late_reverb_delay] = AL_REVERB_LATE_REVERB_DELAY,
        [REVERB_air_absorption_gain_hf] = AL_REVERB_AIR_ABSORPTION_GAINHF,
        [REVERB_room_rolloff_factor] = AL_REVERB_ROOM_ROLLOFF_FACTOR,
    };
    for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++)
        alEffectf(rooms->effect, parameters[i], *(const float *)field_of(&reverb_table.fields[i], reverb));
    alEffecti(rooms->effect, AL_REVERB_DECAY_HFLIMIT, reverb->decay_hf_limit);
    alAuxiliaryEffectSloti(room->slot, AL_EFFECTSLOT_EFFECT, (ALint)rooms->effect);
    /* Until it has fallen by 90 dB, after the longest delays. */
    room->ring_s = 0.5 + 1.5 * (double)(reverb->decay_time * MAX(reverb->decay_hf_ratio, 1));
}

static struct room *find_free(struct rooms *rooms, const struct world *world)
{
    struct room *found = NULL;
    int owned = 0;
    for (int i = rooms->created - 1; i >= 0; i--) {
        owned += rooms->all[i].owner == world;
        found = rooms->all[i].in_use ? found : &rooms->all[i];
    }
    if (owned >= ROOMS_A_WORLD)
        return NULL;
    if (found || rooms->created == rooms->limit)
        return found;
    alGetError();
    alGenAuxiliaryEffectSlots(1, &rooms->all[rooms->created].slot);
    if (openal_succeeded())
        return &rooms->all[rooms->created++];
    rooms->limit = rooms->created;
    return NULL;
}

static void set_gain(struct room *room, float gain)
{
    room->gain = gain;
    alAuxiliaryEffectSlotf(room->slot, AL_EFFECTSLOT_GAIN, gain);
}

/* Gives the world's reverb a room on its idle send, or else retunes the room that it has. */
static void follow_change(struct rooms *rooms, struct world *world)
{
    struct sends *sends = &world->sends;
    struct room *old = sends->rooms[sends->current];
    int next = old ? (sends->current + 1) % rooms->sends : sends->current;
    struct room *room = sends->rooms[next] ? NULL : find_free(rooms, world);
    if (room) {
        *room = (struct room){.slot = room->slot, .in_use = true, .owner = world};
        rooms->in_use++;
        set_gain(room, MIN(world->volume, 1));
        sends->rooms[next] = room;
        sends->current = next;
        /* A reverb that was set before the sound began has nothing to fade from. */
        sends->weights[next] = old || sends->was_dry ? 0 : 1;
    }
    if (room || old) {
        tune(rooms, room ? room : old, &world->reverb);
        sends->serial = world->reverb_serial;
    }
}

void rooms_route(struct rooms *rooms, const struct scene *scene, struct world *world, bool fed)
{
    struct sends *sends = &world->sends;
    const struct reverb_args *reverb = &world->reverb;
    bool on = world_has_reverb(world), due = !HAS(reverb, REVERB_fade_at) || scene->time_s >= reverb->fade_at;
    if (fed && on && rooms->sends &&
        (!sends->rooms[sends->current] || (due && sends->serial != world->reverb_serial)))
        follow_change(rooms, world);
    sends->was_dry = !on && world->real_count;
    float step = (float)MIN(rooms->config.block_frames / MAX(reverb->fade * rooms->config.rate, 1),
                            1.0 / rooms->config.fade_blocks);
    for (int i = 0; i < 2; i++) {
        struct room *room = sends->rooms[i];
        if (!room)
            continue;
        bool wanted = on && i == sends->current;
        if (!wanted && sends->weights[i] == 0) {
            sends->rooms[i] = NULL;
            continue;
        }
        if (due)
            sends->weights[i] = wanted ? MIN(sends->weights[i] + step, 1) : MAX(sends->weights[i] - step, 0);
        if (fed)
            room->rings_until_s = scene->time_s + room->ring_s;
    }
}

static void vacate(struct rooms *rooms, struct room *room)
{
    for (int i = 0; i < 2 && room->owner; i++)
        if (room->owner->sends.rooms[i] == room)
            room->owner->sends.rooms[i] = NULL;
    alAuxiliaryEffectSloti(room->slot, AL_EFFECTSLOT_EFFECT, AL_EFFECT_NULL);
    *room = (struct room){.slot = room->slot};
    rooms->in_use--;
}

void rooms_step(struct rooms *rooms, const struct scene *scene)
{
    float step = 1 / (float)rooms->config.fade_blocks;
    for (int i = 0; rooms->in_use && i < rooms->created; i++) {
        struct room *room = &rooms->all[i];
        float gain = room->owner ? MIN(room->owner->volume, 1) : 0;
        if (room->in_use && (room->owner ? scene->time_s > room->rings_until_s : room->gain == 0))
            vacate(rooms, room);
        else if (room->in_use && gain != room->gain)
            set_gain(room, MIN(MAX(gain, room->gain - step), room->gain + step));
    }
}

void rooms_forget(struct rooms *rooms, const struct world *world)
{
    for (int i = 0; i < rooms->created; i++)
        if (rooms->all[i].owner == world)
            rooms->all[i].owner = NULL;
}
