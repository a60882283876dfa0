/* The daemon's message path: any bytes from a client that has said hello, down to the rendered block. */
#include "tests/support/embedded.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_FRAMES = 1024, MOST_TURNS = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void send_request(struct client *client, const char *method, const struct table *table,
                         const void *args)
{
    struct buffer *bytes = &client->reader.bytes;
    size_t before = bytes->end;
    pack_request(bytes, 1, method);
    pack_record(bytes, table, args);
    client_received(client, bytes->end - before, NULL, 0);
}

static void serve(struct client *client)
{
    for (int turn = 0; turn < MOST_TURNS && !client->doomed; turn++) {
        size_t before = buffer_size(&client->reader.bytes);
        bool waited = client->is_waiting;
        client_work(client);
        client->job_frames = MIN(client->job_frames, MOST_FRAMES);
        embedded.hub->job_packet.job->frames = MIN(embedded.hub->job_packet.job->frames, MOST_FRAMES);
        embedded_work();
        buffer_rewind(&client->outbox, 0);
        if (!waited && buffer_size(&client->reader.bytes) == before)
            return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fault fault;
    if (!embedded.hub)
        embedded_open_hub(4);
    struct client *client = client_open(embedded.hub, &fault, 1, true, &fault);
    send_request(client, "hello", &hello_table,
                 &(struct hello_args){
                     .present = BIT(HELLO_events) | BIT(HELLO_anchors), .events = true, .anchors = true});
    /* The descriptor that comes with the input is a file of the input itself. */
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    buffer_append(&client->reader.bytes, data, size);
    client_received(client, size, &fd, 1);
    serve(client);
    send_request(client, "advance", &advance_table,
                 &(struct advance_args){.present = BIT(ADVANCE_frames), .frames = MOST_FRAMES});
    serve(client);
    client_close(client);
    while (!list_is_empty(&embedded.hub->clients))
        embedded_work();
    if (embedded.hub->memory_bytes || !embedded_sources_are_sound())
        abort();
    return 0;
}
