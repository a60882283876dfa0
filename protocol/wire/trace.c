#include "protocol/wire/trace.h"

#include "protocol/base/text.h"
#include "protocol/wire/messages.h"
#include "protocol/wire/moves.h"
#include "protocol/wire/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool trace_wanted(void)
{
    const char *value = getenv("FOLEY_DEBUG");
    return value && *value && strcmp(value, "0") != 0;
}

static void print_text(FILE *line, const char *text, size_t length)
{
    char safe[FAULT_MESSAGE_BYTES];
    text_copy(safe, sizeof safe, text, length);
    fputs(safe, line);
}

/* Prints the records of a `move`, which would otherwise show only as a count of bytes. */
static bool print_moves(FILE *line, const msgpack_object *map)
{
    struct move_args move;
    struct move_layout layout;
    struct fault fault;
    if (!unpack_record(&move_table, map, &move, &fault) || !move_layout_read(&layout, &move, &fault))
        return false;
    fputc('{', line);
    for (size_t at = 0; at < move.data.size; at += layout.record_bytes) {
        struct voice_args voice;
        move_read(&layout, move.data.data + at, &voice);
        fprintf(line, "%svoice %" PRIu64 ":", at ? ", " : "", voice.voice);
        for (int i = 0; i < layout.count; i++) {
            const struct field *field = layout.fields[i];
            const float *values = field_of(field, &voice);
            fprintf(line, " %s", field->name);
            for (size_t j = 0; j < move_field_floats(field); j++)
                fprintf(line, " %g", (double)values[j]);
        }
    }
    fputc('}', line);
    return true;
}

/* msgpack-c's own printer is not used, because it would send binary data and control characters to the
 * terminal. */
static void print_object(FILE *line, const msgpack_object *object)
{
    if (object->type == MSGPACK_OBJECT_STR) {
        print_text(line, object->via.str.ptr, object->via.str.size);
    } else if (object->type == MSGPACK_OBJECT_BIN || object->type == MSGPACK_OBJECT_EXT) {
        fprintf(line, "<%" PRIu32 " bytes>",
                object->type == MSGPACK_OBJECT_BIN ? object->via.bin.size : object->via.ext.size);
    } else if (object->type == MSGPACK_OBJECT_ARRAY) {
        fputc('[', line);
        for (uint32_t i = 0; i < object->via.array.size; i++) {
            fputs(i ? ", " : "", line);
            print_object(line, &object->via.array.ptr[i]);
        }
        fputc(']', line);
    } else if (object->type != MSGPACK_OBJECT_MAP) {
        msgpack_object_print(line, *object);
    } else if (!print_moves(line, object)) {
        fputc('{', line);
        for (uint32_t i = 0; i < object->via.map.size; i++) {
            fputs(i ? ", " : "", line);
            print_object(line, &object->via.map.ptr[i].key);
            fputs(": ", line);
            print_object(line, &object->via.map.ptr[i].val);
        }
        fputc('}', line);
    }
}

static void print_message(const char *who, const char *direction, const struct rpc *rpc)
{
    char *text = NULL;
    size_t size = 0;
    FILE *line = open_memstream(&text, &size); /* so that the line is one write */
    if (!line)
        return;
    fprintf(line, "%s %s ", who, direction);
    if (rpc->kind != RPC_NOTIFICATION)
        fprintf(line, "#%" PRIu32 " ", rpc->id);
    if (rpc->kind == RPC_REPLY)
        fputs(rpc->error ? "error" : "reply", line);
    else
        print_text(line, rpc->method.data, rpc->method.size);
    fputc(' ', line);
    if (rpc->error || rpc->args)
        print_object(line, rpc->error ? rpc->error : rpc->args);
    fputc('\n', line);
    if (fclose(line) == 0 && text)
        fputs(text, stderr);
    free(text);
}

void trace_messages(const char *who, const char *direction, const char *bytes, size_t size)
{
    msgpack_zone zone;
    if (!msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE))
        return;
    struct reader reader;
    struct rpc rpc;
    struct fault fault;
    reader_init(&reader, REPLY_BYTES);
    buffer_append(&reader.bytes, bytes, size);
    while (reader_next(&reader, &zone, &rpc, &fault) == READ_MESSAGE) {
        print_message(who, direction, &rpc);
        reader_done(&reader, &zone, &rpc);
    }
    reader_finish(&reader);
    msgpack_zone_destroy(&zone);
}

static void trace_and_finish(const char *who, const char *direction, struct buffer *message)
{
    if (!message->failed)
        trace_messages(who, direction, message->data, message->end);
    buffer_finish(message);
}

void trace_event(const char *who, const char *direction, enum event event, const struct table *table,
                 const void *args)
{
    struct buffer message = {0};
    pack_notification(&message, event_words[event]);
    pack_record(&message, table, args);
    trace_and_finish(who, direction, &message);
}

void trace_motions(const char *who, const char *direction, const struct motion *rows, size_t count)
{
    struct buffer message = {0};
    struct move_layout layout;
    move_layout_of_motions(&layout);
    pack_notification(&message, "table");
    size_t start = move_pack_open(&message, &layout);
    buffer_append(&message, rows, count * sizeof *rows);
    pack_close(&message, start, message.end - start);
    trace_and_finish(who, direction, &message);
}
