#include "daemon/engine/places.h"

#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_stop.h"
#include "daemon/scene/voice_update.h"

#include <stdlib.h>
#include <string.h>

/* Two places that are further apart than this differ by a seek that only one daemon has had so far. */
#define SAME_PLACE_S 0.1
#define SAME_END_S 0.01
/* A voice that is younger than this may have reached the new daemon before the old one. */
#define JUST_BEGUN_S 0.05

enum { INDEX_SLOTS = 2 * OVERLAP_ROWS, FETCH_TRIES = 3 };
enum { MAX_DUCK_ROWS = sizeof((struct place_table){0}.ducks) / sizeof(struct duck_row) };

struct places {
    struct place_table table;
    uint16_t index[INDEX_SLOTS]; /* This is a hash table of each row's number plus 1. */
};

static struct world *world_of(const struct list *link)
{
    return CONTAINER(link, struct world, link);
}

static void add_voice(struct place_table *table, const struct scene *scene, const struct voice *voice)
{
    if (table->voice_count == OVERLAP_ROWS || !voice_is_placed(voice) || voice->phase == VOICE_ENDED)
        return;
    double skipped = (double)voice->args.skipped;
    table->voices[table->voice_count++] =
        (struct place_row){.world = voice->world->id,
                           .voice = voice->args.voice,
                           .place = skipped + voice_place(voice, scene->now),
                           .first_place = skipped + voice->first_place,
                           .speed = voice->step * scene->config.rate,
                           .fade_in_s = voice->fade_in.start_s,
                           .fade_out = voice->fade_out,
                           .seam = voice->source ? mixer_source_seam(voice->source) : (struct seam){0},
                           .from_start = voice->from_start,
                           .is_stopping = voice->phase == VOICE_STOPPING};
}

static void add_duck(struct place_table *table, struct duck_row row)
{
    if (table->duck_count < MAX_DUCK_ROWS && row.depth > 0)
        table->ducks[table->duck_count++] = row;
}

void places_publish(struct overlap *overlap, const struct scene *scene)
{
    struct place_table *table = &overlap->tables[(overlap->serial + 1) % 2];
    table->time_s = scene->time_s;
    table->voice_count = table->duck_count = 0;
    for (int i = 0; i < MAX_CLIENT_DUCKS; i++)
        add_duck(table, (struct duck_row){0, i, 0, scene->config.client_ducks[i].depth});
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = world_of(link);
        for (const struct duck *duck = world->ducks; duck < world->ducks + world->duck_count; duck++)
            add_duck(table, (struct duck_row){world->id, duck->channel, duck->by, duck->depth});
        LIST_EACH (real, &world->real)
            add_voice(table, scene, CONTAINER(real, struct voice, ranking_link));
    }
    LIST_EACH (link, &scene->worlds) {
        const struct columns *columns = &world_of(link)->columns;
        for (int row = 0; row < MIN(columns->count, OVERLAP_ROWS) && table->voice_count < OVERLAP_ROWS; row++)
            if (!columns->real[row])
                add_voice(table, scene, columns->voice[row]);
    }
    overlap->serial++;
}

struct places *places_open(void)
{
    return calloc(1, sizeof(struct places));
}

void places_close(struct places *places)
{
    free(places);
}

static size_t slot_of(uint64_t world, uint64_t voice)
{
    return (size_t)(((voice + (world << 48)) * 0x9e3779b97f4a7c15U) >> 40) % INDEX_SLOTS;
}

/* Returns false if the old daemon may have begun to write over the table meanwhile. */
static bool copy_newest(struct place_table *copy, struct overlap *overlap)
{
    uint64_t serial = overlap->serial;
    const struct place_table *table = &overlap->tables[serial % 2];
    memcpy(copy, table, offsetof(struct place_table, voices));
    copy->voice_count = MIN(MAX(copy->voice_count, 0), OVERLAP_ROWS);
    copy->duck_count = MIN(MAX(copy->duck_count, 0), MAX_DUCK_ROWS);
    memcpy(copy->voices, table->voices, (size_t)copy->voice_count * sizeof *copy->voices);
    return atomic_fetch_add(&overlap->serial, 0) == serial;
}

void places_fetch(struct places *places, struct overlap *overlap)
{
    struct place_table *table = &places->table;
    for (int tries = 1; !copy_newest(table, overlap); tries++)
        if (tries == FETCH_TRIES) {
            table->time_s = -INFINITY;
            table->voice_count = table->duck_count = 0;
            break;
        }
    memset(places->index, 0, sizeof places->index);
    for (int i = 0; i < table->voice_count; i++) {
        size_t slot = slot_of(table->voices[i].world, table->voices[i].voice);
        while (places->index[slot])
            slot = (slot + 1) % INDEX_SLOTS;
        places->index[slot] = (uint16_t)(i + 1);
    }
}

static const struct place_row *find(const struct places *places, const struct voice *voice)
{
    uint64_t world = voice->world->id, id = voice->args.voice;
    for (size_t slot = slot_of(world, id); places->index[slot]; slot = (slot + 1) % INDEX_SLOTS) {
        const struct place_row *row = &places->table.voices[places->index[slot] - 1];
        if (row->world == world && row->voice == id)
            return row;
    }
    return NULL;
}

/* The beat or the end that the voice waits for came just before its library sent it here. */
static void stop_waiting(struct scene *scene, struct voice *voice, const struct place_row *row, double place)
{
    double rate = voice->media.format->rate, first_place = round(voice->args.offset * rate);
    bool is_same_start = voice->kind == KIND_FED_STREAM || row->first_place == first_place;
    if ((voice->hold != HOLD_CUED && voice->hold != HOLD_FOLLOWING) || voice->seeks || !is_same_start ||
        place <= row->first_place - (double)voice->args.skipped)
        return;
    if (voice->schedule)
        schedule_drop_cues(voice->schedule, BIT(CUE_START));
    list_remove(&voice->follower_link);
    voice->args.present &= ~BIT(VOICE_at);
    voice_update(scene, voice);
}

/* A fade that began with the voice, or with the one that replaces it, has a time that only the daemon knows.
 */
static void follow_fades(const struct scene *scene, struct voice *voice, const struct place_row *row)
{
    struct fade *fade_in = &voice->fade_in;
    if (fade_in->start_s != row->fade_in_s && isfinite(row->fade_in_s) &&
        (isinf(fade_in->start_s) || fabs(fade_in->start_s - row->fade_in_s) < SAME_PLACE_S)) {
        fade_in->start_s = row->fade_in_s;
        voice_note_fade(voice, fade_in);
    }
    /* A stop that ends much sooner here is one that the old daemon has yet to get. */
    const struct fade *out = &row->fade_out;
    if (!row->is_stopping ||
        (voice->phase == VOICE_STOPPING && fade_end_s(&voice->fade_out) < fade_end_s(out) - SAME_END_S))
        return;
    voice_forget_replacement(voice);
    voice_fade_out(scene, voice, out->start_s, out->length_s);
    voice->fade_out = *out;
    voice_note_fade(voice, out);
    /* A stop that began on an exact frame is written into the samples: see voice_fade_out. */
    double rate = scene->config.rate;
    if (out->to > 0)
        voice->inherited_cut = (struct cut){round((out->start_s - scene->config.start_s) * rate),
                                            out->length_s * rate, (enum fade_shape)voice->args.fade_shape};
}

static void follow(struct scene *scene, struct voice *voice, const struct place_row *row, double table_s)
{
    double rate = scene->config.rate, skipped = (double)voice->args.skipped;
    double place = row->place - skipped + row->speed / rate * round((scene->time_s - table_s) * rate);
    if (!voice_is_placed(voice))
        stop_waiting(scene, voice, row, place);
    if (!voice_is_placed(voice) || voice->phase == VOICE_ENDED)
        return;
    voice_catch_up(scene, voice);
    double error = fabs(place - voice->place);
    if (voice->kind == KIND_FED_STREAM)
        place = MIN(skipped > 0 ? MAX(place, 0) : place, (double)voice->supplied);
    else if (error > SAME_PLACE_S * MAX(row->speed, voice->media.format->rate))
        return;
    follow_fades(scene, voice, row);
    voice->first_place = MIN(voice->first_place, MAX(floor(place), MAX(row->first_place - skipped, 0)));
    voice->from_start = row->from_start && place < voice->first_place + 1;
    voice->place = place;
    if (error > 0)
        world_queue_update(voice);
}

static void rewind_if_just_begun(const struct scene *scene, struct voice *voice)
{
    if (!voice_has_started(voice) || voice->args.restored || HAS(&voice->args, VOICE_at) || voice->seeks ||
        voice->kind == KIND_FED_STREAM)
        return;
    voice_catch_up(scene, voice);
    if (voice->place - voice->first_place >= JUST_BEGUN_S * scene->config.rate * voice->step)
        return;
    voice->place = voice->first_place;
    voice->from_start = true;
    voice->fade_in.start_s = scene->time_s;
    voice_note_fade(voice, &voice->fade_in);
    world_queue_update(voice);
}

void places_follow(const struct places *places, struct scene *scene, enum places_scope scope)
{
    const struct place_table *table = &places->table;
    bool rewinds = scope == PLACES_ALL_AND_REWIND && table->voice_count < OVERLAP_ROWS &&
                   table->time_s > scene->time_s - 0.5 / scene->config.rate;
    LIST_EACH (link, &scene->worlds) {
        struct world *world = world_of(link);
        /* Downwards, because a voice that ends gives its row to the last one. */
        for (int i = world_has_backlog(world) ? 0 : world->columns.count; i-- > 0;) {
            struct voice *voice = world->columns.voice[i];
            if (voice->source || !voice->media.format ||
                (scope == PLACES_UNSTARTED && voice_has_started(voice)))
                continue;
            const struct place_row *row = find(places, voice);
            if (row)
                follow(scene, voice, row, table->time_s);
            else if (rewinds)
                rewind_if_just_begun(scene, voice);
        }
    }
}

static float depth_of(const struct place_table *table, uint64_t world, int channel, int by)
{
    for (const struct duck_row *row = table->ducks; row < table->ducks + table->duck_count; row++)
        if (row->world == world && row->channel == channel && row->by == by)
            return row->depth;
    return 0;
}

void places_follow_ducks(const struct places *places, struct scene *scene)
{
    for (int i = 0; i < MAX_CLIENT_DUCKS; i++)
        scene->config.client_ducks[i].depth = depth_of(&places->table, 0, i, 0);
    LIST_EACH (link, &scene->worlds) {
        struct world *world = world_of(link);
        for (struct duck *duck = world->ducks; duck < world->ducks + world->duck_count; duck++)
            duck->depth = depth_of(&places->table, world->id, duck->channel, duck->by);
        world->ducks_changed = true;
    }
}

void places_join(const struct places *places, struct scene *scene, struct mixer *mixer, struct seam_fade fade,
                 bool may_cut)
{
    LIST_EACH (link, &scene->worlds)
        LIST_EACH (real, &world_of(link)->real) {
            struct voice *voice = CONTAINER(real, struct voice, ranking_link);
            const struct place_row *row = find(places, voice);
            struct seam seam = row ? row->seam : (struct seam){0};
            if (seam.kind == SEAM_CUT && !may_cut)
                seam.kind = SEAM_FADED;
            mixer_join_source(mixer, voice, seam, fade, scene->now);
        }
}
