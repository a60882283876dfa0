/* The socket: connecting, greeting, reading, writing, and noticing that the daemon has died or hung. Nothing
 * here waits. */
#pragma once

#include "client-lib/src/api/instance.h"

bool link_init(struct link *link, const char *path);
void link_finish(struct link *link);

/* Wakes the library's thread. */
void link_ring(const struct link *link);

/* Connects if it is time to, and takes in all that the daemon has sent. */
void link_receive(foley *audio);
/* Flushes and writes as much as the socket takes. */
void link_send(foley *audio, bool whole);
/* Sends a request, if nothing else is waiting to be written. */
bool link_request(foley *audio, uint32_t id, enum method method, const struct table *table, const void *args);

/* When link_receive has something to do though nothing is readable, on CLOCK_MONOTONIC. */
double link_deadline_s(const foley *audio);
