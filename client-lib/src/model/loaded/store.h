/* The store: one anonymous file that holds a copy of every sound that the game has given from memory. A
 * daemon is sent its descriptor and a range, exactly as for a file on disk. Under the library's lock, except
 * for store_write. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct store {
    int fd; /* -1 until the first sound needs it */
    int64_t end;
};

void store_init(struct store *store);
void store_finish(struct store *store);

/* Sets a range aside, and gives its start. A range is never used twice, since a daemon may still read it. */
bool store_reserve(struct store *store, int64_t length, int64_t *start);
/* Fills a reserved range. It needs no lock, so a long copy holds up no other thread. */
bool store_write(const struct store *store, int64_t start, const void *bytes, int64_t length);
/* Gives the range's memory back to the system. */
void store_release(const struct store *store, int64_t start, int64_t length);
