#include "daemon/media/file_stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { RUN_FRAMES = 4096 };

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
    if (file_stream->decoder && decoder_measure(file_stream->decoder, fault)) {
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
        close(file_stream->fd);
    free(file_stream->data);
    free(file_stream);
}

void file_stream_set_timeline(struct file_stream *file_stream, const struct timeline *timeline)
{
    file_stream->timeline = *timeline;
    file_stream->repeat = timeline->repeat;
}

int64_t file_stream_supplied(struct file_stream *file_stream)
{
    if (file_stream->filled_epoch == file_stream->epoch)
        file_stream->valid_until = file_stream->until;
    return file_stream->valid_until;
}

bool file_stream_follow(struct file_stream *file_stream, const struct timeline *timeline, int64_t place)
{
    int64_t valid = file_stream_supplied(file_stream), keep = place < file_stream->from ? place : valid;
    bool changed = place < file_stream->from || timeline->repeat != file_stream->repeat;
    if (timeline->repeat != file_stream->repeat) {
        struct timeline before = *timeline;
        before.repeat = file_stream->repeat;
        keep = MIN(keep, MIN(timeline_exit(&before), timeline_exit(timeline)));
    }
    file_stream->from = place;
    if (changed) {
        file_stream->valid_until = keep;
        file_stream->keep = keep;
        file_stream->repeat = timeline->repeat;
        file_stream->epoch++;
        return true;
    }
    return valid < timeline_length(timeline) && valid - place <= file_stream->ring.capacity * 3 / 4 &&
           !file_stream->broken;
}

/* A loop that fits the ring is copied from its last round. A seek can cost more than a short loop lasts. */
static bool copy_last_round(struct file_stream *file_stream, int64_t place, int64_t frames, float *samples)
{
    const struct timeline *timeline = &file_stream->timeline;
    int64_t round = timeline->loop_end - timeline->loop_start;
    if (place - round < MAX(file_stream->since, timeline->loop_start) ||
        place + frames > timeline_exit(timeline) || round + frames > file_stream->ring.capacity)
        return false;
    ring_read(&file_stream->ring, place - round, frames, samples);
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
        file_stream->since = file_stream->keep;
        file_stream->until = file_stream->since;
        file_stream->timeline.repeat = file_stream->repeat;
        file_stream->filled_epoch = epoch;
    }
    int64_t from = file_stream->from, place = MAX(file_stream->until, from), run;
    if (place != file_stream->until)
        file_stream->since = place;
    int64_t frame = timeline_frame(&file_stream->timeline, place, &run);
    int64_t frames = MIN(MIN(run, RUN_FRAMES), from + file_stream->ring.capacity - place);
    if (frames <= 0 || file_stream->broken)
        return false;
    float *samples = ring_span(&file_stream->ring, place, &frames);
    int64_t got = copy_last_round(file_stream, place, frames, samples)
                      ? frames
                      : decode(file_stream, frame, frames, samples);
    file_stream->until = place + got;
    file_stream->broken = got < frames;
    return true;
}
