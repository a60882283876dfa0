/* A client's commands on their way to the audio thread, with what may be freed once they are back. Loop
 * thread. */
#pragma once

#include "daemon/session/client.h"

struct parcel {
    struct engine_message packet;
    struct client *client;
    struct list dead_voices;
    void *garbage; /* blocks for free(), each starting with a pointer to the next */
};

/* Makes sure that the next commands, up to so many bytes of payload in all, cannot fail. */
bool parcel_reserve(struct client *client, size_t bytes, struct fault *fault);

/* Adds a command and returns its payload, to be filled in. Room must have been reserved. */
void *parcel_add(struct client *client, enum command_kind kind, struct voice *voice, size_t bytes, int cost);
#define PARCEL_ADD(client, kind, voice, payload, cost) \
    memcpy(parcel_add(client, COMMAND_##kind, voice, sizeof(payload), cost), &(payload), sizeof(payload))

/* Gives the end of the last command's payload back, when fewer bytes were needed. */
void parcel_shorten(struct client *client, void *payload, size_t bytes);

/* Memory that the scene may still be reading: it has a header before it, and parcel_discard frees it once the
 * commands so far have been run. */
void *parcel_allocate(size_t bytes);
void parcel_discard(struct client *client, void *memory);

/* Sends the open parcel, if there is one. */
void parcel_send(struct client *client);
/* The last: the world leaves the scene. It was made at `hello`, so this cannot fail. */
void parcel_send_farewell(struct client *client);
struct parcel *parcel_make(struct client *client);
void parcel_returned(struct engine_message *packet);
