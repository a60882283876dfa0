#include "daemon/scene/ranking.h"

#include <string.h>
#include <sys/param.h>

/* A voice must be 3 dB louder than a real one to take its source. */
#define INCUMBENT_BONUS 1.4f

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

/* The best voices so far, with the weakest of them on top. */
struct heap {
    struct candidate *items;
    int count, capacity;
};

/* The bits of a positive float sort as the float does. */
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

/* The real voices go in first. They are the likely winners, so nearly every other row costs
 * one comparison. */
static void find_best(const struct world *world, struct heap *heap)
{
    const struct columns *columns = &world->columns;
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, seat_link);
        float loudness = columns->loudness[voice->row];
        if (loudness >= AUDIBLE_FLOOR)
            offer(heap,
                  (struct candidate){key_of(columns->rank[voice->row], loudness * INCUMBENT_BONUS), voice});
    }
    if (heap->count == world->audible_count)
        return;
    uint64_t weakest = heap->count == heap->capacity ? heap->items[0].key : 0;
    for (int row = 0, count = world->count; row < count; row++) {
        uint64_t key = key_of(columns->rank[row], columns->loudness[row]);
        if (key <= weakest || columns->loudness[row] < AUDIBLE_FLOOR || columns->real[row])
            continue;
        offer(heap, (struct candidate){key, columns->voice[row]});
        weakest = heap->count == heap->capacity ? heap->items[0].key : 0;
    }
}

/* Most often there are sources enough, and every real voice is still audible. Then only the newcomers need a
 * place in the heap, and the real voices' records stay out of the cache. */
static bool find_newcomers(const struct world *world, struct heap *heap)
{
    const struct columns *columns = &world->columns;
    if (world->audible_count > heap->capacity)
        return false;
    for (int row = 0, count = world->count; row < count; row++) {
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

static void pass_over(struct scene *scene, struct world *world, struct voice *voice)
{
    bool audible = world->columns.loudness[voice->row] >= AUDIBLE_FLOOR;
    voice_release(scene, voice, PARTING_FADE);
    list_remove(&voice->seat_link);
    voice->fresh = false;
    if (voice->stopping && scene->time_s >= voice->fade_out.start_s)
        voice_end(scene, voice, END_STOPPED, NULL);
    else if (voice->args.when_virtual == VIRTUAL_END && world->volume > 0)
        voice_end(scene, voice, audible ? END_STOLEN : END_CULLED,
                  audible ? "other voices matter more, and there is no source left" : NULL);
    else
        voice_pace(scene, voice);
}

static void pass_over_losers(struct scene *scene, struct world *world, struct list *voices)
{
    LIST_EACH (link, voices) {
        struct voice *voice = CONTAINER(link, struct voice, seat_link);
        if (voice->chosen != scene->ranking)
            pass_over(scene, world, voice);
    }
}

/* While every spare source is still fading out, a winner waits for one, and a new voice loses nothing. */
static void seat(struct scene *scene, struct world *world, struct voice *voice)
{
    voice->source = scene->stage.seat(scene->stage.owner);
    if (!voice->source) {
        world->rank_due = true;
        if (voice->fresh)
            voice_pace(scene, voice);
        return;
    }
    world->columns.real[voice->row] = true;
    world->restoring |= voice->fresh && voice->args.restored;
    voice->fresh = false;
    list_append(&world->real, &voice->seat_link);
    list_remove(&voice->work_link);
    world->real_count++;
    scene->real_count++;
    if (voice->kind == KIND_FILE_STREAM)
        scene->stage.supply(scene->stage.owner, voice,
                            (int64_t)MAX(voice_place(voice, scene->now), voice->first_place));
    voice_pace(scene, voice);
}

void ranking_choose(struct scene *scene, struct world *world)
{
    struct heap heap = {scene->heap, 0, world->quota};
    bool all_stay = heap.capacity && find_newcomers(world, &heap);
    if (heap.capacity && !all_stay)
        find_best(world, &heap);
    scene->ranking++;
    for (int i = 0; i < heap.count; i++)
        heap.items[i].voice->chosen = scene->ranking;
    world->rank_due = false;
    if (!all_stay)
        pass_over_losers(scene, world, &world->real);
    pass_over_losers(scene, world, &world->fresh);
    /* The strongest lie toward the heap's end. */
    for (int i = heap.count - 1; i >= 0; i--)
        if (!heap.items[i].voice->source)
            seat(scene, world, heap.items[i].voice);
}
