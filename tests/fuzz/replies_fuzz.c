/* What the daemon reads back from a decoder process, down to the rendered block. A stand-in for the process
 * answers each request as a real one would, and the input then damages that answer.
 *
 * For each answer, the input has a byte that counts the edits, and then two bytes for each: where, and what.
 */
#include "client-lib/foleyctl/session.h"
#include "daemon/media/decoder_process.h"
#include "daemon/media/pcm.h"
#include "daemon/media/ring.h"
#include "protocol/wire/pack.h"
#include "tests/support/embedded.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_ANSWERS = 48,
    MOST_SOCKETS = 1024,
    MOST_FILES = 8,
    SHORT_FRAMES = 100,
    LONG_FRAMES = 40000,
    EDITED_BYTES = offsetof(struct raw_reply, text) + 8,
};

/* An edit whose place is past EDITED_BYTES does one of these. */
enum other_edit { EDIT_SIZE, EDIT_SAMPLES, EDIT_TEXT, EDIT_DIE, OTHER_EDITS };

static struct {
    const uint8_t *input, *end;
    int answers;
    int peers[MOST_SOCKETS];            /* The stand-in's end for each of the daemon's sockets, or 0. */
    struct raw_reply files[MOST_FILES]; /* What it last said of each file. */
} decoder;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint8_t next_byte(void)
{
    return decoder.input < decoder.end ? *decoder.input++ : 0;
}

int __wrap_decoder_process_start(struct decoder_process *process, const char *program)
{
    (void)program;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) != 0 || ends[0] >= MOST_SOCKETS)
        abort();
    if (decoder.peers[ends[0]])
        close(decoder.peers[ends[0]]);
    decoder.peers[ends[0]] = ends[1];
    *process = (struct decoder_process){.socket = ends[0]};
    return 0;
}

static struct raw_reply true_answer(const struct decoder_request *request)
{
    struct raw_reply reply = {.kind = REPLY_OPENED,
                              .file = request->file,
                              .sample_bytes = 4,
                              .rate = 48000,
                              .channels = 1,
                              .length_frames = LONG_FRAMES};
    if (request->kind == REQUEST_CLOSE)
        return (struct raw_reply){.kind = REPLY_FAILED, .file = request->file, .fault_code = FAULT_STATE};
    if (request->kind == REQUEST_OPEN_CLIP && strcmp(request->name, "short") == 0) {
        reply.kind = REPLY_WHOLE_CLIP;
        reply.length_frames = reply.piece_frames = SHORT_FRAMES;
    } else if (request->kind != REQUEST_OPEN && request->kind != REQUEST_OPEN_CLIP) {
        reply = decoder.files[request->file % MOST_FILES];
        reply.kind = REPLY_PIECE;
        reply.file = request->file;
        reply.piece_frames =
            MIN(request->frames, MAX(reply.length_frames, request->first_frame) - request->first_frame);
    }
    return reply;
}

/* The number of bytes follows the edited fields, so that a lie can be consistent. */
static size_t sample_bytes_of(const struct raw_reply *reply, const struct decoder_request *request)
{
    uint64_t width = request->kind == REQUEST_READ ? sizeof(float) : (uint64_t)reply->sample_bytes;
    uint64_t frames = reply->kind == REPLY_WHOLE_CLIP ? (uint64_t)reply->length_frames
                      : reply->kind == REPLY_PIECE && request->kind != REQUEST_WRITE
                          ? (uint64_t)reply->piece_frames
                          : 0;
    return MIN(frames * (uint64_t)reply->channels * width, MAX_REPLY_SAMPLE_BYTES);
}

int __wrap_decoder_process_send(const struct decoder_process *process, const struct decoder_request *request,
                                int fd)
{
    static uint8_t packet[sizeof(struct raw_reply) + MAX_REPLY_SAMPLE_BYTES + 256];
    struct raw_reply reply = true_answer(request);
    uint8_t others[OTHER_EDITS] = {[EDIT_SAMPLES] = 0xff, [EDIT_DIE] = ++decoder.answers > MOST_ANSWERS};
    for (int edits = next_byte() % 4; edits > 0; edits--) {
        int where = next_byte() % (EDITED_BYTES + OTHER_EDITS);
        *(where < EDITED_BYTES ? (uint8_t *)&reply + where : &others[where - EDITED_BYTES]) = next_byte();
    }
    if (others[EDIT_TEXT])
        memset(reply.text, others[EDIT_TEXT], sizeof reply.text);
    decoder.files[request->file % MOST_FILES] = reply;
    size_t bytes = sample_bytes_of(&reply, request);
    memcpy(packet, &reply, sizeof reply);
    memset(packet + sizeof reply, others[EDIT_SAMPLES], MAX(bytes, 4096));
    if (request->kind == REQUEST_WRITE && pwrite(fd, packet + sizeof reply, 4096, 0) < 0)
        abort();
    int peer = decoder.peers[process->socket];
    bool sent =
        send(peer, packet, sizeof reply + bytes + (size_t)(int8_t)others[EDIT_SIZE], MSG_NOSIGNAL) > 0;
    /* If this was no answer to the request, the stand-in dies, so that the daemon need not wait for one. */
    if (!sent || others[EDIT_DIE] || decoder.answers > MOST_ANSWERS || reply.kind == REPLY_WORKING ||
        reply.file != request->file)
        shutdown(peer, SHUT_WR);
    return 0;
}

int __wrap_decoder_process_send_input(const struct decoder_process *process,
                                      const struct decoder_request *request, const struct media_input *input)
{
    (void)input;
    return __wrap_decoder_process_send(process, request, -1);
}

/* No sample that the mixer reads may be out of range, or NaN. */
static void check_samples(const float *samples, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!(samples[i] >= -1 && samples[i] <= 1))
            abort();
}

void __real_pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples);
void __real_ring_read(const struct ring *ring, int64_t place, int64_t frames, float *samples);

void __wrap_pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples)
{
    if (first < 0 || (size_t)((first + frames) * pcm->channels * pcm->sample_bytes) > pcm->bytes)
        abort();
    __real_pcm_read(pcm, first, frames, samples);
    check_samples(samples, frames * pcm->channels);
}

void __wrap_ring_read(const struct ring *ring, int64_t place, int64_t frames, float *samples)
{
    __real_ring_read(ring, place, frames, samples);
    check_samples(samples, frames * ring->channels);
}

static void call(struct client *client, const char *method, json_t *args)
{
    struct buffer *bytes = client_input(client);
    size_t before = buffer_size(bytes);
    pack_request(bytes, 1, method);
    pack_json(bytes, args);
    json_decref(args);
    client_received(client, buffer_size(bytes) - before, NULL, 0);
    do {
        client_work(client);
        embedded_work();
    } while (buffer_size(bytes) || client_state(client) == CLIENT_SUSPENDED);
    if (client_state(client) != CLIENT_ACTIVE)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!embedded_server())
        embedded_open_server(4);
    decoder.input = data;
    decoder.end = data + size;
    decoder.answers = 0;
    struct client *client = embedded_open_client();
    call(client, "hello", json_pack("{sb}", "events", true));
    for (int clip = 1; clip <= 2; clip++) {
        call(client, "clip",
             json_pack("{si ss ss}", "clip", clip, "name", clip == 1 ? "short" : "long", "data", "x"));
        call(client, "loop", json_pack("{si si}", "voice", clip, "clip", clip));
    }
    call(client, "stream", json_pack("{si ss sf}", "voice", 3, "data", "x", "offset", 0.7));
    call(client, "advance", json_pack("{si}", "frames", 256));
    call(client, "set", json_pack("{si sf}", "voice", 3, "offset", 0.6));
    call(client, "advance", json_pack("{si}", "frames", 256));
    client_close(client);
    while (server_has_clients(embedded_server()))
        embedded_work();
    if (server_memory_bytes(embedded_server()))
        abort();
    return 0;
}
