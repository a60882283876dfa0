/* The daemon's reader of a client's shared memory. The input starts with messages, which go into the ring of
 * batches one at a time. Whatever follows them says where to scribble before the daemon reads each one. */
#include "tests/support/embedded.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_FRAMES = 512, MOST_MESSAGES = 32, MOST_TURNS = 8, TABLE_ROWS = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void __real_engine_submit(struct engine *engine, struct engine_message *message);

/* An input may ask to advance by days, so each advance is cut short on its way to the engine. */
void __wrap_engine_submit(struct engine *engine, struct engine_message *message)
{
    if (message->job)
        message->job->frames = MIN(message->job->frames, MOST_FRAMES);
    __real_engine_submit(engine, message);
}

static void serve(struct client *client)
{
    for (int turn = 0; turn < MOST_TURNS && (!turn || client_state(client) == CLIENT_SUSPENDED); turn++) {
        client_work(client);
        embedded_work();
        buffer_rewind(outbox_bytes(client_outbox(client)), 0);
    }
}

static void send_on_socket(struct client *client, const char *method, const struct table *table,
                           const void *args, int fd)
{
    struct buffer *bytes = client_input(client);
    size_t before = bytes->end;
    pack_notification(bytes, method);
    table ? pack_record(bytes, table, args) : pack_map(bytes, 0);
    client_received(client, bytes->end - before, &fd, fd >= 0);
    serve(client);
}

static struct shared_frames *share(struct client *client)
{
    int fd = -1;
    struct shared_frames *shared = shared_memfd_make("fuzz", sizeof *shared, SIZE_SEALS, &fd);
    struct hello_args hello = {
        .present = ALL_FIELDS(HELLO), .level = 2, .events = true, .anchors = true, .fd = true};
    send_on_socket(client, "hello", &hello_table, &hello, dup(fd));
    fcntl(fd, F_ADD_SEALS, ALL_SEALS);
    close(fd);
    send_on_socket(client, "wake", NULL, NULL, -1);
    if (!shared_frames_has_daemon(shared))
        abort();
    for (uint32_t frame = 1; frame <= SHARED_TABLES; frame++) {
        struct shared_table *table = &shared->tables[frame % SHARED_TABLES];
        table->frame = frame;
        for (table->count = 0; table->count < TABLE_ROWS; table->count++)
            table->rows[table->count] = (struct motion){table->count, {(float)frame, 2, 3}, {4, 5, 6}};
    }
    return shared;
}

/* Returns where the header lies. */
static uint32_t put(struct shared_frames *shared, const void *message, size_t size)
{
    struct shared_batch_header header = {(uint32_t)size, 0};
    uint32_t place = shared->batch_bytes_written;
    shared_batches_write(shared, place, &header, sizeof header);
    shared_batches_write(shared, place + sizeof header, message, size);
    shared->batch_bytes_written = place + sizeof header + header.size;
    return place;
}

/* One long message brings the ring near its end, so that the input's messages wrap around. */
static void use_up_ring(struct shared_frames *shared, size_t bytes_left)
{
    static const char nothing[SHARED_BATCH_BYTES];
    struct buffer message = {0};
    pack_notification(&message, "wake");
    pack_text(&message, nothing, SHARED_BATCH_BYTES - 32 - bytes_left);
    put(shared, message.data, message.end);
    buffer_finish(&message);
}

/* Each scribble is four bytes: the message before which it happens, an area, a place in that, and a value. */
static void scribble(struct shared_frames *shared, int message, int count, uint32_t header,
                     const uint8_t *data, size_t size)
{
    for (; size >= 4; data += 4, size -= 4) {
        int area = data[1] % (2 + SHARED_TABLES);
        if (data[0] % count != message)
            continue;
        if (area == 0)
            ((uint8_t *)shared)[data[2] % offsetof(struct shared_frames, events)] = data[3];
        else if (area == 1)
            shared_batches_write(shared, header + data[2], &data[3], 1);
        else
            ((uint8_t *)&shared->tables[area - 2])[data[2]] = data[3];
    }
}

/* Returns how many messages the input starts with. Each ends where the next of `starts` is. */
static int split(const uint8_t *data, size_t size, size_t starts[MOST_MESSAGES + 1])
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct reader reader;
    struct rpc rpc;
    struct fault fault;
    reader_init(&reader, SHARED_BATCH_BYTES);
    buffer_append(&reader.bytes, data, size);
    int count = 0;
    for (starts[0] = 0; count < MOST_MESSAGES && reader_next(&reader, zone, &rpc, &fault) == READ_MESSAGE;
         count++) {
        starts[count + 1] = starts[count] + rpc.size;
        reader_done(&reader, zone, &rpc);
    }
    reader_finish(&reader);
    msgpack_zone_free(zone);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!embedded_server())
        embedded_open_server(4);
    struct client *client = embedded_open_client();
    struct shared_frames *shared = share(client);
    use_up_ring(shared, size % 256);
    serve(client);
    size_t starts[MOST_MESSAGES + 1];
    int count = split(data, size, starts);
    for (int i = 0; i < count; i++) {
        uint32_t header = put(shared, data + starts[i], starts[i + 1] - starts[i]);
        scribble(shared, i, count, header, data + starts[count], size - starts[count]);
        serve(client);
    }
    send_on_socket(client, "advance", &advance_table,
                   &(struct advance_args){.present = BIT(ADVANCE_frames), .frames = MOST_FRAMES}, -1);
    client_close(client);
    while (server_has_clients(embedded_server()))
        embedded_work();
    if (server_memory_bytes(embedded_server()) || !embedded_sources_are_sound() ||
        shared_frames_has_daemon(shared))
        abort();
    munmap(shared, sizeof *shared);
    return 0;
}
