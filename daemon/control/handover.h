/* The steps by which a running daemon hands its clients over to a new one, in both daemons. It neither starts
 * nor ends a process, and waits for nothing, so a test can drive two daemons in one thread. Loop thread only.
 *
 *   old daemon                                      new daemon
 *   offers its clock               -- OFFER -->     opens its mixer and output, and stays silent
 *                                  <-- READY --
 *   asks each library to follow    -- CLIENT -->    is given each game's sound, by that game's library
 *   chooses a time                 -- SWITCH -->
 *   fades out at that time         <-- HEARD --     fades in at that time
 *   retires                        -- COMMIT -->    accepts connections
 *
 * Until HEARD, the old daemon plays on if the new one ends or stops answering. The new daemon takes over at
 * any step if the old one ends. */
#pragma once

#include "daemon/config/settings.h"
#include "daemon/session/client.h"

struct handover_config {
    const struct options *options;
    const struct settings *settings;
    struct engine *engine;
    struct list *clients;
    int predecessor_fd; /* This is the link from the old daemon, which the handover takes over, or -1. */
    /* Admits a connection as the client with this id, and takes its descriptor. */
    void (*adopt)(void *owner, int fd, uint64_t id);
    /* Says whether an `advance` has yet to be answered. */
    bool (*is_advancing)(void *owner);
    void *owner;
};

struct handover;

/* Returns NULL if memory has run out. */
struct handover *handover_open(const struct handover_config *config);
void handover_free(struct handover *handover);

/* Reads the link, and takes whatever step is due. While the handover is active, this must be called every few
 * milliseconds. */
void handover_work(struct handover *handover);
bool handover_is_active(const struct handover *handover);

/* Handles `follow`. */
bool handover_follow(struct handover *handover, struct client *client, struct request *request);
/* Refuses a request whose effect the new daemon would miss. */
bool handover_allows(const struct handover *handover, const struct client *client, struct request *request);

/* For the old daemon. */

/* Returns the new daemon's end of the link, which the caller must close, or -1. */
int handover_begin(struct handover *handover, struct fault *fault);

enum handover_outcome { HANDOVER_NONE, HANDOVER_UNDER_WAY, HANDOVER_FAILED, HANDOVER_DONE };
enum handover_outcome handover_outcome(const struct handover *handover);
const struct fault *handover_failure(const struct handover *handover);
/* Goes back to HANDOVER_NONE, unless it is done. Kill the new daemon first, or it would take over. */
void handover_cancel(struct handover *handover);
/* Whether the audio thread has been told to fall silent for good. */
bool handover_has_retired(const struct handover *handover);

/* For the new daemon. While this holds, it must not accept connections. */
bool handover_is_standing_by(const struct handover *handover);
