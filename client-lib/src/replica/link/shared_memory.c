#include "client-lib/src/replica/link/shared_memory.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

int shared_memory_open(struct shared_memory *memory)
{
    memory->shared = shared_memfd_make("foley-frames", sizeof *memory->shared, SIZE_SEALS, &memory->fd);
    if (!memory->shared)
        return -1;
    madvise(memory->shared, sizeof *memory->shared, MADV_DONTFORK);
    int copy = fcntl(memory->fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        shared_memory_close(memory);
    return copy;
}

bool shared_memory_seal(struct shared_memory *memory)
{
    if (!memory->shared || fcntl(memory->fd, F_ADD_SEALS, ALL_SEALS) != 0)
        return false;
    close(memory->fd);
    memory->is_sealed = true;
    return true;
}

void shared_memory_abandon(const struct shared_memory *memory)
{
    if (memory->shared && !memory->is_sealed)
        close(memory->fd);
}

void shared_memory_close(struct shared_memory *memory)
{
    shared_memory_abandon(memory);
    if (memory->shared)
        munmap(memory->shared, sizeof *memory->shared);
    *memory = (struct shared_memory){0};
}

bool shared_memory_rules_out_news(struct shared_memory *memory, uint32_t socket_bytes)
{
    memory->is_in_use = memory->is_sealed && shared_frames_has_daemon(memory->shared);
    return memory->is_in_use && memory->shared->socket_bytes_written == socket_bytes;
}

bool shared_memory_shows_death(const struct shared_memory *memory)
{
    return memory->is_sealed && (memory->shared->life & FUTEX_OWNER_DIED);
}

bool shared_memory_shows_progress(struct shared_memory *memory)
{
    uint32_t before = memory->batch_bytes_read;
    if (memory->is_in_use)
        memory->batch_bytes_read = memory->shared->batch_bytes_read;
    return memory->batch_bytes_read != before;
}

struct shared_table *shared_memory_next_table(struct shared_memory *memory)
{
    if (!memory->is_in_use)
        return NULL;
    uint32_t unread = (memory->frame + LAST_FRAME - memory->shared->frame_read) % LAST_FRAME;
    return unread < SHARED_TABLES ? &memory->shared->tables[frame_after(memory->frame) % SHARED_TABLES]
                                  : NULL;
}

uint32_t shared_memory_number_table(struct shared_memory *memory)
{
    memory->frame = frame_after(memory->frame);
    memory->shared->tables[memory->frame % SHARED_TABLES].frame = memory->frame;
    return memory->frame;
}

bool shared_memory_put_batch(struct shared_memory *memory, const char *bytes, size_t size,
                             uint32_t socket_bytes)
{
    struct shared_frames *shared = memory->shared;
    struct shared_batch_header header = {(uint32_t)size, socket_bytes};
    uint32_t place = memory->batch_bytes_written, header_bytes = sizeof header;
    if (!memory->is_in_use ||
        (uint64_t)(place - shared->batch_bytes_read) + header_bytes + size > SHARED_BATCH_BYTES)
        return false;
    shared_batches_write(shared, place, &header, header_bytes);
    shared_batches_write(shared, place + header_bytes, bytes, size);
    /* The daemon sees nothing of the frame before this one store, so a game may die at any point. */
    shared->batch_bytes_written = memory->batch_bytes_written = place + header_bytes + header.size;
    return true;
}

bool shared_memory_has_event(const struct shared_memory *memory, uint32_t socket_bytes)
{
    const struct shared_frames *shared = memory->shared;
    return memory->is_sealed && shared->events_written != memory->events_read &&
           count_has_reached(socket_bytes, shared->events[memory->events_read % SHARED_EVENTS].socket_bytes);
}

int shared_memory_take_events(struct shared_memory *memory, uint32_t socket_bytes,
                              struct shared_event *copies, int most)
{
    struct shared_frames *shared = memory->shared;
    uint32_t first = memory->events_read, unread = memory->is_sealed ? shared->events_written - first : 0,
             count = 0;
    if (unread > SHARED_EVENTS)
        return -1;
    for (; count < MIN(unread, (uint32_t)most); count++) {
        copies[count] = shared->events[(first + count) % SHARED_EVENTS];
        if (!count_has_reached(socket_bytes, copies[count].socket_bytes))
            break;
    }
    if (count)
        atomic_store_explicit(&shared->events_read, memory->events_read += count, memory_order_release);
    return (int)count;
}

void shared_memory_set_waiting(struct shared_memory *memory, bool is_waiting)
{
    if (memory->is_sealed)
        memory->shared->is_waiting = is_waiting;
}
