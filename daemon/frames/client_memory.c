#include "daemon/frames/client_memory.h"

#include "daemon/frames/lifeline.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#define WHAT "fd: the shared memory"

/* This struct has a private page to itself, just before the shared ones, because that is where the lifeline
 * must be. */
struct client_memory {
    struct lifeline lifeline;
    struct shared_frames *shared;
    int fd; /* It is -1 once the memory is in use. */
    uint32_t batch_bytes_read, events_written, socket_bytes;
};

_Static_assert(offsetof(struct client_memory, lifeline) == offsetof(struct shared_frames, life),
               "a lifeline lies one page before its word");

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

struct client_memory *client_memory_open(int fd, struct fault *fault)
{
    size_t bytes = sizeof(struct shared_frames);
    if (!shared_memfd_check(fd, bytes, SIZE_SEALS, WHAT, fault))
        return NULL;
    char *pages =
        mmap(NULL, page_bytes() + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *shared = pages == MAP_FAILED ? MAP_FAILED
                                       : mmap(pages + page_bytes(), bytes, PROT_READ | PROT_WRITE,
                                              MAP_SHARED | MAP_FIXED, fd, 0);
    if (shared == MAP_FAILED) {
        fault_set(fault, FAULT_SYSTEM, WHAT " cannot be mapped for writing: %s", strerror(errno));
        if (pages != MAP_FAILED)
            munmap(pages, page_bytes() + bytes);
        return NULL;
    }
    struct client_memory *memory = (void *)pages;
    *memory = (struct client_memory){.shared = shared, .fd = fd};
    return memory;
}

/* It is the client that adds the last seal, because adding one takes a lock on the file, which the client
 * could hold for as long as it liked. Closing a memfd does not wait. */
bool client_memory_start(struct client_memory *memory, uint32_t socket_bytes, struct fault *fault)
{
    if (!shared_memfd_check(memory->fd, sizeof *memory->shared, ALL_SEALS, WHAT, fault))
        return false;
    /* The client must not find the daemon alive before it can see that the socket has news. */
    client_memory_note_socket_bytes(memory, socket_bytes);
    if (!lifeline_hold(&memory->lifeline))
        return fault_set(fault, FAULT_SYSTEM, WHAT " needs robust futexes: %s", strerror(errno));
    close(memory->fd);
    memory->fd = -1;
    return true;
}

void client_memory_close(struct client_memory *memory)
{
    if (!memory)
        return;
    if (memory->fd < 0)
        lifeline_release(&memory->lifeline);
    else
        close(memory->fd);
    munmap(memory, page_bytes() + sizeof(struct shared_frames));
}

bool client_memory_has_batches(const struct client_memory *memory)
{
    return memory->shared->batch_bytes_written != memory->batch_bytes_read;
}

uint32_t client_memory_batch_bytes_written(const struct client_memory *memory)
{
    return memory->shared->batch_bytes_written;
}

static enum read_result damaged(struct fault *fault, const char *cause)
{
    fault_set(fault, FAULT_PROTOCOL, "the shared memory is damaged: %s", cause);
    return READ_BROKEN;
}

enum read_result client_memory_take_batch(struct client_memory *memory, uint32_t socket_bytes,
                                          struct reader *reader, msgpack_zone *zone, struct rpc *rpc,
                                          struct fault *fault)
{
    struct shared_frames *shared = memory->shared;
    struct shared_batch_header header;
    uint32_t unread = shared->batch_bytes_written - memory->batch_bytes_read, header_bytes = sizeof header;
    if (!unread)
        return READ_MORE;
    if (unread > SHARED_BATCH_BYTES || unread <= header_bytes)
        return damaged(fault, "its count of written bytes is impossible");
    shared_batches_read(shared, memory->batch_bytes_read, &header, header_bytes);
    if (!header.size || header.size > unread - header_bytes)
        return damaged(fault, "a message's size is impossible");
    if (!count_has_reached(socket_bytes, header.socket_bytes))
        return READ_MORE;
    struct buffer *copy = &reader->bytes;
    if (!buffer_reserve(copy, header.size)) {
        fault_no_memory(fault);
        return READ_BROKEN;
    }
    shared_batches_read(shared, memory->batch_bytes_read + header_bytes, copy->data + copy->end, header.size);
    copy->end += header.size;
    shared->batch_bytes_read = memory->batch_bytes_read += header_bytes + header.size;

    enum read_result result = reader_next(reader, zone, rpc, fault);
    if (result == READ_BROKEN || (result == READ_MESSAGE && rpc->size == header.size))
        return result;
    if (result == READ_MESSAGE)
        reader_done(reader, zone, rpc);
    return damaged(fault, "a message does not have the size that comes before it");
}

bool client_memory_take_table(struct client_memory *memory, uint32_t frame, struct shared_table *copy,
                              struct fault *fault)
{
    const volatile struct shared_table *table = &memory->shared->tables[frame % SHARED_TABLES];
    copy->frame = table->frame;
    copy->count = table->count;
    bool is_sound = copy->frame == frame && copy->count <= SHARED_TABLE_ROWS;
    if (is_sound)
        memcpy(copy->rows, memory->shared->tables[frame % SHARED_TABLES].rows,
               copy->count * sizeof *copy->rows);
    memory->shared->frame_read = frame;
    return is_sound ||
           fault_set(fault, FAULT_INVALID,
                     "frame: the table of frame %" PRIu32 " has the number %" PRIu32 " and %" PRIu32 " rows",
                     frame, copy->frame, copy->count);
}

void client_memory_set_watching(struct client_memory *memory, bool is_watching)
{
    memory->shared->is_watching = is_watching;
}

void client_memory_note_socket_bytes(struct client_memory *memory, uint32_t socket_bytes)
{
    memory->shared->socket_bytes_written = memory->socket_bytes = socket_bytes;
}

bool client_memory_put_event(struct client_memory *memory, enum event event, const void *args)
{
    struct shared_frames *shared = memory->shared;
    struct shared_event record;
    if (memory->events_written - shared->events_read >= SHARED_EVENTS ||
        !shared_event_write(&record, event, args))
        return false;
    record.socket_bytes = memory->socket_bytes;
    memcpy(&shared->events[memory->events_written % SHARED_EVENTS], &record, sizeof record);
    shared->events_written = ++memory->events_written;
    return true;
}

bool client_memory_must_wake(struct client_memory *memory, struct wake_args *wake)
{
    *wake = (struct wake_args){.present = ALL_FIELDS(WAKE), .events = memory->events_written};
    return memory->shared->is_waiting && atomic_exchange(&memory->shared->is_waiting, false);
}
