/* uthash, for tables keyed by a uint64_t. After HASH_ADD, an item's hh.tbl is NULL if memory ran out. */
#pragma once

#include <stdint.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_of_id(*(const uint64_t *)(key)))

/* Every bit of the id reaches every bit of the hash, so no pattern of ids crowds a bucket. */
static inline unsigned hash_of_id(uint64_t id)
{
    id = (id ^ id >> 32) * 0xd6e8feb86659fd93U;
    id = (id ^ id >> 32) * 0xd6e8feb86659fd93U;
    return (unsigned)(id >> 32);
}

#include <uthash.h>
