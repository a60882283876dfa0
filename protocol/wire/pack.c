#include "protocol/wire/pack.h"

#include "protocol/wire/messages.h"

#include <endian.h>
#include <msgpack.h>

static int write_bytes(void *out, const char *bytes, size_t size)
{
    buffer_append(out, bytes, size);
    return 0;
}

/* Each call makes its own packer, so that the compiler sees which callback msgpack-c will use and inlines
 * it. */
#define PACKER(out) (&(msgpack_packer){(out), write_bytes})

/* A short string has a header of one byte, which is this plus its length. */
enum { SHORT_TEXT = 0xa0, SHORT_TEXT_BYTES = 32 };
_Static_assert((int)FIELD_NAME_BYTES <= (int)SHORT_TEXT_BYTES, "a field's name is a short string");

void pack_map(struct buffer *out, size_t pairs)
{
    msgpack_pack_map(PACKER(out), pairs);
}

void pack_array(struct buffer *out, size_t items)
{
    msgpack_pack_array(PACKER(out), items);
}

/* Asking for the largest count makes msgpack-c write the header whose count takes four bytes. pack_close
 * overwrites those with the true count. */
size_t pack_open_array(struct buffer *out)
{
    pack_array(out, UINT32_MAX);
    return out->end;
}

size_t pack_open_map(struct buffer *out)
{
    pack_map(out, UINT32_MAX);
    return out->end;
}

void pack_close(struct buffer *out, size_t opened, size_t count)
{
    uint32_t big_endian = htobe32((uint32_t)count);
    if (!out->failed)
        memcpy(out->data + opened - sizeof big_endian, &big_endian, sizeof big_endian);
}

void pack_nil(struct buffer *out)
{
    msgpack_pack_nil(PACKER(out));
}

void pack_bool(struct buffer *out, bool value)
{
    (value ? msgpack_pack_true : msgpack_pack_false)(PACKER(out));
}

void pack_int(struct buffer *out, int64_t value)
{
    msgpack_pack_int64(PACKER(out), value);
}

void pack_id(struct buffer *out, uint64_t value)
{
    msgpack_pack_uint64(PACKER(out), value);
}

void pack_float(struct buffer *out, float value)
{
    msgpack_pack_float(PACKER(out), value);
}

void pack_double(struct buffer *out, double value)
{
    msgpack_pack_double(PACKER(out), value);
}

void pack_text(struct buffer *out, const char *text, size_t length)
{
    msgpack_pack_str(PACKER(out), length);
    buffer_append(out, text, length);
}

/* Nearly every string is a short word, which is quicker to copy than to measure first. */
void pack_string(struct buffer *out, const char *text)
{
    if (!buffer_reserve(out, 1 + SHORT_TEXT_BYTES))
        return;
    char *header = out->data + out->end;
    for (size_t length = 0; length < SHORT_TEXT_BYTES; length++)
        if (!(header[1 + length] = text[length])) {
            *header = (char)(SHORT_TEXT + length);
            out->end += 1 + length;
            return;
        }
    pack_text(out, text, strlen(text));
}

/* A copy of a fixed size needs no call, so the name is copied with its padding, which is then overwritten. */
static void pack_name(struct buffer *out, const struct field *field)
{
    if (!buffer_reserve(out, 1 + sizeof field->name))
        return;
    char *header = out->data + out->end;
    out->end += 1 + (size_t)field->name_length;
    *header = (char)(SHORT_TEXT + field->name_length);
    memcpy(header + 1, field->name, sizeof field->name);
}

void pack_bytes_header(struct buffer *out, size_t size)
{
    msgpack_pack_bin(PACKER(out), size);
}

static void pack_vector(struct buffer *out, const struct vec3 *vector)
{
    pack_array(out, 3);
    pack_float(out, vector->x);
    pack_float(out, vector->y);
    pack_float(out, vector->z);
}

static void pack_sends(struct buffer *out, const struct table *items, const struct sends *sends)
{
    struct send_args defaults;
    table_init(items, &defaults);
    pack_array(out, (size_t)sends->count);
    for (const struct send_args *send = sends->items; send < sends->items + sends->count; send++) {
        uint64_t mask = BIT(SEND_effect) | table_differences(items, send, &defaults, ALL_FIELDS(SEND));
        pack_map(out, mask_count(mask));
        pack_fields(out, items, send, mask);
    }
}

static void pack_value(struct buffer *out, const struct field *field, const void *value)
{
    const struct place *place = value;
    const struct span *span = value;
    switch (field->type) {
    case FIELD_FLOAT:
        pack_float(out, *(const float *)value);
        break;
    case FIELD_TIME:
        pack_double(out, *(const double *)value);
        break;
    case FIELD_INT:
        pack_int(out, *(const int32_t *)value);
        break;
    case FIELD_COUNT:
        pack_int(out, *(const int64_t *)value);
        break;
    case FIELD_ID:
        pack_id(out, *(const uint64_t *)value);
        break;
    case FIELD_BOOL:
        pack_bool(out, *(const bool *)value);
        break;
    case FIELD_CHOICE:
        pack_string(out, field->choices[*(const int32_t *)value]);
        break;
    case FIELD_VEC3:
        pack_vector(out, value);
        break;
    case FIELD_PLACE:
        place->set ? pack_vector(out, &place->at) : pack_nil(out);
        break;
    case FIELD_NAME:
        pack_string(out, value);
        break;
    case FIELD_TEXT:
        pack_text(out, span->data, span->size);
        break;
    case FIELD_BYTES:
        pack_bytes_header(out, span->size);
        buffer_append(out, span->data, span->size);
        break;
    case FIELD_LIST:
        msgpack_pack_object(PACKER(out), **(const msgpack_object *const *)value);
        break;
    case FIELD_SENDS:
        pack_sends(out, field->items, value);
        break;
    }
}

void pack_fields(struct buffer *out, const struct table *table, const void *record, uint64_t mask)
{
    while (mask) {
        const struct field *field = &table->fields[mask_take(&mask)];
        pack_name(out, field);
        pack_value(out, field, field_of(field, record));
    }
}

void pack_record(struct buffer *out, const struct table *table, const void *record)
{
    uint64_t present = *(const uint64_t *)record;
    pack_map(out, mask_count(present));
    pack_fields(out, table, record, present);
}

void pack_request(struct buffer *out, uint32_t id, const char *method)
{
    pack_array(out, 4);
    pack_int(out, RPC_REQUEST);
    pack_int(out, id);
    pack_string(out, method);
    pack_array(out, 1);
}

void pack_notification(struct buffer *out, const char *method)
{
    pack_array(out, 3);
    pack_int(out, RPC_NOTIFICATION);
    pack_string(out, method);
    pack_array(out, 1);
}

static void pack_reply_start(struct buffer *out, uint32_t id)
{
    pack_array(out, 4);
    pack_int(out, RPC_REPLY);
    pack_int(out, id);
}

void pack_reply(struct buffer *out, uint32_t id)
{
    pack_reply_start(out, id);
    pack_nil(out);
}

void pack_error_reply(struct buffer *out, uint32_t id, const struct fault *fault)
{
    struct error_args error = {0};
    PUT(&error, ERROR, code, (int32_t)fault->code);
    PUT(&error, ERROR, message, span_of(fault->message));
    pack_reply_start(out, id);
    pack_record(out, &error_table, &error);
    pack_nil(out);
}
