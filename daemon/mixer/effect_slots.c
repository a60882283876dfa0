#include "daemon/mixer/effect_slots.h"

#include "daemon/mixer/effect_tuning.h"

#include <stdlib.h>
#include <sys/param.h>

/* An OpenAL context has MAX_SLOTS. The last of them are kept for worlds that have none, so that on a shared
 * device no client can take them all. */
enum { MAX_SLOTS = 64, SLOTS_AN_EFFECT = 3, RESERVED_SLOTS = MAX_SLOTS - LIMIT_EFFECTS * SLOTS_AN_EFFECT };
/* A zone's room gets a further slot only while its world holds fewer than this, so that the zones' tails
 * always leave slots for the client's own effects. */
enum { SLOTS_FOR_ZONE_TAILS = 16 };
/* OpenAL allocates and clears an effect's memory, so one block starts only as many as one voice can feed. */
enum { STARTS_A_BLOCK = MAX_SOUND_SENDS };
/* Where OpenAL does not ramp a slot's gain, a fade takes this many steps, which are too small to hear. */
enum { UNRAMPED_STEPS = 64 };

#define SHORTEST_GLIDE_S 0.1
/* A slot is not dipped again for this long, so that it is heard most of the time. */
#define BETWEEN_DIPS_S 0.25

enum slot_phase {
    SLOT_FREE,
    SLOT_CURRENT, /* The voices feed it. */
    SLOT_LEAVING, /* They are fading away from it. */
    SLOT_RINGING, /* It has no input, and its tail is dying away. */
    SLOT_ENDING,  /* Its output is fading out. */
};

struct slot {
    ALuint id;
    enum slot_phase phase;
    const struct world *owner; /* This is NULL once the client has gone. */
    struct effect effect; /* It is tuned to this, and `effect.args.effect` is the owner's number for it. */
    uint64_t serial;      /* It has caught up with this `serial` of the owner's effect. */
    float weight, gain;   /* These are the gains of its input and its output. */
    bool dips;            /* Its output is fading out, so that it can be retuned without a click. */
    double fed_s, tuned_s, ring_s;
};

/* The slots that one effect of one world has. */
struct holding {
    struct slot *current, *leaving, *oldest_ringing;
    int count;
};

struct effect_slots {
    struct mixer_config config;
    ALuint scratch; /* This is an OpenAL effect object, which a slot copies. */
    int send_count;
    int created, limit, in_use, starts_left;
    /* For each world's `index`, a bit for each effect that was off in the last block, while voices sounded.
     */
    uint32_t were_dry[MAX_CONNECTIONS];
    struct slot all[MAX_SLOTS];
};

struct effect_slots *effect_slots_open(const struct mixer_config *config, int send_count)
{
    struct effect_slots *slots = calloc(1, sizeof *slots);
    if (!slots)
        return NULL;
    slots->config = *config;
    slots->send_count = send_count;
    slots->starts_left = STARTS_A_BLOCK;
    if (send_count) {
        alGenEffects(1, &slots->scratch);
        slots->limit = openal_succeeded() ? MAX_SLOTS : 0;
    }
    return slots;
}

void effect_slots_close(struct effect_slots *slots)
{
    free(slots);
}

static double block_s(const struct effect_slots *slots)
{
    return (double)slots->config.block_frames / slots->config.rate;
}

static const struct world_effect *wanted_of(const struct slot *slot)
{
    return &slot->owner->effects[slot->effect.args.effect];
}

/* A client's volume below 1 applies to the output, so that muting also silences the tail. */
static float wanted_gain(const struct slot *slot, const struct scene *scene)
{
    if (slot->phase == SLOT_ENDING || slot->dips)
        return 0;
    return MIN(slot->owner->volume, 1) * fade_value(&wanted_of(slot)->gain, scene_block_end_s(scene));
}

static void set_gain(struct slot *slot, float gain)
{
    slot->gain = gain;
    alAuxiliaryEffectSlotf(slot->id, AL_EFFECTSLOT_GAIN, gain);
}

/* A source that has lost its voice feeds the slot for the length of a fade, which is added to the ring. */
static void tune(const struct effect_slots *slots, struct slot *slot, const struct scene *scene)
{
    effect_tune(slot->id, slots->scratch, &slot->effect, slots->config.rate);
    slot->ring_s = effect_ring_s(&slot->effect) + slots->config.fade_blocks * block_s(slots);
    slot->tuned_s = scene->time_s;
}

static void catch_up(const struct effect_slots *slots, struct slot *slot, const struct scene *scene)
{
    slot->effect = wanted_of(slot)->effect;
    slot->serial = wanted_of(slot)->serial;
    slot->dips = false;
    tune(slots, slot, scene);
}

static struct slot *find_free(struct effect_slots *slots)
{
    for (int i = 0; i < slots->created; i++)
        if (slots->all[i].phase == SLOT_FREE)
            return &slots->all[i];
    if (slots->created == slots->limit)
        return NULL;
    alGetError();
    alGenAuxiliaryEffectSlots(1, &slots->all[slots->created].id);
    if (openal_succeeded())
        return &slots->all[slots->created++];
    slots->limit = slots->created;
    return NULL;
}

/* Puts the effect in a new slot, which takes over from the current one. Returns false if there is none to be
 * had. */
static bool start_slot(struct effect_slots *slots, const struct scene *scene, const struct world *world,
                       int number, struct holding *holding, int world_holds)
{
    bool allowed = !holding->leaving && holding->count < SLOTS_AN_EFFECT &&
                   (!holding->current || slots->send_count > 1) &&
                   (!world_holds || slots->in_use < MAX_SLOTS - RESERVED_SLOTS);
    allowed &= !world->effect_cap || world_holds < world->effect_cap;
    allowed &= number < LIMIT_EFFECTS || !holding->current || world_holds < SLOTS_FOR_ZONE_TAILS;
    struct slot *slot = allowed ? find_free(slots) : NULL;
    if (!slot)
        return false;
    /* An effect that was set before any sound began needs no fade in. Without a `fade`, the sends of the
     * voices that were already playing rise by themselves, and a new voice has the effect from its first
     * frame. The same goes for an effect that replaces one which is only ringing. */
    bool has_fade = world->effects[number].effect.args.fade > 0;
    bool was_fed = holding->current &&
                   scene->time_s < holding->current->fed_s + (slots->config.fade_blocks + 2) * block_s(slots);
    bool fades_in =
        was_fed || (has_fade && (holding->current || (slots->were_dry[world->index] & BIT(number))));
    *slot = (struct slot){.id = slot->id,
                          .phase = SLOT_CURRENT,
                          .owner = world,
                          .effect.args.effect = number,
                          .weight = !fades_in};
    catch_up(slots, slot, scene);
    set_gain(slot, wanted_gain(slot, scene));
    slots->in_use++;
    slots->starts_left--;
    if ((holding->leaving = holding->current)) {
        holding->leaving->phase = SLOT_LEAVING;
        holding->leaving->dips = false;
        holding->leaving->weight = fades_in ? holding->leaving->weight : 0;
    }
    holding->current = slot;
    return true;
}

/* Follows a change for which there is no new slot. OpenAL itself smooths a change of reverb. Any other change
 * waits if a slot will soon be free, and is otherwise made while the slot's output is silent. */
static void change_in_place(const struct effect_slots *slots, const struct scene *scene,
                            const struct holding *holding)
{
    struct slot *slot = holding->current, *ringing = holding->oldest_ringing;
    int32_t type = wanted_of(slot)->effect.args.type;
    bool same_type = slot->effect.args.type == type;
    if ((same_type && type == EFFECT_REVERB) || (slot->dips && slot->gain == 0))
        catch_up(slots, slot, scene);
    else if (holding->leaving ||
             (ringing && ringing->fed_s + ringing->ring_s < scene->time_s + BETWEEN_DIPS_S))
        return;
    else if (ringing && !same_type)
        ringing->phase = SLOT_ENDING;
    else if (same_type || holding->count == 1)
        slot->dips |= scene->time_s >= slot->tuned_s + BETWEEN_DIPS_S;
}

static void move_weights(const struct effect_slots *slots, const struct world_effect *wanted, bool is_due,
                         struct holding *holding)
{
    float step =
        (float)MIN(block_s(slots) / MAX(wanted->effect.args.fade, 1e-9), 1.0 / slots->config.fade_blocks);
    struct slot **pair[] = {&holding->current, &holding->leaving};
    for (int i = 0; i < 2; i++) {
        struct slot *slot = *pair[i];
        bool rises = wanted->is_on && i == 0;
        if (slot && !rises && slot->weight == 0) {
            slot->phase = SLOT_RINGING;
            slot->dips = false;
            *pair[i] = NULL;
        } else if (slot && is_due) {
            slot->weight = rises ? MIN(slot->weight + step, 1) : MAX(slot->weight - step, 0);
        }
    }
}

static struct effect_route route_effect(struct effect_slots *slots, const struct scene *scene,
                                        const struct world *world, int number, bool is_fed,
                                        struct holding *holding, int world_holds)
{
    const struct world_effect *wanted = &world->effects[number];
    struct slot *current = holding->current;
    bool is_due = scene->time_s >= wanted->change_s;
    bool is_stale = current && wanted->is_on && is_due && current->serial != wanted->serial &&
                    effect_needs_crossfade(&current->effect, &wanted->effect);
    if (current && !is_stale)
        current->dips = false;
    bool has_failed = is_fed && wanted->is_on && (!current || is_stale) && slots->starts_left &&
                      !start_slot(slots, scene, world, number, holding, world_holds);
    if (has_failed && current)
        change_in_place(slots, scene, holding);
    else if (current && current->dips && current->gain == 0)
        catch_up(slots, current, scene);
    move_weights(slots, wanted, is_due, holding);
    struct effect_route route = {.is_denied = has_failed && !current};
    struct slot *pair[] = {holding->current, holding->leaving};
    for (int i = 0; i < 2; i++)
        if (pair[i]) {
            route.slots[i] = pair[i]->id;
            route.weights[i] = pair[i]->weight;
            pair[i]->fed_s = is_fed ? scene->time_s : pair[i]->fed_s;
        }
    return route;
}

/* Returns whether overload should take one slot before the other: tails go first, and then the highest
 * numbers. */
static bool matters_less(const struct slot *one, const struct slot *other)
{
    return one->phase != other->phase ? one->phase > other->phase
                                      : one->effect.args.effect > other->effect.args.effect;
}

/* Fades out one slot in each block, for as long as the world has more than its `effect_cap`. */
static void shed_slot(struct effect_slots *slots, const struct world *world)
{
    struct slot *least = NULL;
    int count = 0;
    for (struct slot *slot = slots->all; slot < slots->all + slots->created; slot++)
        if (slot->owner == world && slot->phase != SLOT_ENDING) {
            least = !least || matters_less(slot, least) ? slot : least;
            count++;
        }
    if (least && count > world->effect_cap)
        least->phase = SLOT_ENDING;
}

/* Returns how many slots the world holds in all. */
static int find_holdings(struct effect_slots *slots, const struct world *world, struct holding *holdings)
{
    int count = 0;
    for (struct slot *slot = slots->all; slot < slots->all + slots->created; slot++) {
        if (slot->owner != world)
            continue;
        struct holding *holding = &holdings[slot->effect.args.effect];
        if (slot->phase == SLOT_CURRENT)
            holding->current = slot;
        else if (slot->phase == SLOT_LEAVING)
            holding->leaving = slot;
        else if (!holding->oldest_ringing || slot->fed_s < holding->oldest_ringing->fed_s)
            holding->oldest_ringing = slot;
        holding->count++;
        count++;
    }
    return count;
}

int effect_slots_route(struct effect_slots *slots, const struct scene *scene, const struct world *world,
                       struct effect_input input, struct effect_route routes[WORLD_EFFECTS])
{
    uint32_t dry = input.voices ? UINT32_MAX : 0;
    int holds = 0;
    if (world->used_effects) {
        struct holding holdings[WORLD_EFFECTS] = {0};
        if (world->effect_cap)
            shed_slot(slots, world);
        holds = find_holdings(slots, world, holdings);
        for (uint64_t used = world->used_effects; used;) {
            int number = mask_take(&used), before = slots->in_use;
            routes[number] = route_effect(slots, scene, world, number, input.fed_effects & BIT(number),
                                          &holdings[number], holds);
            holds += slots->in_use - before;
            dry &= (uint32_t)(world->effects[number].is_on ? ~BIT(number) : UINT32_MAX);
        }
    }
    slots->were_dry[world->index] = dry;
    return holds;
}

/* Old slots glide too, so that turning down an echo's feedback shortens every tail of it. */
static void glide(const struct effect_slots *slots, struct slot *slot, const struct scene *scene)
{
    const struct world_effect *wanted = wanted_of(slot);
    if (slot->serial == wanted->serial || scene->time_s < wanted->change_s || !wanted->is_on ||
        slot->effect.args.type != wanted->effect.args.type)
        return;
    double left_s = wanted->change_s + MAX(wanted->effect.args.fade, SHORTEST_GLIDE_S) - scene->time_s;
    double tuned_s = slot->tuned_s;
    if (effect_glide(&slot->effect, &wanted->effect, (float)(block_s(slots) / MAX(left_s, block_s(slots)))))
        tune(slots, slot, scene);
    else if (!effect_differences(&slot->effect, &wanted->effect))
        slot->serial = wanted->serial;
    slot->tuned_s = tuned_s;
}

static void move_gain(const struct effect_slots *slots, struct slot *slot, const struct scene *scene)
{
    float gain = wanted_gain(slot, scene);
    int steps = effect_gain_ramps((enum effect_type)slot->effect.args.type) ? slots->config.fade_blocks
                                                                            : UNRAMPED_STEPS;
    float step = 1 / (float)steps;
    if (gain != slot->gain)
        set_gain(slot, MIN(MAX(gain, slot->gain - step), slot->gain + step));
}

static void free_slot(struct effect_slots *slots, struct slot *slot)
{
    alAuxiliaryEffectSloti(slot->id, AL_EFFECTSLOT_EFFECT, AL_EFFECT_NULL);
    *slot = (struct slot){.id = slot->id};
    slots->in_use--;
}

void effect_slots_step(struct effect_slots *slots, const struct scene *scene)
{
    slots->starts_left = STARTS_A_BLOCK;
    for (struct slot *slot = slots->all; slots->in_use && slot < slots->all + slots->created; slot++) {
        if (slot->phase == SLOT_FREE)
            continue;
        bool is_over = scene->time_s > slot->fed_s + slot->ring_s;
        if (is_over && slot->ring_s >= LONGEST_RING_S)
            slot->phase = SLOT_ENDING;
        if (slot->phase == SLOT_ENDING ? slot->gain == 0 : is_over) {
            free_slot(slots, slot);
            continue;
        }
        if (slot->phase != SLOT_ENDING)
            glide(slots, slot, scene);
        move_gain(slots, slot, scene);
    }
}

void effect_slots_forget(struct effect_slots *slots, const struct world *world)
{
    for (struct slot *slot = slots->all; slot < slots->all + slots->created; slot++)
        if (slot->owner == world) {
            slot->owner = NULL;
            slot->phase = SLOT_ENDING;
        }
    slots->were_dry[world->index] = 0;
}

int effect_slots_in_use(const struct effect_slots *slots)
{
    return slots->in_use;
}

int effect_slots_with_reverb(const struct effect_slots *slots)
{
    int count = 0;
    for (int i = 0; i < slots->created; i++)
        count += slots->all[i].effect.args.type == EFFECT_REVERB;
    return count;
}
