#include "daemon/session/streams.h"

#include "daemon/decode/samples.h"
#include "daemon/session/command_batch.h"
#include "protocol/rules/queue.h"

#include <inttypes.h>
#include <stdlib.h>

#define SIGNAL_FLOOR 0.003f /* -50 dB: below this, a stream ducks nothing */

void streams_ended(struct client *client, struct stream *stream)
{
    client->stream_count--;
    if (stream->load && client->connection)
        loads_cancel(stream->load);
    stream->load = NULL;
}

void streams_free(struct client *client, struct stream *stream)
{
    if (!stream)
        return;
    if (stream->file_stream)
        refiller_retire(client->hub->refiller, stream->file_stream);
    client->stream_descriptors -= stream->has_descriptor;
    ring_finish(&stream->ring);
    client_take_memory(client, -stream->memory_bytes, NULL);
    free(stream);
}

static void finish_load(struct load *load)
{
    struct held_voice *held = load->owner;
    struct stream *stream = held->stream;
    const struct voice_args *args = &stream->args;
    stream->load = NULL;
    if (!load->succeeded) {
        stream->failure = load->fault;
        loads_announce(load, NULL);
        voices_supply(held, NULL);
        return;
    }
    struct file_stream *file_stream = stream->file_stream = load->file_stream;
    load->file_stream = NULL;
    stream->memory_bytes += load->data_bytes;
    load->data_bytes = 0;
    stream->format = *file_stream_format(file_stream);
    if (HAS(args, VOICE_loop_start) || HAS(args, VOICE_loop_end))
        loads_check_loop(load, args->loop_start, args->loop_end, &stream->format);
    struct voice_media ready = {.format = &stream->format,
                                .ring = file_stream_ring(file_stream),
                                .file_stream = file_stream,
                                .capacity = file_stream_ring(file_stream)->capacity};
    struct timeline timeline = voice_first_timeline(args, &stream->format);
    file_stream_set_timeline(file_stream, &timeline);
    refiller_add(load->client->hub->refiller, file_stream);
    loads_announce(load, &stream->format);
    voices_supply(held, &ready);
}

static bool take_memory(struct request *request, struct stream *stream, int64_t bytes)
{
    struct fault refusal;
    if (!client_take_memory(request->client, bytes, &refusal))
        return fault_set(&request->fault, refusal.code, "%s: %s", stream->name, refusal.message);
    stream->memory_bytes = bytes;
    return true;
}

static bool prepare_fed(struct request *request, struct stream *stream, const struct source_args *source)
{
    struct queue_args queue;
    if (!UNPACK(request, queue, &queue))
        return false;
    if (!HAS(source, SOURCE_format))
        return REFUSE(request, INVALID,
                      "format: a stream needs data or fd, or else format, rate and channels");
    if (stream->args.repeat != 1 || stream->args.offset > 0)
        return REFUSE(request, INVALID, "%s: a fed stream can neither seek nor loop",
                      stream->args.offset > 0 ? "offset" : "loop");
    stream->format = (struct format){.rate = source->rate, .channels = source->channels};
    stream->sample_format = (enum sample_format)source->format;
    format_default_speakers(&stream->format);
    const struct options *options = request->client->hub->options;
    double block_s = (double)options->block_frames / options->rate;
    int64_t frames = queue_frames(queue_that_works_s(queue.queue, block_s, stream->args.pitch), source->rate);
    stream->asked_frames = queue_frames(queue.queue, source->rate);
    return take_memory(request, stream, frames * source->channels * (int64_t)sizeof(float)) &&
           (ring_init(&stream->ring, frames, source->channels) || fault_no_memory(&request->fault));
}

static struct held_voice *add(struct request *request, struct stream *stream)
{
    struct source_args source;
    if (!voices_check_new(request, &stream->args) || !UNPACK(request, source, &source) ||
        !loads_check_source(request, &source, "stream", stream->args.voice, stream->name))
        return NULL;
    if (request->client->stream_count >= LIMIT_STREAMS) {
        REFUSE(request, QUOTA, "voice: a client may have at most %d streams", LIMIT_STREAMS);
        return NULL;
    }
    if (!source.fd && !HAS(&source, SOURCE_data))
        return prepare_fed(request, stream, &source) ? voices_add(request, KIND_FED_STREAM, &stream->args)
                                                     : NULL;
    if (!take_memory(request, stream, FILE_STREAM_BYTES) ||
        !(stream->load = loads_make(request, &source, stream->name)))
        return NULL;
    return voices_add(request, KIND_FILE_STREAM, &stream->args);
}

bool method_stream(struct request *request)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return fault_no_memory(&request->fault);
    struct held_voice *held = add(request, stream);
    struct load *load = stream->load;
    if (!held) {
        if (load)
            loads_discard(load);
        streams_free(request->client, stream);
        return false;
    }
    held->stream = stream;
    request->client->stream_count++;
    if (load) {
        stream->has_descriptor = load->input.fd >= 0;
        request->client->stream_descriptors += stream->has_descriptor;
        load->streams = true;
        load->id = held->id;
        load->owner = held;
        load->finish = finish_load;
        loads_queue(request, load);
        loads_hurry(load);
    } else {
        /* A client may never fill more than it asked for, so the voice must not wait for more. */
        struct voice_media ready = {
            .format = &stream->format, .ring = &stream->ring, .capacity = stream->asked_frames};
        voice_set_media(&held->voice, &ready);
        if (stream->ring.capacity > stream->asked_frames)
            streams_tell_played(held);
    }
    voices_start(request, held);
    return true;
}

/* Returns whether there is any signal in the frames. */
static bool write_frames(struct stream *stream, const char *bytes, int64_t frames)
{
    int channels = stream->format.channels, loud = 0;
    for (int64_t run; frames > 0; frames -= run) {
        run = frames;
        float *samples = ring_span(&stream->ring, stream->written, &run);
        size_t count = (size_t)(run * channels);
        pcm_convert_raw(stream->sample_format == SAMPLES_S16 ? ENCODING_S16 : ENCODING_F32, bytes, count,
                        samples);
        for (size_t i = 0; i < count; i++)
            loud |= fabsf(samples[i]) > SIGNAL_FLOOR;
        bytes += (size_t)run * frame_bytes(stream->sample_format, channels);
        stream->written += run;
    }
    return loud;
}

bool method_feed(struct request *request)
{
    struct client *client = request->client;
    struct feed_args args;
    if (!UNPACK(request, feed, &args))
        return false;
    struct held_voice *held = voices_find(client, args.voice);
    if (!held)
        return true;
    struct stream *stream = held->stream;
    if (held->kind != KIND_FED_STREAM)
        return REFUSE(request, INVALID, "voice: %" PRIu64 " is not a fed stream", args.voice);
    size_t size = frame_bytes(stream->sample_format, stream->format.channels);
    int64_t frames = (int64_t)(args.data.size / size),
            room = stream->ring.capacity - (stream->written - stream->played);
    if (args.data.size % size)
        return REFUSE(request, INVALID, "data: %zu bytes are not whole frames of %zu", args.data.size, size);
    if (stream->ended && frames)
        return REFUSE(request, STATE, "data: the stream has been given its end");
    if (frames > room)
        return REFUSE(request, QUOTA,
                      "data: the queue has room for %" PRId64 " frames, not %" PRId64 "; wait for played",
                      room, frames);
    if (!parcel_reserve(client, sizeof(struct feed_command), &request->fault))
        return false;
    stream->ended |= args.end;
    bool loud = write_frames(stream, args.data.data, frames);
    struct feed_command feed = {stream->written, loud, stream->ended};
    PARCEL_ADD(client, feed, &held->voice, feed, 4);
    return true;
}

void streams_tell_played(struct held_voice *held)
{
    struct played_args played = {0};
    PUT(&played, PLAYED, voice, held->id);
    PUT(&played, PLAYED, frames, held->stream->played);
    if (held->stream->ring.capacity > held->stream->asked_frames)
        PUT(&played, PLAYED, queue_frames, held->stream->ring.capacity);
    if (held->client->wants_events)
        outbox_event(held->client, EVENT_played, &played_table, &played);
}
