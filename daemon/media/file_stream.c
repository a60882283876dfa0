#include "daemon/media/file_stream.h"

#include "daemon/decode/byte_range.h"
#include "daemon/decode/samples.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The most frames that one request asks for. */
enum { RUN_FRAMES = MAX_REPLY_SAMPLE_BYTES / MAX_SPEAKERS / sizeof(float) };

enum file_stream_state {
    FILE_STREAM_IDLE,
    FILE_STREAM_READING, /* The decoder has been asked for the frames at `filled_until`. */
    FILE_STREAM_BROKEN,  /* It never leaves this state. */
};

struct file_stream {
    struct ring ring;

    /* The audio thread writes these. After a seek back, or a change to the number of repeats, some of the
     * ring is wrong. The audio thread then starts a new epoch, which tells the loop thread to drop every
     * place from `keep_until` on. */
    _Atomic int64_t needed_from, keep_until;
    _Atomic int32_t repeat;
    atomic_uint epoch, refills_asked;
    int64_t valid_until;

    /* The loop thread writes these. `filled_until` counts only once `filled_epoch` has caught up with
     * `epoch`. */
    _Atomic enum file_stream_state state;
    _Atomic int64_t filled_until;
    atomic_uint filled_epoch, refills_done;
    int64_t filled_from; /* The ring has been filled without a gap since this place. */
    int64_t reading_frames;
    struct timeline timeline;
    struct remote_file *file;
    struct fault *failure;
    struct list link;
};

static void on_reply(void *owner, const struct decoder_reply *reply);

struct file_stream *file_stream_open(const struct file_stream_config *config)
{
    struct file_stream *file_stream = calloc(1, sizeof *file_stream);
    int channels = config->format->channels;
    if (!file_stream ||
        !ring_init(&file_stream->ring, FILE_STREAM_BYTES / (int)sizeof(float) / MAX(channels, 2), channels)) {
        free(file_stream);
        return NULL;
    }
    file_stream->timeline = config->timeline;
    file_stream->repeat = config->timeline.repeat;
    file_stream->file = config->file;
    file_stream->failure = config->failure;
    list_init(&file_stream->link);
    list_append(config->all, &file_stream->link);
    remote_file_set_callback(config->file, on_reply, file_stream);
    return file_stream;
}

void file_stream_close(struct file_stream *file_stream)
{
    remote_file_close(file_stream->file);
    list_remove(&file_stream->link);
    ring_finish(&file_stream->ring);
    free(file_stream);
}

void file_stream_read_ahead(struct file_stream *file_stream, int64_t place)
{
    file_stream->needed_from = place;
    file_stream->refills_asked++;
}

const struct ring *file_stream_ring(const struct file_stream *file_stream)
{
    return &file_stream->ring;
}

bool file_stream_is_broken(const struct file_stream *file_stream)
{
    return file_stream->state == FILE_STREAM_BROKEN;
}

/* The audio thread's side. */

int64_t file_stream_supplied(struct file_stream *file_stream)
{
    if (file_stream->filled_epoch == file_stream->epoch)
        file_stream->valid_until = file_stream->filled_until;
    return file_stream->valid_until;
}

bool file_stream_follow(struct file_stream *file_stream, const struct timeline *timeline, int64_t place)
{
    int64_t valid = file_stream_supplied(file_stream),
            keep_until = place < file_stream->needed_from ? place : valid;
    bool changed = place < file_stream->needed_from || timeline->repeat != file_stream->repeat;
    if (timeline->repeat != file_stream->repeat) {
        struct timeline before = *timeline;
        before.repeat = file_stream->repeat;
        keep_until = MIN(keep_until, MIN(timeline_exit(&before), timeline_exit(timeline)));
    }
    file_stream->needed_from = place;
    if (changed) {
        file_stream->valid_until = keep_until;
        file_stream->keep_until = keep_until;
        file_stream->repeat = timeline->repeat;
        file_stream->epoch++;
    }
    bool has_room = valid < timeline_length(timeline) && valid - place <= file_stream->ring.capacity * 3 / 4;
    if (!(changed || has_room) || file_stream_is_broken(file_stream))
        return false;
    file_stream->refills_asked++;
    return true;
}

bool file_stream_is_refilling(const struct file_stream *file_stream)
{
    return file_stream->refills_done != file_stream->refills_asked;
}

/* The loop thread's side. */

/* If a loop fits in the ring, each repeat is copied from those before, because a seek in the file can take
 * longer than a short loop lasts. Returns how many frames it has copied, which is 0 if they must be decoded.
 */
static int64_t copy_repeats(struct file_stream *file_stream, int64_t place, int64_t frames, float *samples)
{
    const struct timeline *timeline = &file_stream->timeline;
    int64_t loop_frames = timeline->loop_end - timeline->loop_start;
    int64_t behind = place - MAX(file_stream->filled_from, timeline->loop_start);
    int64_t distance = MAX(MIN(behind, RUN_FRAMES) / loop_frames, 1) * loop_frames;
    frames = MIN(MIN(frames, distance), timeline_exit(timeline) - place);
    if (distance > behind || frames <= 0 || distance + frames > file_stream->ring.capacity)
        return 0;
    ring_read(&file_stream->ring, place - distance, frames, samples);
    return frames;
}

/* Fills a little more of the ring, or asks the decoder to. Returns false if there is nothing to fill. */
static bool fill_some(struct file_stream *file_stream)
{
    unsigned epoch = file_stream->epoch;
    if (epoch != file_stream->filled_epoch) {
        file_stream->filled_until = file_stream->filled_from = file_stream->keep_until;
        file_stream->timeline.repeat = file_stream->repeat;
        file_stream->filled_epoch = epoch;
    }
    int64_t needed_from = file_stream->needed_from, place = MAX(file_stream->filled_until, needed_from), run;
    if (place != file_stream->filled_until)
        file_stream->filled_until = file_stream->filled_from = place;
    int64_t frame = timeline_frame(&file_stream->timeline, place, &run);
    int64_t frames = MIN(RUN_FRAMES, needed_from + file_stream->ring.capacity - place);
    if (frames <= 0 || run <= 0)
        return false;
    float *samples = ring_span(&file_stream->ring, place, &frames);
    int64_t copied = copy_repeats(file_stream, place, frames, samples);
    file_stream->filled_until = place + copied;
    if (!copied) {
        file_stream->state = FILE_STREAM_READING;
        file_stream->reading_frames = MIN(frames, run);
        remote_file_read(file_stream->file, frame, file_stream->reading_frames);
    }
    return true;
}

/* A refill ends when the ring has less room than one request would fill. The voice frees a few frames in
 * every block, and asking for those at once would never let the decoder rest. */
static bool is_nearly_full(const struct file_stream *file_stream)
{
    return file_stream->epoch == file_stream->filled_epoch &&
           file_stream->needed_from + file_stream->ring.capacity - file_stream->filled_until < RUN_FRAMES;
}

static void refill(struct file_stream *file_stream)
{
    while (file_stream->state == FILE_STREAM_IDLE && !is_nearly_full(file_stream) && fill_some(file_stream))
        continue;
}

/* Frames that were asked for before a new epoch may be the wrong ones, so they are dropped. */
static void take_piece(struct file_stream *file_stream, const struct decoder_reply *reply)
{
    if (file_stream->epoch != file_stream->filled_epoch)
        return;
    int64_t frames = reply->piece_frames;
    float *samples = ring_span(&file_stream->ring, file_stream->filled_until, &frames);
    samples_clamp(memcpy(samples, reply->samples, reply->bytes), reply->bytes / sizeof(float));
    file_stream->filled_until += frames;
}

/* The voice plays what is in the ring, fades out, and then ends with this cause. */
static void break_with(struct file_stream *file_stream, const struct fault *cause)
{
    *file_stream->failure = *cause;
    remote_file_close(file_stream->file);
    file_stream->file = NULL;
    file_stream->state = FILE_STREAM_BROKEN;
}

static void on_reply(void *owner, const struct decoder_reply *reply)
{
    struct file_stream *file_stream = owner;
    if (reply->kind == REPLY_FAILED) {
        break_with(file_stream, &reply->note);
        return;
    }
    take_piece(file_stream, reply);
    if (reply->piece_frames < file_stream->reading_frames) {
        struct fault cause;
        fault_set(&cause, FAULT_BAD_FILE, NAME_PREFIX "it is damaged, and has ended early",
                  remote_file_name(file_stream->file));
        break_with(file_stream, &cause);
        return;
    }
    file_stream->state = FILE_STREAM_IDLE;
    refill(file_stream);
}

bool file_streams_refill(struct list *all)
{
    bool any_finished = false;
    LIST_EACH (link, all) {
        struct file_stream *file_stream = CONTAINER(link, struct file_stream, link);
        unsigned asked = file_stream->refills_asked;
        if (asked == file_stream->refills_done)
            continue;
        refill(file_stream);
        if (file_stream->state != FILE_STREAM_READING) {
            file_stream->refills_done = asked;
            any_finished = true;
        }
    }
    return any_finished;
}
