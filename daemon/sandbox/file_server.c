#include "daemon/sandbox/file_server.h"

#include "daemon/decode/byte_range.h"
#include "daemon/decode/decoder.h"
#include "daemon/decode/samples.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    STEP_SAMPLES = 4096,
    READS_A_REPORT = 16, /* A request sends REPLY_WORKING after this many reads of the file. */
    /* After URGENT_WRITES, a long clip is decoded at a low priority, so that it takes no time from streams,
     * from sound effects or from a game. */
    LONG_CLIP_NICENESS = 10,
};

/* What a request has come to. */
struct result {
    struct raw_reply reply;
    struct fault fault;
    void *samples;
    size_t bytes;
};

static void send_reply(int socket, struct raw_reply *reply, void *samples, size_t bytes)
{
    struct iovec parts[] = {{reply, sizeof *reply}, {samples, bytes}};
    while (sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL) < 0 &&
           errno == EINTR)
        continue;
}

static void send_failure(int socket, uint32_t file, const struct fault *fault)
{
    struct raw_reply reply = {.kind = REPLY_FAILED, .file = file, .fault_code = (int32_t)fault->code};
    snprintf(reply.text, sizeof reply.text, "%s", fault->message);
    send_reply(socket, &reply, NULL, 0);
}

static bool no_memory(const char *name, struct fault *fault)
{
    return fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", name);
}

void file_server_refuse(int socket, const struct decoder_request *request)
{
    struct fault fault;
    no_memory(request->name, &fault);
    send_failure(socket, request->file, &fault);
}

static bool may_read(void *owner)
{
    struct file_server *server = owner;
    if (++server->reads % READS_A_REPORT == 0)
        send_reply(server->socket, &(struct raw_reply){.kind = REPLY_WORKING, .file = server->opened.file},
                   NULL, 0);
    return !*server->closed;
}

/* Decodes frames into the result, packed to `sample_bytes` each. It gets fewer only at the end of the sound.
 */
static bool decode(struct file_server *server, int64_t first, int64_t frames, int sample_bytes,
                   struct result *result)
{
    struct decoder *decoder = server->decoder;
    const struct format *format = decoder_format(decoder);
    if (!(result->samples = malloc((size_t)(frames * format->channels * sample_bytes))))
        return no_memory(server->opened.name, &result->fault);
    if (first != server->next_frame && !decoder_seek(decoder, first)) {
        server->next_frame = -1;
        if (decoder_failed(decoder, &result->fault))
            return false;
        return first >= format->frames || /* Damage has cut the sound off before `first`. */
               fault_set(&result->fault, FAULT_BAD_FILE, NAME_PREFIX "it is damaged, and cannot be sought in",
                         server->opened.name);
    }
    float samples[STEP_SAMPLES];
    int64_t done = 0;
    for (int64_t got = 1; done < frames && got > 0; done += got) {
        got = decoder_read(decoder, samples, MIN(STEP_SAMPLES / format->channels, frames - done));
        size_t count = (size_t)(got * format->channels);
        samples_pack(samples, count, sample_bytes, (char *)result->samples + result->bytes);
        result->bytes += count * (size_t)sample_bytes;
    }
    server->next_frame = first + done;
    result->reply.piece_frames = done;
    return !decoder_failed(decoder, &result->fault);
}

static bool open_file(struct file_server *server, const struct decoder_request *request,
                      struct result *result)
{
    struct media_input input = {.name = server->opened.name,
                                .fd = server->fd,
                                .start = request->start,
                                .length = request->length,
                                .encoding = request->encoding,
                                .rate = request->rate,
                                .channels = request->channels,
                                .may_read = may_read,
                                .owner = server};
    if (server->fd < 0)
        return fault_set(&result->fault, FAULT_SYSTEM,
                         NAME_PREFIX "the decoder has run out of descriptors; raise foleyd's \"ulimit -n\"",
                         input.name);
    if (!(server->decoder = decoder_open(&input, &result->fault)))
        return false;
    const struct format *format = decoder_format(server->decoder);
    int sample_bytes = decoder_sample_bytes(server->decoder);
    bool is_short_clip = request->kind == REQUEST_OPEN_CLIP &&
                         format->frames * format->channels * sample_bytes <= MAX_REPLY_SAMPLE_BYTES;
    result->reply.kind = is_short_clip ? REPLY_WHOLE_CLIP : REPLY_OPENED;
    return !is_short_clip || decode(server, 0, format->frames, sample_bytes, result);
}

static bool write_piece(struct file_server *server, const struct decoder_request *request, int memfd,
                        struct result *result)
{
    int sample_bytes = decoder_sample_bytes(server->decoder);
    if (++server->writes == URGENT_WRITES + 1) {
        setpriority(PRIO_PROCESS, 0, LONG_CLIP_NICENESS); /* On Linux this changes only the calling thread. */
        server->has_low_priority = true;
    }
    if (!decode(server, request->first_frame, request->frames, sample_bytes, result))
        return false;
    int64_t offset = request->first_frame * decoder_format(server->decoder)->channels * sample_bytes;
    size_t bytes = result->bytes;
    result->bytes = 0;
    return pwrite(memfd, result->samples, bytes, offset) == (ssize_t)bytes ||
           no_memory(server->opened.name, &result->fault);
}

static void describe(struct decoder *decoder, struct raw_reply *reply)
{
    snprintf(reply->text, sizeof reply->text, "%s", decoder_warning(decoder));
    const struct format *format = decoder_format(decoder);
    reply->sample_bytes = decoder_sample_bytes(decoder);
    reply->rate = format->rate;
    reply->channels = format->channels;
    for (int i = 0; i < format->channels; i++)
        reply->speakers[i] = (int32_t)format->speakers[i];
    reply->length_frames = format->frames;
    reply->loop_start = format->loop_start;
    reply->loop_end = format->loop_end;
}

bool file_server_handle(struct file_server *server, const struct decoder_request *request, int fd)
{
    bool opens = !server->decoder, succeeded;
    if (opens) {
        server->opened = *request;
        server->fd = fd;
    }
    struct result result = {.reply = {.kind = REPLY_PIECE, .file = server->opened.file}};
    server->reads = 0;
    if (*server->closed)
        succeeded = fault_set(&result.fault, FAULT_STATE, "the file was closed");
    else if (opens)
        succeeded = open_file(server, request, &result);
    else if (request->kind == REQUEST_WRITE)
        succeeded = write_piece(server, request, fd, &result);
    else
        succeeded =
            decode(server, request->first_frame, request->frames,
                   request->kind == REQUEST_READ ? (int)sizeof(float) : decoder_sample_bytes(server->decoder),
                   &result);
    if (succeeded)
        describe(server->decoder, &result.reply);

    /* The descriptors are closed before the reply, because the daemon then counts them as free. */
    bool stays_open = succeeded && result.reply.kind != REPLY_WHOLE_CLIP;
    if (!opens && fd >= 0)
        close(fd);
    if (!stays_open) {
        decoder_close(server->decoder);
        if (server->fd >= 0)
            close(server->fd);
    }
    if (succeeded)
        send_reply(server->socket, &result.reply, result.samples, result.bytes);
    else
        send_failure(server->socket, server->opened.file, &result.fault);
    free(result.samples);
    return stays_open;
}
