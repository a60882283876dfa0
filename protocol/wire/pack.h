/* Writes MessagePack-RPC into a buffer. These functions return no errors: if memory runs out, they set the
 * buffer's `failed`. Any thread may call them, each on its own buffer. */
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/wire/table.h"

enum rpc_kind { RPC_REQUEST, RPC_REPLY, RPC_NOTIFICATION };

/* These two start a message. The caller must then write one map of arguments. */
void pack_request(struct buffer *out, uint32_t id, const char *method);
void pack_notification(struct buffer *out, const char *method);

/* Starts a reply that reports success. The caller must then write one value, the result. */
void pack_reply(struct buffer *out, uint32_t id);

/* Writes a whole reply that reports the fault. */
void pack_error_reply(struct buffer *out, uint32_t id, const struct fault *fault);

/* Writes a map of the fields that are present in the record. */
void pack_record(struct buffer *out, const struct table *table, const void *record);

/* Writes the keys and values of the fields in the mask, into a map that the caller has started. */
void pack_fields(struct buffer *out, const struct table *table, const void *record, uint64_t mask);

void pack_map(struct buffer *out, size_t pairs);
void pack_array(struct buffer *out, size_t items);

/* These two start an array or map whose length is not yet known. After writing the items, pass the result and
 * their count to pack_close. */
size_t pack_open_array(struct buffer *out);
size_t pack_open_map(struct buffer *out);
void pack_close(struct buffer *out, size_t opened, size_t count);

void pack_nil(struct buffer *out);
void pack_bool(struct buffer *out, bool value);
void pack_int(struct buffer *out, int64_t value);
void pack_id(struct buffer *out, uint64_t value);
void pack_float(struct buffer *out, float value);
void pack_double(struct buffer *out, double value);
void pack_text(struct buffer *out, const char *text, size_t length);
void pack_string(struct buffer *out, const char *text);

/* Writes only the header of binary data. The caller must then append `size` bytes. */
void pack_bytes_header(struct buffer *out, size_t size);

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}
