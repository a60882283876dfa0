/* Reads the fields of a received message into the struct that its table describes. Any thread may call these
 * functions. */
#pragma once

#include "protocol/wire/table.h"

#include <msgpack.h>

/* Reads a map into a record, and checks the values. Fields that the map lacks keep their values, and a NULL
 * map counts as empty. Keys that the table does not know are ignored. A nil value is the same as leaving the
 * key out, except that it clears a position or a live id. On failure the record may be half written, and the
 * fault names the field. */
bool unpack_over(const struct table *table, const msgpack_object *map, void *record, struct fault *fault);

/* Works like unpack_over, but an unknown word leaves its field unchanged instead of failing. Clients use
 * this, because a newer daemon may send words that they do not know. */
bool unpack_known(const struct table *table, const msgpack_object *map, void *record, struct fault *fault);

/* Sets the record to the table's defaults, and then does unpack_over. */
bool unpack_record(const struct table *table, const msgpack_object *map, void *record, struct fault *fault);

/* Returns the value of a key. Returns NULL if the key is missing, or if `map` is NULL or not a map. */
const msgpack_object *unpack_lookup(const msgpack_object *map, const char *key);

/* Reads an integer or a float. This and the next two return false if the object is of another kind. */
bool unpack_number(const msgpack_object *object, double *number);

/* Reads an array of exactly `count` numbers. */
bool unpack_numbers(const msgpack_object *object, double *numbers, size_t count);

/* Reads a string or binary data. Some languages' packers cannot tell text from bytes, so every name, key,
 * word and payload may come as either. */
bool unpack_span(const msgpack_object *object, struct span *span);
