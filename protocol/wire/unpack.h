/* Reads a message's fields into their struct. Any thread. */
#pragma once

#include "protocol/wire/table.h"

#include <msgpack.h>

/* Reads the keys of a map that the table knows into a record, over whatever it holds, and checks them. NULL
 * is an empty map. Unknown keys are ignored, and nil is the same as leaving a key out, except that it clears
 * a position or a live id. On failure the record may be half written, and the fault names the field. */
bool unpack_over(const struct table *table, const msgpack_object *map, void *record, struct fault *fault);

/* For a client: as unpack_over, but a word that a later level has added leaves its field as it was. */
bool unpack_known(const struct table *table, const msgpack_object *map, void *record, struct fault *fault);

/* As unpack_over, over the table's defaults. */
bool unpack_record(const struct table *table, const msgpack_object *map, void *record, struct fault *fault);

/* The value of a key, or NULL. `map` may be NULL or no map. */
const msgpack_object *unpack_lookup(const msgpack_object *map, const char *key);

/* Any integer or float. */
bool unpack_number(const msgpack_object *object, double *number);
/* An array of exactly so many numbers. */
bool unpack_numbers(const msgpack_object *object, double *numbers, size_t count);
/* A string or binary data. Some languages' packers cannot tell text from bytes, so every name, key, word and
 * payload may come as either. */
bool unpack_span(const msgpack_object *object, struct span *span);
