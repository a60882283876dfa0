/* The daemon's message path: any bytes from a client that has said hello, down to the rendered block. */
#include "protocol/wire/pack.h"
#include "protocol/wire/shared_ring.h"
#include "tests/support/embedded.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_FRAMES = 1024, MOST_TURNS = 64, RING_SAMPLES = 480 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void __real_engine_submit(struct engine *engine, struct engine_message *message);

/* An input may ask to advance by days, so each advance is cut short on its way to the engine. */
void __wrap_engine_submit(struct engine *engine, struct engine_message *message)
{
    if (message->job)
        message->job->frames = MIN(message->job->frames, MOST_FRAMES);
    __real_engine_submit(engine, message);
}

static void send_request(struct client *client, const char *method, const struct table *table,
                         const void *args)
{
    struct buffer *bytes = client_input(client);
    size_t before = bytes->end;
    pack_request(bytes, 1, method);
    pack_record(bytes, table, args);
    client_received(client, bytes->end - before, NULL, 0);
}

static void serve(struct client *client)
{
    for (int turn = 0; turn < MOST_TURNS && client_state(client) != CLIENT_EXPELLED; turn++) {
        size_t before = buffer_size(client_input(client));
        bool waited = client_state(client) == CLIENT_SUSPENDED;
        client_work(client);
        embedded_work();
        buffer_rewind(outbox_bytes(client_outbox(client)), 0);
        if (!waited && buffer_size(client_input(client)) == before)
            return;
    }
}

/* The descriptor that comes with the input is a file of the input itself. */
static int make_file(const uint8_t *data, size_t size)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    return fd;
}

/* If the input speaks of a ring, its last bytes are that ring's samples, and its length gives their count. */
static int make_ring(const uint8_t *data, size_t size)
{
    uint8_t bytes[sizeof(struct shared_ring) + RING_SAMPLES * sizeof(float)] = {0};
    size_t used = MIN(size, sizeof bytes);
    memcpy(bytes + sizeof bytes - used, data + size - used, used);
    memcpy(bytes, &(uint32_t){size % (RING_SAMPLES + RING_SAMPLES / 4)}, sizeof(uint32_t));
    int fd = memfd_create("ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (write(fd, bytes, sizeof bytes) != (ssize_t)sizeof bytes ||
        fcntl(fd, F_ADD_SEALS, SHARED_RING_SEALS) != 0)
        abort();
    return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!embedded_server())
        embedded_open_server(4);
    struct client *client = embedded_open_client();
    send_request(client, "hello", &hello_table,
                 &(struct hello_args){
                     .present = BIT(HELLO_events) | BIT(HELLO_anchors), .events = true, .anchors = true});
    int fd = memmem(data, size, "ring", 4) ? make_ring(data, size) : make_file(data, size);
    buffer_append(client_input(client), data, size);
    client_received(client, size, &fd, 1);
    serve(client);
    send_request(client, "advance", &advance_table,
                 &(struct advance_args){.present = BIT(ADVANCE_frames), .frames = MOST_FRAMES});
    serve(client);
    client_close(client);
    while (server_has_clients(embedded_server()))
        embedded_work();
    if (server_memory_bytes(embedded_server()) || !embedded_sources_are_sound())
        abort();
    return 0;
}
