#include "client-lib/src/replica/send_feeds.h"

#include <stdlib.h>
#include <sys/param.h>

enum { ENTRY_BYTES = 64 * 1024 };

/* A stream does without a ring rather than wait for one. So rings leave a few of a batch's descriptors to the
 * loads, and none is sent to a daemon that is behind with its reading, since the kernel limits how many
 * descriptors may be unread. */
enum { FDS_KEPT_FOR_LOADS = 4, MAX_UNREAD_BYTES = 32 * 1024 };

/* A daemon of level 1 starts a fed stream only when it has two blocks and this reserve. The third block and
 * the frames are for doppler and the resampler. */
#define LEVEL_1_RESERVE_S 0.01
enum { LEVEL_1_START_BLOCKS = 3, LEVEL_1_START_FRAMES = 64 };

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

/* A live stream must play even a few frames. For a daemon of level 1, this returns how much silence has to go
 * in front of them so that the stream starts. */
static int64_t lead_in_frames(const struct daemon_traits *daemon, const struct feed *feed, float pitch)
{
    if (!feed->shape.is_live || feed->pushed == feed->played)
        return 0;
    double blocks_s = LEVEL_1_START_BLOCKS * (double)daemon->block_frames / daemon->rate * (double)pitch;
    int64_t needed = queue_frames(blocks_s + LEVEL_1_RESERVE_S, feed->shape.rate) + LEVEL_1_START_FRAMES;
    int64_t most = MIN(queue_frames(MAX_QUEUE_S, feed->shape.rate) - feed->capacity,
                       ENTRY_BYTES / (int64_t)frame_bytes(SAMPLES_F32, feed->shape.channels));
    return MAX(MIN(needed - (feed->pushed - feed->played), most), 0);
}

/* The daemon counts the silence as played, so its stream begins that much before the game's. */
static void send_lead_in(struct batch *batch, struct record *record, const struct feed *feed, int64_t frames)
{
    size_t bytes = (size_t)frames * frame_bytes(SAMPLES_F32, feed->shape.channels);
    char *silence = frames ? calloc(1, bytes) : NULL;
    if (!silence)
        return;
    struct feed_args args = {0};
    PUT(&args, FEED, voice, record->object->id);
    PUT(&args, FEED, data, ((struct span){silence, bytes}));
    batch_add(batch, METHOD_feed, &feed_table, &args, args.present);
    record->feed_base -= frames;
    free(silence);
}

void send_fed_stream(struct batch *batch, struct record *record, const struct voice_args *args)
{
    struct feed *feed = CONTAINER(record->object, struct voice, object)->feed;
    const struct backlog *backlog = batch->backlog;
    const struct daemon_traits *daemon =
        backlog->is_standby ? &backlog->daemon : &backlog->model->context.daemon;
    bool is_level_1 = daemon->level == 1;
    int64_t lead_in = is_level_1 ? lead_in_frames(daemon, feed, args->pitch) : 0;
    /* A stream has only one ring, which the heard daemon is reading. */
    if (backlog->is_standby)
        record->feed_capacity = MAX(feed->capacity, feed_needed_frames(feed, daemon, args->pitch));
    else
        feed->is_watched = record->feed_has_ring = !is_level_1 && attach_ring(batch, feed);
    record->feed_base = record->feed_sent = record->feed_played = feed->played;

    struct source_args source = {0};
    struct queue_args queue = {0};
    PUT(&source, SOURCE, format, SAMPLES_F32);
    PUT(&source, SOURCE, rate, feed->shape.rate);
    PUT(&source, SOURCE, channels, feed->shape.channels);
    if (is_level_1)
        PUT(&queue, QUEUE, queue, MAX(feed_seconds(feed, feed->capacity + lead_in), SHORT_QUEUE_S));
    else
        PUT(&queue, QUEUE, queue_frames, MAX(feed->capacity, record->feed_capacity));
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
    send_lead_in(batch, record, feed, lead_in);
}

static int64_t frames_to_send(const struct record *record, const struct feed *feed)
{
    int64_t end = record->feed_capacity ? record->feed_played + record->feed_capacity : INT64_MAX;
    return MIN(feed->pushed, end) - record->feed_sent;
}

/* For a stream with a ring the message has no samples, and only makes the daemon look at the ring. */
static void send_entry(struct batch *batch, struct record *record, const struct feed *feed, bool is_complete)
{
    struct feed_args args = {0};
    PUT(&args, FEED, voice, record->object->id);
    int64_t frames = frames_to_send(record, feed);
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
    int64_t frames = frames_to_send(record, feed);
    return (frames > 0 && !(record->feed_has_ring && feed->is_watched)) ||
           (is_complete && !record->feed_end_is_sent && record->feed_sent + frames == feed->pushed);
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
