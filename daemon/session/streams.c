#include "daemon/session/streams.h"

#include "daemon/decode/samples.h"
#include "daemon/media/file_stream.h"
#include "protocol/rules/queue.h"

#include <inttypes.h>
#include <stdlib.h>

/* A fed stream that stays below this level, -50 dB, counts as silent, so it ducks nothing. */
#define SIGNAL_FLOOR 0.003f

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
    int count;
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
    return (stream->file_stream = file_stream_open(&config));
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
    stream->input.failure = stream->failure.message;
    stream->has_descriptor = source->fd;
    descriptor_quota_count(config->descriptors, DESCRIPTOR_STREAM, stream->has_descriptor);
    load_queue(stream->load, request);
    load_hurry(stream->load);
    client_voice_start(stream->voice, request, NULL);
    return true;
}

static bool play_fed(struct stream *stream, struct request *request, const struct source_args *source)
{
    const struct streams_config *config = &stream->streams->config;
    const struct voice_args *args = &stream->args;
    struct queue_args queue;
    if (!UNPACK(request, queue, &queue))
        return false;
    if (!HAS(source, SOURCE_format))
        return REFUSE(request, INVALID,
                      "format: a stream needs data or fd, or else format, rate and channels");
    if (args->repeat != 1 || args->offset > 0)
        return REFUSE(request, INVALID, "%s: a fed stream can neither seek nor loop",
                      args->offset > 0 ? "offset" : "loop");
    stream->state = STREAM_FEEDING;
    stream->format = (struct format){.rate = source->rate, .channels = source->channels};
    stream->sample_format = (enum sample_format)source->format;
    format_default_speakers(&stream->format);

    /* The ring is made longer than the client asked for if so short a queue could not keep the voice going.
     */
    int64_t asked_frames = queue_frames(queue.queue, source->rate);
    int64_t frames =
        queue_frames(queue_that_works_s(queue.queue, config->block_s, args->pitch), source->rate);
    if (!take_memory(stream, request, frames * source->channels * (int64_t)sizeof(float)))
        return false;
    if (!ring_init(&stream->ring, frames, source->channels))
        return fault_no_memory(&request->fault);
    stream->input.enlarged_queue_frames = stream->ring.capacity > asked_frames ? stream->ring.capacity : 0;

    struct client_voice *voice = voices_add(config->voices, request, KIND_FED_STREAM, args, &stream->input);
    if (!voice)
        return false;
    /* The client may never fill more than it asked for, so the voice must not wait for more before it starts.
     */
    struct voice_media media = {.format = &stream->format, .ring = &stream->ring, .capacity = asked_frames};
    client_voice_start(voice, request, &media);
    return true;
}

static bool play(struct stream *stream, struct request *request)
{
    struct source_args source;
    if (!voices_check_new(stream->streams->config.voices, request, &stream->args) ||
        !UNPACK(request, source, &source) ||
        !load_check_source(request, &source, LOAD_STREAM, stream->args.voice, stream->input.name))
        return false;
    if (stream->streams->count >= LIMIT_STREAMS)
        return REFUSE(request, QUOTA, "voice: a client may have at most %d streams", LIMIT_STREAMS);
    return source.fd || HAS(&source, SOURCE_data) ? play_file(stream, request, &source)
                                                  : play_fed(stream, request, &source);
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

/* Converts frames into the ring, and returns whether any sample is above SIGNAL_FLOOR. */
static bool write_frames(struct stream *stream, const char *bytes, int64_t frames)
{
    int channels = stream->format.channels, loud = 0;
    for (int64_t run; frames > 0; frames -= run) {
        run = frames;
        float *samples = ring_span(&stream->ring, stream->written_frames, &run);
        size_t count = (size_t)(run * channels);
        pcm_convert_raw(stream->sample_format == SAMPLES_S16 ? ENCODING_S16 : ENCODING_F32, bytes, count,
                        samples);
        for (size_t i = 0; i < count; i++)
            loud |= fabsf(samples[i]) > SIGNAL_FLOOR;
        bytes += (size_t)run * frame_bytes(stream->sample_format, channels);
        stream->written_frames += run;
    }
    return loud;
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
    if (summary->kind != KIND_FED_STREAM)
        return REFUSE(request, INVALID, "voice: %" PRIu64 " is not a fed stream", args.voice);
    struct stream *stream = CONTAINER(summary->input, struct stream, input);
    size_t size = frame_bytes(stream->sample_format, stream->format.channels);
    int64_t frames = (int64_t)(args.data.size / size);
    int64_t free_frames = stream->ring.capacity - (stream->written_frames - stream->input.played_frames);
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
    bool loud = write_frames(stream, args.data.data, frames);
    client_voice_feed(voice, (struct feed_command){.supplied = stream->written_frames,
                                                   .loud = loud,
                                                   .ended = stream->state == STREAM_FED_TO_END});
    return true;
}
