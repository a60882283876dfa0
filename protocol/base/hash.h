/* Includes uthash, set up for tables whose key is a uint64_t. Running out of memory does not exit the
 * process: after HASH_ADD, check the item's hh.tbl, which is NULL if the item was not added. Only one thread
 * at a time may use a table. */
#pragma once

#include <stdint.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_of_id(*(const uint64_t *)(key)))

/* Clients choose ids, so the hash mixes every bit of the id into every bit of the result. A regular pattern
 * of ids, such as multiples of 65536, then still spreads over all the buckets. */
static inline unsigned hash_of_id(uint64_t id)
{
    id = (id ^ id >> 32) * 0xd6e8feb86659fd93U;
    id = (id ^ id >> 32) * 0xd6e8feb86659fd93U;
    return (unsigned)(id >> 32);
}

#include <uthash.h>
