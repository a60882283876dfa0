#include "client-lib/src/replica/send_queues.h"

#include "client-lib/src/model/clip_queue.h"
#include "client-lib/src/model/voices.h"
#include "client-lib/src/replica/send_assets.h"

static bool is_supported(const struct batch *batch)
{
    return batch->backlog->model->context.daemon.level >= 2;
}

static bool make_known(struct batch *batch, struct feed *feed, struct queued_clip *queued, bool starts_voice)
{
    if (!send_wanted_clip(batch, queued->clip) ||
        backlog_record(batch->backlog, &queued->clip->object)->state != RECORD_KNOWN)
        return false;
    /* The heard daemon is still playing the queue as it was measured. */
    if (batch->backlog->is_standby && clip_queue_measure_is_stale(feed, queued))
        return false;
    clip_queue_check_measure(feed, queued, starts_voice);
    return queued->end;
}

bool send_queue_prepare(struct batch *batch, struct voice *voice)
{
    clip_queue_update(&batch->backlog->model->voices, voice);
    return is_supported(batch) &&
           make_known(batch, voice->feed, queued_clip_of(voice->feed->clips.next), true);
}

void send_queue_start(struct batch *batch, struct record *record, const struct voice_args *start)
{
    const struct feed *feed = CONTAINER(record->object, struct voice, object)->feed;
    const struct queued_clip *first = queued_clip_of(feed->clips.next);
    struct voice_args args = *start;
    PUT(&args, VOICE, clip, first->clip->object.id);
    PUT(&args, VOICE, offset, feed_seconds(feed, feed->played - first->start));
    record->feed_base = feed->played;
    record->feed_sent = first->end;
    batch_add(batch, METHOD_queue, &voice_table, &args, args.present);
}

static void send_owed_clips(struct batch *batch, struct record *record, struct feed *feed)
{
    struct enqueue_args args = {0};
    PUT(&args, ENQUEUE, voice, record->object->id);
    LIST_EACH (link, &feed->clips) {
        struct queued_clip *queued = queued_clip_of(link);
        if (queued->end && queued->end <= record->feed_sent)
            continue;
        if (batch_is_full(batch) || !make_known(batch, feed, queued, false)) {
            batch->backlog->owes_queues = true;
            return;
        }
        args.clip = queued->clip->object.id;
        batch_add(batch, METHOD_enqueue, &enqueue_table, &args, args.present | BIT(ENQUEUE_clip));
        record->feed_sent = queued->end;
    }
    if (feed->is_ended && !record->feed_end_is_sent && !batch_is_full(batch)) {
        PUT(&args, ENQUEUE, end, true);
        batch_add(batch, METHOD_enqueue, &enqueue_table, &args, args.present);
        record->feed_end_is_sent = true;
    }
}

void send_queues(struct batch *batch)
{
    struct voices *voices = &batch->backlog->model->voices;
    batch->backlog->owes_queues = false;
    LIST_EACH (link, &voices->fed) {
        struct voice *voice = CONTAINER(link, struct voice, kind_link);
        if (!voice->feed->is_of_clips)
            continue;
        struct record *record = backlog_record(batch->backlog, &voice->object);
        clip_queue_update(voices, voice);
        const struct asset *failed = clip_queue_failure(voice->feed);
        if (failed || !is_supported(batch))
            voice_end(voices, voice, END_FAILED,
                      failed ? failed->failure : "the daemon is too old for queues of clips", batch->now_s);
        else if (record_is_sent(record))
            send_owed_clips(batch, record, voice->feed);
    }
}
