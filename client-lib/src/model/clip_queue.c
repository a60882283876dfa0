#include "client-lib/src/model/clip_queue.h"

#include <stdlib.h>
#include <sys/param.h>

static bool fits(const struct feed *feed, const struct asset *asset, struct fault *fault)
{
    return !feed->pushed || !asset->facts.frames ||
           queued_clip_check(asset->facts.rate, asset->facts.channels, feed->shape.rate, feed->shape.channels,
                             fault);
}

static bool append(struct clips *clips, struct feed *feed, uint64_t id)
{
    struct clip *clip = clips_find(clips, id);
    if (!clip)
        return FAIL(NOT_FOUND, "clip: it is not loaded");
    if (!clip->asset)
        return FAIL(INVALID, "clip: a variation set cannot be queued");
    if (!fits(feed, clip->asset, last_fault()))
        return false;
    struct queued_clip *queued = malloc(sizeof *queued);
    if (!queued)
        return fault_no_memory(last_fault());
    *queued = (struct queued_clip){.clip = clip};
    list_init(&queued->link);
    list_append(&feed->clips, &queued->link);
    clip_hold(clip);
    feed->unmeasured_clips++;
    return true;
}

static void drop(struct clips *clips, struct feed *feed, struct queued_clip *queued)
{
    feed->unmeasured_clips -= !queued->end;
    list_remove(&queued->link);
    clip_release(clips, queued->clip);
    free(queued);
}

struct feed *clip_queue_make(struct clips *clips, uint64_t first_clip)
{
    struct feed *feed = malloc(sizeof *feed);
    if (!feed) {
        fault_no_memory(last_fault());
        return NULL;
    }
    /* The first clip gives the real rate, before any frame is counted. */
    *feed = (struct feed){.shape = {.rate = MIN_RATE, .is_live = true}, .is_of_clips = true};
    list_init(&feed->clips);
    if (append(clips, feed, first_clip))
        return feed;
    free(feed);
    return NULL;
}

void clip_queue_clear(struct clips *clips, struct feed *feed)
{
    if (feed && feed->is_of_clips)
        LIST_EACH (link, &feed->clips)
            drop(clips, feed, queued_clip_of(link));
}

static void measure(struct feed *feed, struct queued_clip *queued)
{
    const struct loaded_args *facts = &queued->clip->asset->facts;
    feed->shape.rate = facts->rate;
    feed->shape.channels = facts->channels;
    queued->start = feed->pushed;
    queued->end = feed->pushed += facts->frames;
    feed->unmeasured_clips--;
}

/* Returns false if the clip has to wait, and with it those behind it. */
static bool settle(const struct voices *voices, struct voice *voice, struct queued_clip *queued)
{
    struct feed *feed = voice->feed;
    const struct asset *asset = queued->clip->asset;
    struct fault fault;
    if (asset->state == ASSET_FAILED) {
        if (!feed->pushed)
            return false;
        drop(voices->clips, feed, queued);
    } else if (!asset->facts.frames) {
        return false;
    } else if (fits(feed, asset, &fault)) {
        measure(feed, queued);
    } else {
        struct queued_event event = {.type = FOLEY_EVENT_ERROR,
                                     .voice = voice->object.id,
                                     .clip = queued->clip->object.id,
                                     .detail = (uint8_t)fault.code};
        events_post(voices->context->events, event, fault.message);
        drop(voices->clips, feed, queued);
    }
    return true;
}

void clip_queue_update(const struct voices *voices, struct voice *voice)
{
    struct feed *feed = voice->feed;
    LIST_EACH (link, &feed->clips) {
        struct queued_clip *queued = queued_clip_of(link);
        if (!queued->end) {
            if (!settle(voices, voice, queued))
                return;
        } else if (queued->end <= feed->played && queued->end < feed->pushed) {
            drop(voices->clips, feed, queued);
        }
    }
}

bool clip_queue_measure_is_stale(const struct feed *feed, const struct queued_clip *queued)
{
    const struct loaded_args *facts = &queued->clip->asset->facts;
    return queued->end && (queued->end - queued->start != facts->frames || facts->rate != feed->shape.rate ||
                           facts->channels != feed->shape.channels);
}

void clip_queue_check_measure(struct feed *feed, struct queued_clip *queued, bool starts_voice)
{
    if (!clip_queue_measure_is_stale(feed, queued))
        return;
    for (struct list *link = &queued->link; link != &feed->clips; link = link->next) {
        feed->unmeasured_clips += queued_clip_of(link)->end != 0;
        queued_clip_of(link)->end = 0;
    }
    feed->pushed = queued->start;
    /* The first clip that a daemon gets sets the queue's format there. */
    if (starts_voice)
        measure(feed, queued);
    feed->played = MIN(feed->played, feed->pushed);
}

size_t clip_queue_count(const struct feed *feed)
{
    size_t count = 0;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a clip leaves this list before it is freed. */
    LIST_EACH (link, &feed->clips)
        count += !queued_clip_of(link)->end || queued_clip_of(link)->end > feed->played;
    return count;
}

bool clip_queue_add(const struct voices *voices, struct voice *voice, uint64_t clip)
{
    clip_queue_update(voices, voice);
    if (voice->feed->is_ended)
        return FAIL(STATE, "queue: it has been given its end");
    if (clip_queue_count(voice->feed) == LIMIT_QUEUED)
        return FAIL(QUOTA, "queue: it holds at most %d clips that have yet to finish", LIMIT_QUEUED);
    return append(voices->clips, voice->feed, clip);
}

const struct asset *clip_queue_failure(const struct feed *feed)
{
    LIST_EACH (link, &feed->clips) {
        const struct queued_clip *queued = queued_clip_of(link);
        if (queued->clip->asset->state == ASSET_FAILED && (queued->end || !feed->pushed))
            return queued->clip->asset;
        if (!queued->end)
            break;
    }
    return NULL;
}
