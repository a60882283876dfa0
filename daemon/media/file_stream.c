#include "daemon/media/file_stream.h"

#include "daemon/base/closer.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* The most frames that one call of file_stream_refill decodes. */
enum { RUN_FRAMES = 4096 };

struct file_stream {
    struct ring ring;
    struct format format;
    char name[NAME_SIZE];
    int fd;
    void *data;
    struct list link;
    _Atomic enum file_stream_state state;

    /* The audio thread writes these. After a seek back, or a change to the number of repeats, some of the
     * ring is wrong. The audio thread then starts a new epoch, which tells the refill thread to drop every
     * place from `keep_until` on. */
    _Atomic int64_t needed_from, keep_until;
    _Atomic int32_t repeat;
    atomic_uint epoch;
    int64_t valid_until;

    /* The refill thread writes these. `filled_until` counts only once `filled_epoch` has caught up with
     * `epoch`. */
    _Atomic int64_t filled_until;
    atomic_uint filled_epoch;
    int64_t filled_from; /* The ring has been filled without a gap since this place. */
    struct decoder *decoder;
    int64_t decoder_frame;
    struct timeline timeline;
};

/* Two threads change the state, so each change is atomic, and a state never gives way to an earlier one. */
static void advance_state(struct file_stream *file_stream, enum file_stream_state next)
{
    enum file_stream_state state = file_stream->state;
    while (state < next && !atomic_compare_exchange_weak(&file_stream->state, &state, next))
        continue;
}

struct file_stream *file_stream_open(const struct media_input *input, struct fault *fault)
{
    struct file_stream *file_stream = calloc(1, sizeof *file_stream);
    if (!file_stream) {
        fault_no_memory(fault);
        return NULL;
    }
    snprintf(file_stream->name, sizeof file_stream->name, "%s", input->name);
    struct media_input named = *input;
    named.name = file_stream->name;
    file_stream->fd = -1;
    list_init(&file_stream->link);
    file_stream->decoder = decoder_open(&named, fault);
    if (file_stream->decoder) {
        file_stream->format = *decoder_format(file_stream->decoder);
        int channels = file_stream->format.channels;
        if (ring_init(&file_stream->ring, FILE_STREAM_BYTES / (int)sizeof(float) / MAX(channels, 2),
                      channels)) {
            file_stream->fd = input->fd;
            file_stream->data = (void *)input->data;
            return file_stream;
        }
        fault_no_memory(fault);
    }
    file_stream_close(file_stream);
    return NULL;
}

void file_stream_close(struct file_stream *file_stream)
{
    decoder_close(file_stream->decoder);
    ring_finish(&file_stream->ring);
    if (file_stream->fd >= 0)
        closer_close(file_stream->fd);
    free(file_stream->data);
    free(file_stream);
}

const struct format *file_stream_format(const struct file_stream *file_stream)
{
    return &file_stream->format;
}

const struct ring *file_stream_ring(const struct file_stream *file_stream)
{
    return &file_stream->ring;
}

struct decoder *file_stream_decoder(const struct file_stream *file_stream)
{
    return file_stream->decoder;
}

enum file_stream_state file_stream_state(const struct file_stream *file_stream)
{
    return file_stream->state;
}

void file_stream_retire(struct file_stream *file_stream)
{
    advance_state(file_stream, FILE_STREAM_RETIRED);
}

struct list *file_stream_link(struct file_stream *file_stream)
{
    return &file_stream->link;
}

struct file_stream *file_stream_of_link(struct list *link)
{
    return CONTAINER(link, struct file_stream, link);
}

void file_stream_set_timeline(struct file_stream *file_stream, const struct timeline *timeline)
{
    file_stream->timeline = *timeline;
    file_stream->repeat = timeline->repeat;
}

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
        return true;
    }
    return valid < timeline_length(timeline) && valid - place <= file_stream->ring.capacity * 3 / 4 &&
           file_stream->state == FILE_STREAM_OPEN;
}

/* If a loop fits in the ring, each repeat is copied from the one before, because a seek in the file can take
 * longer than a short loop lasts. Returns false if the frames must be decoded instead. */
static bool copy_previous_repeat(struct file_stream *file_stream, int64_t place, int64_t frames,
                                 float *samples)
{
    const struct timeline *timeline = &file_stream->timeline;
    int64_t loop_frames = timeline->loop_end - timeline->loop_start;
    if (place - loop_frames < MAX(file_stream->filled_from, timeline->loop_start) ||
        place + frames > timeline_exit(timeline) || loop_frames + frames > file_stream->ring.capacity)
        return false;
    ring_read(&file_stream->ring, place - loop_frames, frames, samples);
    return true;
}

static int64_t decode(struct file_stream *file_stream, int64_t frame, int64_t frames, float *samples)
{
    if (frame != file_stream->decoder_frame && !decoder_seek(file_stream->decoder, frame))
        return 0;
    int64_t got = decoder_read(file_stream->decoder, samples, frames);
    file_stream->decoder_frame = frame + got;
    return got;
}

bool file_stream_refill(struct file_stream *file_stream)
{
    unsigned epoch = file_stream->epoch;
    if (epoch != file_stream->filled_epoch) {
        file_stream->filled_from = file_stream->keep_until;
        file_stream->filled_until = file_stream->filled_from;
        file_stream->timeline.repeat = file_stream->repeat;
        file_stream->filled_epoch = epoch;
    }
    int64_t needed_from = file_stream->needed_from, place = MAX(file_stream->filled_until, needed_from), run;
    if (place != file_stream->filled_until)
        file_stream->filled_from = place;
    int64_t frame = timeline_frame(&file_stream->timeline, place, &run);
    int64_t frames = MIN(MIN(run, RUN_FRAMES), needed_from + file_stream->ring.capacity - place);
    if (frames <= 0 || file_stream->state != FILE_STREAM_OPEN)
        return false;
    float *samples = ring_span(&file_stream->ring, place, &frames);
    int64_t got = copy_previous_repeat(file_stream, place, frames, samples)
                      ? frames
                      : decode(file_stream, frame, frames, samples);
    file_stream->filled_until = place + got;
    if (got < frames)
        advance_state(file_stream, FILE_STREAM_BROKEN);
    return true;
}
