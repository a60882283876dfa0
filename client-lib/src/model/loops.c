#include "client-lib/src/model/loops.h"

#include "client-lib/src/model/instance_counts.h"
#include "client-lib/src/model/sound.h"
#include "client-lib/src/model/voice_changes.h"
#include "client-lib/src/model/voices.h"

#include <stdlib.h>
#include <sys/param.h>

/* The properties that follow the emitter from frame to frame. */
#define FOLLOWED_FIELDS (MOTION_FIELDS | BIT(VOICE_gain) | BIT(VOICE_pitch))

/* Only the daemon knows whether a voice is audible, wins a source or comes too soon after another. A key that
 * it has turned away for such a reason is tried again this often. */
#define RETRY_S 0.25

enum key_state {
    KEY_IDLE, /* it is new, or the game stopped its voice: it starts when it is next posted */
    KEY_PLAYING,
    KEY_WAITING, /* its voice was stolen, refused or culled: it starts again when there is room */
    KEY_FAILED,  /* it stays silent until its clip or channel changes */
};

struct loop_key {
    uint64_t key, clip;
    uint64_t posting;    /* the number of the last set that had it */
    struct voice *voice; /* while it is playing */
    int32_t channel;
    enum key_state state;
    size_t place; /* in the last set */
    UT_hash_handle hh;
    struct voice_keeper keeper;
    struct loops *loops;

    /* Only while it is waiting. */
    struct list waiting_link;
    double retry_s; /* it is not started again before this time */
    struct voice_args args;
};

/* What is needed to tell that an emitter has only moved since the last set, and to move its voice. These lie
 * in an array, so that the usual frame touches neither the keys nor the voices. */
struct loop_row {
    uint64_t key, clip;
    float gain, pitch;
    int32_t channel;
    uint32_t slot; /* of a positioned voice that has the values above, or NO_SLOT */
};

#define NO_SLOT UINT32_MAX

struct loops {
    struct voices *voices;
    struct loop_key *by_key;
    /* These two have an entry for each emitter of the last set. The next set usually has the same order,
     * which saves looking the keys up. */
    struct loop_key **order; /* NULL for an emitter that a later one overrides */
    struct loop_row *rows;
    size_t count, capacity;
    bool lacks_keys; /* memory ran out for some of them */
    uint64_t posting;
    struct list waiting; /* the key that has waited longest comes first */
};

struct loops *loops_make(struct voices *voices)
{
    struct loops *loops = calloc(1, sizeof *loops);
    if (loops) {
        loops->voices = voices;
        list_init(&loops->waiting);
    }
    return loops;
}

void loops_clear(struct loops *loops)
{
    struct loop_key *key = loops->by_key;
    HASH_CLEAR(hh, loops->by_key);
    for (struct loop_key *next; key; key = next) {
        next = key->hh.next;
        free(key);
    }
    loops->count = 0;
    list_init(&loops->waiting);
}

void loops_free(struct loops *loops)
{
    if (!loops)
        return;
    loops_clear(loops);
    free(loops->order);
    free(loops->rows);
    free(loops);
}

/* Every change of a key's state goes through here. */
static void set_state(struct loop_key *key, enum key_state state, struct voice *voice)
{
    key->state = state;
    key->voice = voice;
    key->loops->rows[key->place].slot = NO_SLOT;
    if (voice)
        voice->keeper = &key->keeper;
    if (state == KEY_WAITING)
        list_append(&key->loops->waiting, &key->waiting_link);
    else
        list_remove(&key->waiting_link);
}

/* The next voice is like the last, but for what belonged to that one start: its time, its leader, and its
 * draw from a variation set. */
static void keep_properties(struct loop_key *key, const struct voice *voice)
{
    uint64_t once =
        BIT(VOICE_at) | BIT(VOICE_after) | BIT(VOICE_group) | BIT(VOICE_gain_scale) | BIT(VOICE_pitch_scale);
    key->args = voice->args;
    motions_read(&key->loops->voices->motions, &key->args);
    table_copy(&voice_table, &key->args, &key->loops->voices->defaults, once);
    key->args.present &= ~once;
    key->args.clip = key->clip;
}

static void lose_voice(struct voice_keeper *keeper, const struct voice *voice, enum end_reason reason)
{
    struct loop_key *key = CONTAINER(keeper, struct loop_key, keeper);
    if (reason == END_STOLEN || reason == END_REFUSED || reason == END_CULLED) {
        keep_properties(key, voice);
        key->retry_s = voice->made_s + RETRY_S;
        set_state(key, KEY_WAITING, NULL);
    } else {
        set_state(key, reason == END_STOPPED || reason == END_INTERRUPTED ? KEY_IDLE : KEY_FAILED, NULL);
    }
}

static void voice_changed(struct voice_keeper *keeper, uint64_t changes)
{
    const struct loop_key *key = CONTAINER(keeper, struct loop_key, keeper);
    if (changes & FOLLOWED_FIELDS)
        key->loops->rows[key->place].slot = NO_SLOT;
}

static void silence(struct loop_key *key)
{
    if (key->voice)
        voice_stop(key->loops->voices, key->voice, 0);
    set_state(key, KEY_IDLE, NULL);
}

/* Gives the key a new voice, in place of any that it has. */
static bool play(struct loop_key *key, struct voice_args *args)
{
    uint64_t clip = args->clip, id = voice_play(key->loops->voices, KIND_LOOP, args);
    if (!id)
        return false;
    silence(key);
    key->clip = clip;
    key->channel = args->channel;
    struct voice *voice = voices_find(key->loops->voices, id);
    set_state(key, voice ? KEY_PLAYING : KEY_FAILED, voice);
    return true;
}

bool loops_resume(struct loops *loops)
{
    if (list_is_empty(&loops->waiting))
        return false;
    struct voices *voices = loops->voices;
    struct instance_counts counts = {.voices = voices};
    double now_s = voices_now(voices);
    bool has_started = false;
    LIST_EACH (link, &loops->waiting) {
        struct loop_key *key = CONTAINER(link, struct loop_key, waiting_link);
        struct voice_args args = key->args;
        struct clip *clip = clips_find(voices->clips, key->clip);
        if (!clip || (args.curve && !curves_find(voices->curves, args.curve))) {
            set_state(key, KEY_IDLE, NULL); /* so that the game gets the error when it next posts the key */
        } else if (now_s >= key->retry_s && instance_counts_have_room(&counts, clip, key->channel) &&
                   play(key, &args)) {
            instance_counts_add(&counts, clip, key->channel);
            has_started = true;
        }
    }
    return has_started;
}

double loops_timeout_s(const struct loops *loops)
{
    return list_is_empty(&loops->waiting) ? (double)INFINITY : RETRY_S;
}

static bool start(struct loop_key *key, const foley_emitter *emitter)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    if (emitter->sound && !sized_read(&sound, sizeof sound, emitter->sound, "sound"))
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
    return sound_read(key->loops->voices, &sound, &args) && play(key, &args);
}

static bool follow(struct voices *voices, struct loop_key *key, const foley_emitter *emitter)
{
    if (key->state == KEY_FAILED)
        return true;
    struct voice_args args;
    args.gain = emitter->gain;
    args.pitch = emitter->pitch;
    args.position = (struct place){vec3_of(emitter->position), !emitter->flat};
    args.velocity = vec3_of(emitter->velocity);
    if (!check_fields(&voice_table, &args, FOLLOWED_FIELDS))
        return false;
    if (key->voice)
        voice_change(voices, key->voice, &args, FOLLOWED_FIELDS, 0);
    else
        table_copy(&voice_table, &key->args, &args, FOLLOWED_FIELDS);
    return true;
}

static struct loop_key *find(const struct loops *loops, uint64_t wanted)
{
    struct loop_key *key;
    HASH_FIND(hh, loops->by_key, &wanted, sizeof wanted, key);
    return key;
}

uint64_t loops_find_voice(const struct loops *loops, uint64_t wanted)
{
    const struct loop_key *key = find(loops, wanted);
    return key && key->voice ? key->voice->object.id : 0;
}

void loops_retry_clip(struct loops *loops, const struct clip *clip)
{
    for (struct loop_key *key = loops->by_key; key; key = key->hh.next)
        if (key->state == KEY_FAILED && clip_may_play(clips_find(loops->voices->clips, key->clip), clip))
            set_state(key, KEY_IDLE, NULL);
}

static struct loop_key *find_or_add(struct loops *loops, uint64_t wanted)
{
    struct loop_key *key = find(loops, wanted);
    if (key || !(key = calloc(1, sizeof *key)))
        return key;
    key->key = wanted;
    key->loops = loops;
    key->keeper = (struct voice_keeper){.lose_voice = lose_voice, .voice_changed = voice_changed};
    list_init(&key->waiting_link);
    HASH_ADD(hh, loops->by_key, key, sizeof wanted, key);
    if (key->hh.tbl)
        return key;
    free(key);
    return NULL;
}

static void stop_missing(struct loops *loops)
{
    struct loop_key *key, *next;
    HASH_ITER (hh, loops->by_key, key, next) {
        if (key->posting == loops->posting)
            continue;
        silence(key);
        HASH_DELETE(hh, loops->by_key, key); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
        free(key);
    }
}

static bool must_start(const struct loop_key *key, const foley_emitter *emitter)
{
    return key->state == KEY_IDLE || key->clip != emitter->clip.id || key->channel != emitter->channel;
}

static bool reserve(struct loops *loops, size_t count)
{
    if (count <= loops->capacity)
        return true;
    struct loop_key **order = reallocarray(loops->order, count, 2 * sizeof(struct loop_key *));
    if (!order)
        return fault_no_memory(last_fault());
    loops->order = order;
    struct loop_row *rows = reallocarray(loops->rows, count, 2 * sizeof *rows);
    if (!rows)
        return fault_no_memory(last_fault());
    loops->rows = rows;
    loops->capacity = 2 * count;
    return true;
}

static const foley_emitter *emitter_at(const struct emitters *emitters, size_t index)
{
    return (const void *)(emitters->bytes + index * emitters->stride);
}

/* The keys before `first` are known to be the same. */
static bool has_same_keys(const struct loops *loops, const struct emitters *emitters, size_t first)
{
    if (emitters->count != loops->count || loops->lacks_keys)
        return false;
    for (size_t i = first; i < emitters->count; i++)
        if (loops->rows[i].key != emitter_at(emitters, i)->key)
            return false;
    return true;
}

/* Finds or makes each emitter's key, and stops the keys that are missing. It goes backwards, so that of
 * duplicates the last wins. */
static void match_keys(struct loops *loops, const struct emitters *emitters)
{
    size_t distinct = 0;
    loops->posting++;
    loops->lacks_keys = false;
    for (size_t i = emitters->count; i-- > 0;) {
        uint64_t wanted = emitter_at(emitters, i)->key;
        struct loop_key *before = i < loops->count ? loops->order[i] : NULL;
        struct loop_key *key = before && before->key == wanted ? before : find_or_add(loops, wanted);
        loops->lacks_keys |= !key;
        loops->order[i] = key = key && key->posting != loops->posting ? key : NULL;
        if (!key || key != before)
            loops->rows[i] = (struct loop_row){.key = wanted, .slot = NO_SLOT};
        if (key) {
            key->posting = loops->posting;
            key->place = i;
            distinct++;
        }
    }
    loops->count = emitters->count;
    if (distinct != HASH_COUNT(loops->by_key))
        stop_missing(loops);
}

/* Applies any emitter to its key, and fills in the key's row for the next set. */
static bool apply(struct loops *loops, struct loop_key *key, const foley_emitter *emitter)
{
    bool succeeded = must_start(key, emitter) ? start(key, emitter) : follow(loops->voices, key, emitter);
    const struct voice *voice = key->voice;
    if (voice && voice->args.position.set)
        loops->rows[key->place] =
            (struct loop_row){key->key,          key->clip,    voice->args.gain,
                              voice->args.pitch, key->channel, object_slot(voice->object.id)};
    return succeeded;
}

static bool differs_only_in_motion(const struct loop_row *row, const foley_emitter *emitter)
{
    uint64_t ours, theirs;
    memcpy(&ours, (const char *)row + offsetof(struct loop_row, gain), 2 * sizeof(float));
    memcpy(&theirs, (const char *)emitter + offsetof(foley_emitter, gain), 2 * sizeof(float));
    return row->slot != NO_SLOT && row->key == emitter->key && row->clip == emitter->clip.id &&
           ours == theirs && row->channel == emitter->channel && !emitter->flat;
}

/* The usual case. It moves the emitters' voices from `first` on, and returns the index of the first emitter
 * that needs more than that. */
static size_t move_run(const struct loops *loops, struct emitters emitters, size_t first)
{
    struct mover mover = {.rows = loops->voices->motions.rows, .objects = &loops->voices->context->objects};
    const struct loop_row *rows = loops->rows;
    size_t i = first;
    for (size_t end = MIN(emitters.count, loops->count); i < end; i++) {
        const foley_emitter *emitter = emitter_at(&emitters, i);
        struct motion_bits bits = motion_bits_at(emitter, offsetof(foley_emitter, position));
        if (!differs_only_in_motion(&rows[i], emitter) || !motion_is_in_range(bits))
            break;
        mover_move(&mover, rows[i].slot, bits);
    }
    mover_announce(&mover);
    return i;
}

/* Stopping comes before starting, so that the new voices can use the room that the old ones leave. */
bool loops_replace(struct loops *loops, const struct emitters *emitters)
{
    if (!reserve(loops, emitters->count))
        return false;
    size_t i = move_run(loops, *emitters, 0);
    if (!has_same_keys(loops, emitters, i)) {
        match_keys(loops, emitters);
        i = move_run(loops, *emitters, 0);
    }
    bool succeeded = true;
    for (; i < emitters->count; i = move_run(loops, *emitters, i + 1))
        if (loops->order[i])
            succeeded &= apply(loops, loops->order[i], emitter_at(emitters, i));
    return loops->lacks_keys ? fault_no_memory(last_fault()) : succeeded;
}
