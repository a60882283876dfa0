#include "daemon/mixer/reverb_slots.h"

#include <stdlib.h>
#include <sys/param.h>

/* An OpenAL context has this many effect slots. */
enum { MAX_SLOTS = 64 };
/* A world that has this many retunes its newest slot. Otherwise a client that changes its reverb in every
 * frame would take them all. */
enum { SLOTS_A_WORLD = 3 };

struct slot {
    ALuint id;
    bool in_use;
    const struct world *owner; /* This is NULL once the client has gone. */
    float gain;
    double ring_s, rings_until_s;
};

/* The state of one world's two sends. */
struct sends {
    struct slot *slots[2];
    float weights[2];
    int current;
    uint64_t serial; /* The current slot has the reverb with this `reverb_serial`. */
    bool was_dry;    /* In the last block, voices were sounding with the reverb off. */
};

struct reverb_slots {
    struct mixer_config config;
    ALuint effect; /* This is 0 without EFX. */
    int send_count;
    int created, limit, in_use;
    struct slot all[MAX_SLOTS];
    struct sends worlds[MAX_CONNECTIONS]; /* A world's `index` finds its entry. */
};

struct reverb_slots *reverb_slots_open(const struct mixer_config *config, int send_count)
{
    struct reverb_slots *slots = calloc(1, sizeof *slots);
    if (!slots)
        return NULL;
    slots->config = *config;
    slots->send_count = send_count;
    if (send_count) {
        alGenEffects(1, &slots->effect);
        alEffecti(slots->effect, AL_EFFECT_TYPE, AL_EFFECT_REVERB);
        slots->limit = openal_succeeded() ? MAX_SLOTS : 0;
    }
    return slots;
}

void reverb_slots_close(struct reverb_slots *slots)
{
    free(slots);
}

static void tune(struct reverb_slots *slots, struct slot *slot, const struct reverb_args *reverb)
{
    alEffectf(slots->effect, AL_REVERB_DENSITY, reverb->density);
    alEffectf(slots->effect, AL_REVERB_DIFFUSION, reverb->diffusion);
    alEffectf(slots->effect, AL_REVERB_GAIN, reverb->gain);
    alEffectf(slots->effect, AL_REVERB_GAINHF, reverb->gain_hf);
    alEffectf(slots->effect, AL_REVERB_DECAY_TIME, reverb->decay_time);
    alEffectf(slots->effect, AL_REVERB_DECAY_HFRATIO, reverb->decay_hf_ratio);
    alEffectf(slots->effect, AL_REVERB_REFLECTIONS_GAIN, reverb->reflections_gain);
    alEffectf(slots->effect, AL_REVERB_REFLECTIONS_DELAY, reverb->reflections_delay);
    alEffectf(slots->effect, AL_REVERB_LATE_REVERB_GAIN, reverb->late_reverb_gain);
    alEffectf(slots->effect, AL_REVERB_LATE_REVERB_DELAY, reverb->late_reverb_delay);
    alEffectf(slots->effect, AL_REVERB_AIR_ABSORPTION_GAINHF, reverb->air_absorption_gain_hf);
    alEffectf(slots->effect, AL_REVERB_ROOM_ROLLOFF_FACTOR, reverb->room_rolloff_factor);
    alEffecti(slots->effect, AL_REVERB_DECAY_HFLIMIT, reverb->decay_hf_limit);
    alAuxiliaryEffectSloti(slot->id, AL_EFFECTSLOT_EFFECT, (ALint)slots->effect);
    /* The slot rings until it has fallen by 90 dB, after the longest delays that EFX allows. */
    slot->ring_s = 0.5 + 1.5 * (double)(reverb->decay_time * MAX(reverb->decay_hf_ratio, 1));
}

static struct slot *find_free(struct reverb_slots *slots, const struct world *world)
{
    struct slot *found = NULL;
    int owned = 0;
    for (int i = slots->created - 1; i >= 0; i--) {
        owned += slots->all[i].owner == world;
        found = slots->all[i].in_use ? found : &slots->all[i];
    }
    if (owned >= SLOTS_A_WORLD)
        return NULL;
    if (found || slots->created == slots->limit)
        return found;
    alGetError();
    alGenAuxiliaryEffectSlots(1, &slots->all[slots->created].id);
    if (openal_succeeded())
        return &slots->all[slots->created++];
    slots->limit = slots->created;
    return NULL;
}

static void set_gain(struct slot *slot, float gain)
{
    slot->gain = gain;
    alAuxiliaryEffectSlotf(slot->id, AL_EFFECTSLOT_GAIN, gain);
}

/* Puts the world's reverb in a new slot on its idle send. If there is no such send or slot, it retunes the
 * current slot. */
static void follow_change(struct reverb_slots *slots, const struct world *world)
{
    struct sends *sends = &slots->worlds[world->index];
    struct slot *old = sends->slots[sends->current];
    int next = old ? (sends->current + 1) % slots->send_count : sends->current;
    struct slot *slot = sends->slots[next] ? NULL : find_free(slots, world);
    if (slot) {
        *slot = (struct slot){.id = slot->id, .in_use = true, .owner = world};
        slots->in_use++;
        set_gain(slot, MIN(world->volume, 1));
        sends->slots[next] = slot;
        sends->current = next;
        /* A reverb that was set before any sound began needs no fade in. */
        sends->weights[next] = old || sends->was_dry ? 0 : 1;
    }
    if (slot || old) {
        tune(slots, slot ? slot : old, &world->reverb);
        sends->serial = world->reverb_serial;
    }
}

static void move_sends(struct reverb_slots *slots, const struct scene *scene, const struct world *world,
                       enum reverb_input input)
{
    bool has_input = input == REVERB_WET_VOICES;
    struct sends *sends = &slots->worlds[world->index];
    const struct reverb_args *reverb = &world->reverb;
    bool on = world_has_reverb(world), due = !HAS(reverb, REVERB_fade_at) || scene->time_s >= reverb->fade_at;
    if (has_input && on && slots->send_count &&
        (!sends->slots[sends->current] || (due && sends->serial != world->reverb_serial)))
        follow_change(slots, world);
    sends->was_dry = !on && input != REVERB_NO_VOICES;
    float step = (float)MIN(slots->config.block_frames / MAX(reverb->fade * slots->config.rate, 1),
                            1.0 / slots->config.fade_blocks);
    for (int i = 0; i < 2; i++) {
        struct slot *slot = sends->slots[i];
        if (!slot)
            continue;
        bool wanted = on && i == sends->current;
        if (!wanted && sends->weights[i] == 0) {
            sends->slots[i] = NULL;
            continue;
        }
        if (due)
            sends->weights[i] = wanted ? MIN(sends->weights[i] + step, 1) : MAX(sends->weights[i] - step, 0);
        if (has_input)
            slot->rings_until_s = scene->time_s + slot->ring_s;
    }
}

struct reverb_route reverb_slots_route(struct reverb_slots *slots, const struct scene *scene,
                                       const struct world *world, enum reverb_input input)
{
    const struct sends *sends = &slots->worlds[world->index];
    if (input != REVERB_NO_VOICES || sends->slots[0] || sends->slots[1] || sends->was_dry)
        move_sends(slots, scene, world, input);
    struct reverb_route route;
    for (int i = 0; i < 2; i++) {
        route.slots[i] = sends->slots[i] ? sends->slots[i]->id : 0;
        route.weights[i] = sends->weights[i];
    }
    return route;
}

static void free_slot(struct reverb_slots *slots, struct slot *slot)
{
    for (int i = 0; i < 2 && slot->owner; i++)
        if (slots->worlds[slot->owner->index].slots[i] == slot)
            slots->worlds[slot->owner->index].slots[i] = NULL;
    alAuxiliaryEffectSloti(slot->id, AL_EFFECTSLOT_EFFECT, AL_EFFECT_NULL);
    *slot = (struct slot){.id = slot->id};
    slots->in_use--;
}

void reverb_slots_step(struct reverb_slots *slots, const struct scene *scene)
{
    float step = 1 / (float)slots->config.fade_blocks;
    for (int i = 0; slots->in_use && i < slots->created; i++) {
        struct slot *slot = &slots->all[i];
        float gain = slot->owner ? MIN(slot->owner->volume, 1) : 0;
        if (slot->in_use && (slot->owner ? scene->time_s > slot->rings_until_s : slot->gain == 0))
            free_slot(slots, slot);
        else if (slot->in_use && gain != slot->gain)
            set_gain(slot, MIN(MAX(gain, slot->gain - step), slot->gain + step));
    }
}

void reverb_slots_forget(struct reverb_slots *slots, const struct world *world)
{
    for (int i = 0; i < slots->created; i++)
        if (slots->all[i].owner == world)
            slots->all[i].owner = NULL;
    slots->worlds[world->index] = (struct sends){0};
}

int reverb_slots_in_use(const struct reverb_slots *slots)
{
    return slots->in_use;
}
