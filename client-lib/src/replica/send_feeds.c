#include "client-lib/src/replica/send_feeds.h"

#include <sys/param.h>

enum { ENTRY_BYTES = 64 * 1024 };

static void send_entry(struct batch *batch, struct record *record, struct feed *feed, bool is_complete)
{
    size_t size = frame_bytes(SAMPLES_F32, feed->source.channels);
    int64_t frames = MIN(feed->pushed - record->feed_sent, ENTRY_BYTES / (int64_t)size);
    const float *samples = feed_span(feed, record->feed_sent, &frames);
    record->feed_sent += frames;
    record->feed_end_is_sent = is_complete && record->feed_sent == feed->pushed;
    struct feed_args args = {0};
    PUT(&args, FEED, voice, record->object->id);
    PUT(&args, FEED, data, ((struct span){(const char *)samples, (size_t)frames * size}));
    if (record->feed_end_is_sent)
        PUT(&args, FEED, end, true);
    batch_add(batch, METHOD_feed, &feed_table, &args, args.present);
}

void send_feeds(struct batch *batch)
{
    const struct model *model = batch->backlog->model;
    LIST_EACH (link, &model->voices.fed) {
        const struct voice *voice = CONTAINER(link, struct voice, kind_link);
        struct record *record = backlog_record(batch->backlog, &voice->object);
        bool is_complete = feed_is_complete(voice->feed, &model->context.generators);
        while (record_is_sent(record) && !batch_is_full(batch) &&
               (record->feed_sent < voice->feed->pushed || (is_complete && !record->feed_end_is_sent)))
            send_entry(batch, record, voice->feed, is_complete);
    }
}
