#include "daemon/session/streams.h"

#include "daemon/decode/samples.h"
#include "daemon/media/file_stream.h"
#include "protocol/rules/queue.h"
#include "protocol/wire/shared_ring.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A file stream starts as STREAM_OPENING, and load_finished moves it on. A fed stream starts as
 * STREAM_FEEDING, and streams_feed moves it on. */
enum stream_state {
    STREAM_OPENING,
    STREAM_READING_FILE,
    STREAM_NOT_OPENED, /* Its load failed or was cancelled. */
    STREAM_FEEDING,
    STREAM_FED_TO_END, /* The client has said that no more frames will come. */
};

struct stream {
    struct voice_input input;
    struct streams *streams;
    enum stream_state state;
    struct voice_args args;
    struct format format;
    int64_t memory_bytes; /* Taken from the client's quota. */

    /* For a file stream. */
    struct client_voice *voice;
    struct load *load;
    struct file_stream *file_stream;
    bool has_descriptor;
    struct fault failure;

    /* For a fed stream. */
    struct ring ring;
    enum sample_format sample_format;
    int64_t written_frames;
};

struct streams {
    struct streams_config config;
    int count, file_count; /* These count the streams whose voices have not ended. */
    int ring_count;        /* This counts the shared rings that are mapped. */
};

struct streams *streams_open(const struct streams_config *config)
{
    struct streams *streams = malloc(sizeof *streams);
    if (streams)
        *streams = (struct streams){.config = *config};
    return streams;
}

void streams_free(struct streams *streams)
{
    free(streams);
}

int streams_count(const struct streams *streams)
{
    return streams->count;
}

static void voice_ended(struct voice_input *input)
{
    struct stream *stream = CONTAINER(input, struct stream, input);
    stream->streams->count--;
    stream->streams->file_count -= !stream->ring.samples;
    if (stream->state == STREAM_OPENING)
        load_cancel(stream->load);
}

static void release(struct voice_input *input)
{
    struct stream *stream = CONTAINER(input, struct stream, input);
    const struct streams_config *config = &stream->streams->config;
    if (stream->state == STREAM_READING_FILE)
        file_stream_close(stream->file_stream);
    descriptor_quota_count(config->descriptors, DESCRIPTOR_STREAM, -stream->has_descriptor);
    stream->streams->ring_count -= stream->ring.shared != NULL;
    ring_finish(&stream->ring);
    memory_quota_give_back(config->memory, stream->memory_bytes);
    free(stream);
}

/* Fails the request with the stream's name before the cause. */
static bool refuse(struct request *request, const struct stream *stream, const struct fault *cause)
{
    return fault_set(&request->fault, cause->code, "%s: %s", stream->input.name, cause->message);
}

static bool take_memory(struct stream *stream, struct request *request, int64_t bytes)
{
    struct fault cause;
    if (!memory_quota_take(stream->streams->config.memory, bytes, &cause))
        return refuse(request, stream, &cause);
    stream->memory_bytes = bytes;
    return true;
}

static bool file_opened(void *owner, struct remote_file *file, const struct format *format)
{
    struct stream *stream = owner;
    stream->format = *format;
    struct file_stream_config config = {.all = stream->streams->config.file_streams,
                                        .file = file,
                                        .format = format,
                                        .timeline = voice_first_timeline(&stream->args, format),
                                        .failure = &stream->failure};
    stream->file_stream = file_stream_open(&config);
    if (stream->file_stream && stream->args.restored && !stream->args.paused)
        file_stream_read_ahead(stream->file_stream, llround(stream->args.offset * format->rate));
    return stream->file_stream;
}

static void start_reading(struct stream *stream, const struct load_result *result)
{
    const struct ring *ring = file_stream_ring(stream->file_stream);
    struct voice_media media = {.format = &stream->format,
                                .ring = ring,
                                .file_stream = stream->file_stream,
                                .capacity = ring->capacity};
    stream->memory_bytes += result->memory_bytes;
    client_voice_supply(stream->voice, &media);
}

static void load_finished(void *owner, const struct load_result *result)
{
    struct stream *stream = owner;
    stream->load = NULL;
    stream->state = result->outcome == LOAD_SUCCEEDED ? STREAM_READING_FILE : STREAM_NOT_OPENED;
    if (result->outcome == LOAD_SUCCEEDED) {
        start_reading(stream, result);
    } else if (result->outcome == LOAD_FAILED) {
        stream->failure = result->fault;
        client_voice_supply(stream->voice, NULL);
    }
}

static bool play_file(struct stream *stream, struct request *request, const struct source_args *source)
{
    const struct streams_config *config = &stream->streams->config;
    const struct voice_args *args = &stream->args;
    struct fault cause;
    if (stream->streams->file_count >= LIMIT_STREAMS)
        return REFUSE(request, QUOTA, "voice: a client may have at most %d file streams", LIMIT_STREAMS);
    if (!take_memory(stream, request, FILE_STREAM_BYTES))
        return false;
    if (source->fd && !descriptor_quota_check_stream(config->descriptors, &cause))
        return refuse(request, stream, &cause);
    struct load_spec spec = {.kind = LOAD_STREAM,
                             .id = args->voice,
                             .name = stream->input.name,
                             .overrides_loop = HAS(args, VOICE_loop_start) || HAS(args, VOICE_loop_end),
                             .loop_start = args->loop_start,
                             .loop_end = args->loop_end,
                             .opened = file_opened,
                             .finished = load_finished,
                             .owner = stream};
    if (!(stream->load = load_make(config->loads, request, source, &spec)))
        return false;
    if (!(stream->voice = voices_add(config->voices, request, KIND_FILE_STREAM, args, &stream->input))) {
        load_discard(stream->load);
        return false;
    }
    stream->state = STREAM_OPENING;
    stream->streams->file_count++;
    stream->input.failure = stream->failure.message;
    stream->has_descriptor = source->fd;
    descriptor_quota_count(config->descriptors, DESCRIPTOR_STREAM, stream->has_descriptor);
    load_queue(stream->load, request);
    load_hurry(stream->load, args->restored);
    client_voice_start(stream->voice, request, NULL);
    return true;
}

static bool check_fed(const struct stream *stream, struct request *request, const struct source_args *source,
                      const struct queue_args *queue)
{
    const struct voice_args *args = &stream->args;
    if (!HAS(source, SOURCE_format))
        return REFUSE(request, INVALID,
                      "format: a stream needs data or fd, or else format, rate and channels");
    if (args->repeat != 1 || args->offset > 0)
        return REFUSE(request, INVALID, "%s: a fed stream can neither seek nor loop",
                      args->offset > 0 ? "offset" : "loop");
    if (queue->ring && !(source->fd && source->format == SAMPLES_F32 && HAS(queue, QUEUE_queue_frames)))
        return REFUSE(request, INVALID, "ring: it needs fd, queue_frames and the format f32");
    int64_t least = queue_frames(MIN_QUEUE_S, source->rate), most = queue_frames(MAX_QUEUE_S, source->rate);
    if (HAS(queue, QUEUE_queue_frames) && (queue->queue_frames < least || queue->queue_frames > most))
        return REFUSE(request, INVALID, "queue_frames: at this rate it must be from %" PRId64 " to %" PRId64,
                      least, most);
    return true;
}

/* Each ring is a mapping, and the kernel limits how many of those the daemon can have. */
static bool map_ring(struct stream *stream, struct request *request, int64_t frames)
{
    struct fault cause;
    if (stream->streams->ring_count >= LIMIT_RINGS ||
        shared_ring_bytes(frames, stream->format.channels) > LIMIT_RING_BYTES)
        return REFUSE(request, QUOTA, "ring: a client may have %d rings, of at most %d bytes each; use feed",
                      LIMIT_RINGS, LIMIT_RING_BYTES);
    if (!ring_init_shared(&stream->ring, frames, stream->format.channels, request->fd, &cause))
        return refuse(request, stream, &cause);
    stream->streams->ring_count++;
    return true;
}

static bool make_queue(struct stream *stream, struct request *request, int64_t frames, bool is_shared)
{
    int channels = stream->format.channels;
    if (!take_memory(stream, request, frames * channels * (int64_t)sizeof(float)))
        return false;
    return is_shared ? map_ring(stream, request, frames)
                     : ring_init(&stream->ring, frames, channels) || fault_no_memory(&request->fault);
}

static bool play_fed(struct stream *stream, struct request *request, const struct source_args *source,
                     const struct queue_args *queue)
{
    const struct streams_config *config = &stream->streams->config;
    const struct voice_args *args = &stream->args;
    if (!check_fed(stream, request, source, queue))
        return false;
    stream->state = STREAM_FEEDING;
    stream->format = (struct format){.rate = source->rate, .channels = source->channels};
    stream->sample_format = (enum sample_format)source->format;
    format_default_speakers(&stream->format);

    /* A queue that is given in seconds is made longer if it could not keep the voice going. */
    int64_t asked_frames = queue->queue_frames, frames = asked_frames;
    if (!HAS(queue, QUEUE_queue_frames)) {
        asked_frames = queue_frames(queue->queue, source->rate);
        frames = queue_frames(queue_that_works_s(queue->queue, config->block_s, args->pitch), source->rate);
    }
    if (!make_queue(stream, request, frames, queue->ring))
        return false;
    stream->input.enlarged_queue_frames = frames > asked_frames ? frames : 0;

    struct client_voice *voice = voices_add(config->voices, request, KIND_FED_STREAM, args, &stream->input);
    if (!voice)
        return false;
    /* The client may never fill more than it asked for, so the voice must not wait for more before it starts.
     */
    struct voice_media media = {
        .format = &stream->format, .ring = &stream->ring, .capacity = asked_frames, .is_live = queue->live};
    client_voice_start(voice, request, &media);
    return true;
}

static bool play(struct stream *stream, struct request *request)
{
    struct source_args source;
    struct queue_args queue;
    if (!voices_check_new(stream->streams->config.voices, request, &stream->args) ||
        !UNPACK(request, source, &source) || !UNPACK(request, queue, &queue) ||
        !load_check_source(request, &source, LOAD_STREAM, stream->args.voice, stream->input.name))
        return false;
    if (queue.ring && !*source.name)
        snprintf(stream->input.name, NAME_SIZE, "stream %" PRIu64, stream->args.voice);
    bool is_file = !queue.ring && (source.fd || HAS(&source, SOURCE_data));
    return is_file ? play_file(stream, request, &source) : play_fed(stream, request, &source, &queue);
}

bool streams_play(struct streams *streams, struct request *request)
{
    struct stream *stream = malloc(sizeof *stream);
    if (!stream)
        return fault_no_memory(&request->fault);
    *stream = (struct stream){.input = {.ended = voice_ended, .release = release}, .streams = streams};
    if (!play(stream, request)) {
        release(&stream->input);
        return false;
    }
    streams->count++;
    return true;
}

static void write_frames(struct stream *stream, const char *bytes, int64_t frames)
{
    int channels = stream->format.channels;
    for (int64_t run; frames > 0; frames -= run) {
        run = frames;
        float *samples = ring_span(&stream->ring, stream->written_frames, &run);
        size_t count = (size_t)(run * channels);
        pcm_convert_raw(stream->sample_format == SAMPLES_S16 ? ENCODING_S16 : ENCODING_F32, bytes, count,
                        samples);
        bytes += (size_t)run * frame_bytes(stream->sample_format, channels);
        stream->written_frames += run;
    }
}

bool streams_feed(struct streams *streams, struct request *request)
{
    struct feed_args args;
    if (!UNPACK(request, feed, &args))
        return false;
    struct client_voice *voice = voices_find(streams->config.voices, args.voice);
    if (!voice)
        return true;
    const struct voice_summary *summary = client_voice_summary(voice);
    if (summary->kind != KIND_FED_STREAM || summary->input->release != release)
        return REFUSE(request, INVALID, "voice: %" PRIu64 " is not a fed stream", args.voice);
    struct stream *stream = CONTAINER(summary->input, struct stream, input);
    size_t size = frame_bytes(stream->sample_format, stream->format.channels);
    int64_t frames = (int64_t)(args.data.size / size);
    int64_t free_frames = stream->ring.capacity - (stream->written_frames - stream->input.played_frames);
    if (args.data.size && stream->ring.shared)
        return REFUSE(request, STATE, "data: the stream takes its frames from its ring");
    if (args.data.size % size)
        return REFUSE(request, INVALID, "data: %zu bytes are not whole frames of %zu", args.data.size, size);
    if (stream->state == STREAM_FED_TO_END && frames)
        return REFUSE(request, STATE, "data: the stream has been given its end");
    if (frames > free_frames)
        return REFUSE(request, QUOTA,
                      "data: the queue has room for %" PRId64 " frames, not %" PRId64 "; wait for played",
                      free_frames, frames);
    if (!command_batch_reserve(streams->config.batches, sizeof(struct feed_command), &request->fault))
        return false;
    if (args.end)
        stream->state = STREAM_FED_TO_END;
    write_frames(stream, args.data.data, frames);
    client_voice_feed(voice, (struct feed_command){.supplied = stream->written_frames,
                                                   .ended = stream->state == STREAM_FED_TO_END});
    return true;
}
