#include "daemon/scene/ranking.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/space.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"

#include <string.h>
#include <sys/param.h>

/* A voice must be 3 dB louder than a real one to take its source, so that two similar voices do not keep
 * swapping. */
#define REAL_VOICE_BONUS 1.4f

void ranking_share(const int *wants, int count, int cap, int *shares)
{
    memset(shares, 0, (size_t)count * sizeof *shares);
    while (cap > 0) {
        int wanting = 0;
        for (int i = 0; i < count; i++)
            wanting += shares[i] < wants[i];
        if (!wanting)
            return;
        int each = MAX(cap / wanting, 1);
        for (int i = 0; i < count; i++) {
            int more = MIN(MIN(each, wants[i] - shares[i]), cap);
            shares[i] += more;
            cap -= more;
        }
    }
}

static void measure_distances(struct columns columns, int count, struct vec3 listener,
                              float *restrict loudness)
{
    for (int i = 0; i < count; i++) {
        struct vec3 at = {columns.x[i], columns.y[i], columns.z[i]};
        float distance = vec3_length(vec3_minus(at, vec3_scaled(listener, columns.in_world_space[i])));
        loudness[i] = columns.gain[i] * attenuation_cull(columns.cull_inverse[i], distance) *
                      attenuation_falloff(columns.reference[i], columns.max[i], columns.rolloff[i], distance);
    }
}

/* Does the same from the nearest listener. One that is not active stands where the first active one does, so
 * that the loop has no branch. */
static void measure_split_distances(struct columns columns, int count, const struct listeners *listeners,
                                    float *restrict loudness)
{
    struct vec3 places[LIMIT_LISTENERS];
    uint64_t active = listeners->active;
    for (int i = 0; i < LIMIT_LISTENERS; i++)
        places[i] = active ? listeners->all[mask_take(&active)].args.position : places[0];
    for (int i = 0; i < count; i++) {
        struct vec3 at = {columns.x[i], columns.y[i], columns.z[i]};
        float square = INFINITY;
#pragma GCC unroll 4
        for (int index = 0; index < LIMIT_LISTENERS; index++) {
            struct vec3 path = vec3_minus(at, vec3_scaled(places[index], columns.in_world_space[i]));
            square = lesser(square, vec3_dot(path, path));
        }
        float distance = sqrtf(square);
        loudness[i] = columns.gain[i] * attenuation_cull(columns.cull_inverse[i], distance) *
                      attenuation_falloff(columns.reference[i], columns.max[i], columns.rolloff[i], distance);
    }
}

int ranking_measure(struct world *world, double time_s)
{
    const struct columns *columns = &world->columns;
    float *restrict loudness = columns->loudness;
    int count = world->columns.count, audible = 0;
    if (world->listeners.is_split)
        measure_split_distances(*columns, count, &world->listeners, loudness);
    else
        measure_distances(*columns, count, world->listeners.all[0].args.position, loudness);
    for (int i = 0; world->columns.shaped_count && i < count; i++)
        if (columns->shaped[i] && loudness[i] > 0)
            loudness[i] *= space_shape(world, columns->voice[i], time_s);
    for (int i = 0; i < count; i++) {
        loudness[i] *= world->channel_levels[columns->channel[i]];
        audible += loudness[i] >= AUDIBLE_FLOOR;
    }
    return audible;
}

/* A min-heap of the best voices so far, so the weakest of them is item 0. */
struct heap {
    struct candidate *items;
    int count, capacity;
};

/* The bits of a positive float sort in the same order as the float, so one integer compares both values. */
static uint64_t key_of(uint32_t rank, float loudness)
{
    uint32_t bits;
    memcpy(&bits, &loudness, sizeof bits);
    return (uint64_t)rank << 32 | bits;
}

static void sift_down(struct heap *heap, struct candidate item)
{
    int at = 0;
    for (int child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->items[child + 1].key < heap->items[child].key;
        if (item.key <= heap->items[child].key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
}

static void offer(struct heap *heap, struct candidate item)
{
    if (heap->count == heap->capacity) {
        if (item.key > heap->items[0].key)
            sift_down(heap, item);
        return;
    }
    int at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2].key > item.key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

/* The real voices are offered first. They are the likely winners, so nearly every other row then costs only
 * one comparison. */
static void find_best(const struct world *world, struct heap *heap)
{
    const struct columns *columns = &world->columns;
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        float loudness = columns->loudness[voice->row];
        if (loudness >= AUDIBLE_FLOOR)
            offer(heap,
                  (struct candidate){key_of(columns->rank[voice->row], loudness * REAL_VOICE_BONUS), voice});
    }
    if (heap->count == world->audible_count)
        return;
    uint64_t weakest = heap->count == heap->capacity ? heap->items[0].key : 0;
    for (int row = 0, count = world->columns.count; row < count; row++) {
        uint64_t key = key_of(columns->rank[row], columns->loudness[row]);
        if (key <= weakest || columns->loudness[row] < AUDIBLE_FLOOR || columns->real[row])
            continue;
        offer(heap, (struct candidate){key, columns->voice[row]});
        weakest = heap->count == heap->capacity ? heap->items[0].key : 0;
    }
}

/* Usually there are enough sources, and every real voice is still audible. Then only the voices without a
 * source go in the heap, and the real voices' records need not be read. Returns false, with the heap empty,
 * in any other case. */
static bool find_if_all_fit(const struct world *world, struct heap *heap)
{
    const struct columns *columns = &world->columns;
    if (world->audible_count > heap->capacity)
        return false;
    for (int row = 0, count = world->columns.count; row < count; row++) {
        if (columns->real[row] == (columns->loudness[row] >= AUDIBLE_FLOOR))
            continue;
        if (columns->real[row]) {
            heap->count = 0;
            return false;
        }
        offer(heap,
              (struct candidate){key_of(columns->rank[row], columns->loudness[row]), columns->voice[row]});
    }
    return true;
}

static void deny_source(struct scene *scene, struct world *world, struct voice *voice)
{
    bool audible = world->columns.loudness[voice->row] >= AUDIBLE_FLOOR;
    budget_charge(scene, WORK_VISIT);
    voice_release_source(scene, voice, RELEASE_FADE);
    list_remove(&voice->ranking_link);
    voice_change_playhead(voice, ON_RANKED);
    if (voice->phase == VOICE_STOPPING && scene->time_s >= voice->fade_out.start_s && !world->is_silenced)
        voice_end(scene, voice, END_STOPPED, NULL);
    else if (voice->args.when_virtual == VIRTUAL_END && world_takes_sources(world))
        voice_end(scene, voice, audible ? END_STOLEN : END_CULLED,
                  audible ? "other voices matter more, and there is no source left" : NULL);
    else
        voice_refresh(scene, voice);
}

static void deny_real_losers(struct scene *scene, struct world *world)
{
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        if (voice->chosen != scene->ranking)
            deny_source(scene, world, voice);
    }
}

/* Starts a new voice's clock as of an earlier frame. */
static void backdate_start(struct scene *scene, struct voice *voice, int64_t frame)
{
    if (voice->step > 0 || voice_waits_for_source(voice))
        return;
    voice->step = voice_running_step(scene, voice);
    voice->place_at = frame;
    voice_start_fade_in(scene, voice, scene->time_s - (double)(scene->now - frame) / scene->config.rate);
}

void ranking_start_denied(struct scene *scene, struct world *world)
{
    while (!list_is_empty(&world->denied) && budget_left(scene) > 0) {
        struct voice *voice = CONTAINER(world->denied.next, struct voice, ranking_link);
        if (world->denied_at < scene->now)
            backdate_start(scene, voice, world->denied_at);
        deny_source(scene, world, voice);
    }
}

static void deny_new_losers(struct scene *scene, struct world *world, const struct heap *winners)
{
    if (list_is_empty(&world->unranked))
        return;
    list_splice(&world->denied, &world->unranked);
    world->denied_at = scene->now;
    for (int i = 0; i < winners->count; i++) {
        struct voice *voice = winners->items[i].voice;
        if (!voice->source && !list_is_empty(&voice->ranking_link))
            list_append(&world->unranked, &voice->ranking_link);
    }
    ranking_start_denied(scene, world);
}

/* While every spare source is still fading out, a chosen voice has to wait for one. A new voice loses none of
 * its sound by waiting. */
static void acquire_source(struct scene *scene, struct world *world, struct voice *voice)
{
    voice->source = scene->hooks.acquire_source(scene->hooks.owner);
    if (!voice->source) {
        world->rank_due = true;
        if (!voice_has_started(voice))
            voice_refresh(scene, voice);
        return;
    }
    world->columns.real[voice->row] = true;
    world->restoring |= !voice_has_started(voice) && voice->args.restored;
    voice_change_playhead(voice, ON_RANKED);
    list_append(&world->real, &voice->ranking_link);
    list_remove(&voice->work_link);
    world->real_count++;
    scene->real_count++;
    if (voice_awaits_decoder(voice))
        scene->hooks.request_frames(scene->hooks.owner, voice,
                                    (int64_t)MAX(voice_place(voice, scene->now), voice->first_place));
    voice_refresh(scene, voice);
}

void ranking_choose(struct scene *scene, struct world *world)
{
    struct heap heap = {scene->heap, 0, world->quota};
    bool all_stay = heap.capacity && find_if_all_fit(world, &heap);
    if (heap.capacity && !all_stay)
        find_best(world, &heap);
    scene->ranking++;
    for (int i = 0; i < heap.count; i++)
        heap.items[i].voice->chosen = scene->ranking;
    world->rank_due = false;
    if (!all_stay)
        deny_real_losers(scene, world);
    deny_new_losers(scene, world, &heap);
    /* The strongest voices lie toward the end of the heap, so they get their sources first. */
    for (int i = heap.count - 1; i >= 0; i--)
        if (!heap.items[i].voice->source)
            acquire_source(scene, world, heap.items[i].voice);
}

void ranking_trim(struct scene *scene, struct world *world)
{
    while (world->real_count > world->quota) {
        struct voice *newest = CONTAINER(world->real.previous, struct voice, ranking_link);
        voice_release_source(scene, newest, RELEASE_FADE);
        world_queue_update(newest);
    }
}
