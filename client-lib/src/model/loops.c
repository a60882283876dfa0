#include "client-lib/src/model/loops.h"

#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/instance_counts.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voices.h"

#include <stdlib.h>

#define FOLLOWED (MOTION | BIT(VOICE_gain) | BIT(VOICE_pitch))

/* Only the daemon knows whether a voice is audible, wins a source or comes too soon after another. A key that
 * it has turned away for such a reason is tried again this often. */
#define RETRY_S 0.25

struct set {
    const char *bytes;
    size_t count, stride;
};

static const foley_emitter *emitter_at(const struct set *set, size_t index)
{
    return (const void *)(set->bytes + index * set->stride);
}

/* One comparison for the usual case. NaN fails it, and the table then decides and words the error. */
static bool is_surely_valid(const foley_emitter *emitter)
{
    const foley_vec3 *p = &emitter->position, *v = &emitter->velocity;
    return fabsf(p->x) + fabsf(p->y) + fabsf(p->z) + fabsf(v->x) + fabsf(v->y) + fabsf(v->z) < 1e9f;
}

static bool read_emitter(const foley_emitter *emitter, struct voice_args *args)
{
    args->gain = emitter->gain;
    args->pitch = emitter->pitch;
    args->position = (struct place){vec3_of(emitter->position), !emitter->flat};
    args->velocity = vec3_of(emitter->velocity);
    return table_check(&voice_table, args, FOLLOWED, api_fault());
}

static bool follow_while_waiting(struct loop_key *key, const foley_emitter *emitter)
{
    struct voice_args args;
    if (!read_emitter(emitter, &args))
        return false;
    table_copy(&voice_table, &key->args, &args, FOLLOWED);
    return true;
}

static bool follow(foley *audio, struct voice *voice, const foley_emitter *emitter)
{
    struct voice_args *now = &voice->args;
    struct vec3 position = vec3_of(emitter->position), velocity = vec3_of(emitter->velocity);
    if (now->position.set && !emitter->flat && emitter->gain == now->gain && emitter->pitch == now->pitch &&
        is_surely_valid(emitter)) {
        if (!vec3_equal(position, now->position.at) || !vec3_equal(velocity, now->velocity)) {
            now->position.at = position;
            now->velocity = velocity;
            now->present |= MOTION;
            voice_dirty(audio, voice, MOTION);
        }
        return true;
    }
    struct voice_args args;
    if (!read_emitter(emitter, &args))
        return false;
    voice_change(audio, voice, &args, FOLLOWED, 0);
    return true;
}

static void let_go(foley *audio, struct loop_key *key)
{
    list_remove(&key->waiting_link);
    if (key->voice)
        voice_stop(audio, key->voice, 0);
}

/* Gives the key a new voice, in place of any that it has. */
static bool play(foley *audio, struct loop_key *key, struct voice_args *args)
{
    uint64_t clip = args->clip, id = voice_play(audio, KIND_LOOP, args);
    if (!id)
        return false;
    let_go(audio, key);
    key->clip = clip;
    key->channel = args->channel;
    key->retry_s = clock_now(audio) + RETRY_S;
    key->voice = voice_find(audio, id);
    key->state = key->voice ? KEY_PLAYING : KEY_FAILED;
    if (key->voice)
        key->voice->key = key;
    return true;
}

/* What belonged to one start is taken out: its time, its leader, and its draw from a variation set. */
static void keep_properties(const foley *audio, struct loop_key *key, const struct voice *voice)
{
    uint64_t once =
        BIT(VOICE_at) | BIT(VOICE_after) | BIT(VOICE_group) | BIT(VOICE_gain_scale) | BIT(VOICE_pitch_scale);
    key->args = voice->args;
    table_copy(&voice_table, &key->args, &audio->default_voice, once);
    key->args.present &= ~once;
    key->args.clip = key->clip;
}

void loops_lose_voice(foley *audio, struct voice *voice, enum end_reason reason)
{
    struct loop_key *key = voice->key;
    if (!key)
        return;
    key->voice = NULL;
    voice->key = NULL;
    if (reason == END_STOLEN || reason == END_REFUSED || reason == END_CULLED) {
        key->state = KEY_WAITING;
        keep_properties(audio, key, voice);
        list_append(&audio->loops.waiting, &key->waiting_link);
    } else {
        key->state = reason == END_STOPPED || reason == END_INTERRUPTED ? KEY_IDLE : KEY_FAILED;
    }
}

bool loops_resume(foley *audio)
{
    if (list_is_empty(&audio->loops.waiting))
        return false;
    struct room room = {0};
    double now_s = clock_now(audio);
    bool started = false;
    LIST_EACH (link, &audio->loops.waiting) {
        struct loop_key *key = CONTAINER(link, struct loop_key, waiting_link);
        struct voice_args args = key->args;
        struct clip *clip = clip_find(audio, (foley_clip){key->clip});
        if (!clip || (args.curve && !curve_find(audio, (foley_curve){args.curve}))) {
            key->state = KEY_IDLE; /* so that the game gets the error when it next posts the key */
            list_remove(link);
        } else if (now_s >= key->retry_s && room_is_free(audio, &room, clip, key->channel) &&
                   play(audio, key, &args)) {
            room_take(&room, clip, key->channel);
            started = true;
        }
    }
    return started;
}

double loops_timeout_s(const foley *audio)
{
    return list_is_empty(&audio->loops.waiting) ? (double)INFINITY : RETRY_S;
}

static bool start(foley *audio, struct loop_key *key, const foley_emitter *emitter)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    if (emitter->sound && !api_read(&sound, sizeof sound, emitter->sound, "sound"))
        return false;
    sound.clip = emitter->clip;
    sound.position = emitter->position;
    sound.velocity = emitter->velocity;
    sound.gain = emitter->gain;
    sound.pitch = emitter->pitch;
    sound.channel = emitter->channel;
    sound.positioned = !emitter->flat;
    sound.repeat = 0;
    struct voice_args args;
    return voice_read_sound(audio, &sound, &args) && play(audio, key, &args);
}

static struct loop_key *find_or_add(struct loops *loops, uint64_t wanted)
{
    struct loop_key *key;
    HASH_FIND(hh, loops->table, &wanted, sizeof wanted, key);
    if (key || !(key = calloc(1, sizeof *key)))
        return key;
    key->key = wanted;
    list_init(&key->waiting_link);
    HASH_ADD(hh, loops->table, key, sizeof wanted, key);
    if (key->hh.tbl)
        return key;
    free(key);
    return NULL;
}

static void stop_missing(foley *audio)
{
    struct loops *loops = &audio->loops;
    struct loop_key *key, *next;
    HASH_ITER (hh, loops->table, key, next) {
        if (key->stamp == loops->stamp)
            continue;
        let_go(audio, key);
        HASH_DELETE(hh, loops->table, key); /* NOLINT(clang-analyzer-unix.Malloc): it loses track of uthash */
        free(key);
    }
}

static bool must_start(const struct loop_key *key, const foley_emitter *emitter)
{
    return key->state == KEY_IDLE || key->clip != emitter->clip.id || key->channel != emitter->channel;
}

static bool make_room(struct loops *loops, size_t count)
{
    if (count <= loops->capacity)
        return true;
    struct loop_key **order = reallocarray(loops->order, count, 2 * sizeof(struct loop_key *));
    if (!order)
        return fault_no_memory(api_fault());
    loops->order = order;
    loops->capacity = 2 * count;
    return true;
}

static bool replace(foley *audio, const struct set *set)
{
    struct loops *loops = &audio->loops;
    if (!make_room(loops, set->count))
        return false;
    size_t distinct = 0, starting = 0;
    bool well = true;
    loops->stamp++;
    /* Backwards, so that of duplicates the last wins. The others get no place in the order. */
    for (size_t i = set->count; i-- > 0;) {
        const foley_emitter *emitter = emitter_at(set, i);
        struct loop_key *key = i < loops->count ? loops->order[i] : NULL;
        if ((!key || key->key != emitter->key) && !(key = find_or_add(loops, emitter->key)))
            well = fault_no_memory(api_fault());
        loops->order[i] = key && key->stamp != loops->stamp ? key : NULL;
        if (!key || key->stamp == loops->stamp)
            continue;
        key->stamp = loops->stamp;
        distinct++;
        if (must_start(key, emitter))
            starting++;
        else if (key->voice)
            well &= follow(audio, key->voice, emitter);
        else if (key->state == KEY_WAITING)
            well &= follow_while_waiting(key, emitter);
    }
    loops->count = set->count;
    if (distinct != HASH_COUNT(loops->table))
        stop_missing(audio);
    for (size_t i = 0; starting && i < set->count; i++)
        if (loops->order[i] && must_start(loops->order[i], emitter_at(set, i)))
            well &= start(audio, loops->order[i], emitter_at(set, i));
    return well;
}

foley_result foley_set_loops_strided(foley *audio, const foley_emitter *emitters, size_t count, size_t stride)
{
    if (count && !emitters)
        FAIL(INVALID, "emitters: it is NULL");
    else if (stride < sizeof *emitters || stride % _Alignof(foley_emitter))
        FAIL(INVALID, "stride: %zu bytes cannot hold an aligned foley_emitter", stride);
    else if (api_enter(audio))
        return api_changed(audio, replace(audio, &(struct set){(const char *)emitters, count, stride}));
    return foley_last_result();
}

foley_result foley_set_loops(foley *audio, const foley_emitter *emitters, size_t count)
{
    return foley_set_loops_strided(audio, emitters, count, sizeof *emitters);
}

foley_voice foley_loop_voice(foley *audio, uint64_t wanted)
{
    if (!api_enter(audio))
        return (foley_voice){0};
    struct loop_key *key;
    HASH_FIND(hh, audio->loops.table, &wanted, sizeof wanted, key);
    foley_voice voice = {key && key->voice ? key->voice->object.id : 0};
    api_leave(audio);
    return voice;
}

void loops_finish(struct loops *loops)
{
    struct loop_key *key = loops->table;
    HASH_CLEAR(hh, loops->table);
    for (struct loop_key *next; key; key = next) {
        next = key->hh.next;
        free(key);
    }
    free(loops->order);
}
