#include "client-lib/src/replica/send_moves.h"

#include "client-lib/src/replica/link/connection.h"

#define MOVABLE_FIELDS (MOTION_FIELDS | BIT(VOICE_direction) | VOICE_FADING)

void move_entry_close(struct move_entry *entry, struct batch *batch)
{
    if (entry->data_start)
        pack_close(batch->out, entry->data_start, batch->out->end - entry->data_start);
    entry->data_start = 0;
}

static void open_entry(struct move_entry *entry, struct batch *batch)
{
    entry->data_start = move_pack_open(batch_entry(batch, METHOD_move), &entry->layout);
}

/* A record that named a fading property would end its fade, and one with a position would make a 2D voice
 * positioned. */
static uint64_t movable_fields(const struct voice *voice)
{
    return MOVABLE_FIELDS & ~voice->fading & ~(voice->args.position.set ? 0 : BIT(VOICE_position));
}

bool move_entry_add(struct move_entry *entry, struct batch *batch, const struct voice *voice,
                    uint64_t changes)
{
    uint64_t movable = movable_fields(voice);
    if (changes & ~movable)
        return false;
    /* A new entry keeps what it can of the last one's fields, so that the voices after this one fit it too.
     */
    uint64_t fields = entry->data_start ? entry->layout.mask : 0;
    if ((changes & ~fields) || (fields & ~movable)) {
        move_entry_close(entry, batch);
        move_layout_init(&entry->layout, (fields | changes) & movable);
        open_entry(entry, batch);
    }
    struct buffer *out = batch->out;
    if (buffer_reserve(out, entry->layout.record_bytes)) {
        move_write(&entry->layout, &voice->args, out->data + out->end);
        out->end += entry->layout.record_bytes;
    }
    return true;
}

/* Takes owed rows out of the backlog, a group at a time, for as long as a whole group is sure to fit. Returns
 * how many it has copied. The daemon ignores a row whose voice it has yet to be sent, and one whose voice has
 * since ended or become 2D, which has the id 0. */
static size_t take_motions(struct backlog *backlog, struct motion *to, size_t room)
{
    const struct motion *rows = backlog->model->voices.motions.rows;
    size_t count = 0;
    while (backlog->moved_groups && count + 64 <= room) {
        size_t group = --backlog->moved_groups;
        for (uint64_t slots = backlog->moved[group]; slots;) {
            /* Adding the lowest bit carries through the run of bits that starts there. */
            uint64_t rest = slots & (slots + (slots & -slots)), run = slots & ~rest;
            size_t first = (size_t)__builtin_ctzll(run), length = 64 - (size_t)__builtin_clzll(run) - first;
            memcpy(to + count, rows + 64 * group + first, length * sizeof *rows);
            count += length;
            slots = rest;
        }
        backlog->moved[group] = 0;
    }
    return count;
}

static void fill_table(struct batch *batch)
{
    struct shared_table *table = connection_next_table(batch->connection);
    size_t count = table ? take_motions(batch->backlog, table->rows, SHARED_TABLE_ROWS) : 0;
    if (count) {
        table->count = (uint32_t)count;
        batch->frame = connection_number_table(batch->connection, table);
    }
}

void send_motions(struct batch *batch)
{
    if (batch->backlog->moved_groups && !batch_is_full(batch))
        fill_table(batch);
    struct move_entry entry;
    entry.data_start = 0;
    while (batch->backlog->moved_groups && !batch_is_full(batch)) {
        struct motion rows[128];
        size_t count = take_motions(batch->backlog, rows, sizeof rows / sizeof *rows);
        if (count && !entry.data_start) {
            move_layout_of_motions(&entry.layout);
            open_entry(&entry, batch);
        }
        buffer_append(batch->out, rows, count * sizeof *rows);
    }
    move_entry_close(&entry, batch);
}
