/* Writes MessagePack-RPC into a buffer. A failure shows in the buffer's `failed`. */
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/wire/table.h"

enum rpc_kind { RPC_REQUEST, RPC_REPLY, RPC_NOTIFICATION };

/* Each of these is followed by one map of arguments. */
void pack_request(struct buffer *out, uint32_t id, const char *method);
void pack_notification(struct buffer *out, const char *method);
/* Followed by one result. */
void pack_reply(struct buffer *out, uint32_t id);
void pack_error_reply(struct buffer *out, uint32_t id, const struct fault *fault);

/* A map of the record's present fields. */
void pack_record(struct buffer *out, const struct table *table, const void *record);
/* The keys and values of the fields in the mask, for a map that the caller has opened. */
void pack_fields(struct buffer *out, const struct table *table, const void *record, uint64_t mask);

void pack_map(struct buffer *out, size_t pairs);
void pack_array(struct buffer *out, size_t items);
/* An array or map whose length is known only afterwards: pass what these return to pack_close. */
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
/* The header only; the caller appends the bytes. */
void pack_bytes_header(struct buffer *out, size_t size);

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}
