#include "client-lib/src/replica/send_feeds.h"

#include <sys/param.h>

enum { ENTRY_BYTES = 64 * 1024 };

/* A stream does without a ring rather than wait for one. So rings leave a few of a batch's descriptors to the
 * loads, and none is sent to a daemon that is behind with its reading, since the kernel limits how many
 * descriptors may be unread. */
enum { FDS_KEPT_FOR_LOADS = 4, MAX_UNREAD_BYTES = 32 * 1024 };

static int count_rings(const struct backlog *backlog)
{
    int count = 0;
    LIST_EACH (link, &backlog->model->voices.fed)
        count += backlog_record(backlog, &CONTAINER(link, struct voice, kind_link)->object)->feed_has_ring;
    return count;
}

static bool attach_ring(const struct batch *batch, struct feed *feed)
{
    if (connection_fd_count(batch->connection) >= CONNECTION_MAX_FDS - FDS_KEPT_FOR_LOADS ||
        count_rings(batch->backlog) >= LIMIT_RINGS ||
        connection_unread_bytes(batch->connection) > MAX_UNREAD_BYTES)
        return false;
    int fd = feed_share(feed);
    if (fd >= 0)
        connection_add_fd(batch->connection, fd);
    return fd >= 0;
}

void send_fed_stream(struct batch *batch, struct record *record, const struct voice_args *args)
{
    struct feed *feed = CONTAINER(record->object, struct voice, object)->feed;
    bool is_level_1 = batch->backlog->model->context.daemon.level == 1;
    feed->is_watched = record->feed_has_ring = !is_level_1 && attach_ring(batch, feed);
    record->feed_base = record->feed_sent = feed->played;

    struct source_args source = {0};
    struct queue_args queue = {0};
    PUT(&source, SOURCE, format, SAMPLES_F32);
    PUT(&source, SOURCE, rate, feed->shape.rate);
    PUT(&source, SOURCE, channels, feed->shape.channels);
    if (is_level_1)
        PUT(&queue, QUEUE, queue, MAX(feed_seconds(feed, feed->capacity), SHORT_QUEUE_S));
    else
        PUT(&queue, QUEUE, queue_frames, feed->capacity);
    if (!is_level_1 && feed->shape.is_live)
        PUT(&queue, QUEUE, live, true);
    if (record->feed_has_ring) {
        PUT(&source, SOURCE, fd, true);
        PUT(&queue, QUEUE, ring, true);
    }
    pack_map(batch_entry(batch, METHOD_stream),
             mask_count(args->present) + mask_count(source.present) + mask_count(queue.present));
    pack_fields(batch->out, &voice_table, args, args->present);
    pack_fields(batch->out, &source_table, &source, source.present);
    pack_fields(batch->out, &queue_table, &queue, queue.present);
}

/* For a stream with a ring the message has no samples, and only makes the daemon look at the ring. */
static void send_entry(struct batch *batch, struct record *record, const struct feed *feed, bool is_complete)
{
    struct feed_args args = {0};
    PUT(&args, FEED, voice, record->object->id);
    int64_t frames = feed->pushed - record->feed_sent;
    if (!record->feed_has_ring) {
        size_t size = frame_bytes(SAMPLES_F32, feed->shape.channels);
        frames = MIN(frames, ENTRY_BYTES / (int64_t)size);
        const float *samples = feed_span(feed, record->feed_sent, &frames);
        PUT(&args, FEED, data, ((struct span){(const char *)samples, (size_t)frames * size}));
    }
    record->feed_sent += frames;
    record->feed_end_is_sent = is_complete && record->feed_sent == feed->pushed;
    if (record->feed_end_is_sent)
        PUT(&args, FEED, end, true);
    batch_add(batch, METHOD_feed, &feed_table, &args, args.present);
}

static bool is_owed(const struct record *record, const struct feed *feed, bool is_complete)
{
    return (record->feed_sent < feed->pushed && !feed->is_watched) ||
           (is_complete && !record->feed_end_is_sent);
}

void send_feeds(struct batch *batch)
{
    const struct model *model = batch->backlog->model;
    LIST_EACH (link, &model->voices.fed) {
        const struct voice *voice = CONTAINER(link, struct voice, kind_link);
        struct record *record = backlog_record(batch->backlog, &voice->object);
        bool is_complete = feed_is_complete(voice->feed, &model->context.generators);
        while (record_is_sent(record) && !voice->feed->is_of_clips && !batch_is_full(batch) &&
               is_owed(record, voice->feed, is_complete))
            send_entry(batch, record, voice->feed, is_complete);
    }
}
