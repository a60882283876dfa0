/* A session is one client's sound state in the daemon: its world in the scene, and its clips, streams,
 * voices, curves and limits. It is made at `hello`. This file makes those parts, connects them, and gives
 * each request to the part that handles it. Loop thread only. */
#pragma once

#include "daemon/base/log.h"
#include "daemon/base/task.h"
#include "daemon/config/options.h"
#include "daemon/media/decoder_pool.h"
#include "daemon/session/account.h"
#include "daemon/session/client_meter.h"
#include "daemon/session/voices/voices.h"
#include "daemon/session/world_settings.h"

/* The parts of the daemon that all sessions use. They outlive every session. */
struct session_services {
    const struct options *options;
    struct engine *engine;
    struct decoder_pool *decoders;
    struct list *file_streams; /* Those of all clients. */
    const struct task_runner *tasks;
    struct log_limit *file_log;
    struct voice_observer observer;
};

/* The parts of its client that a session uses. They outlive the session. */
struct session_client {
    const struct identity *identity;
    const struct client_hooks *hooks;
    struct outbox *outbox;
    struct account *account;
};

struct session_summary {
    int clips, curves, zones, streams, loads;
    int64_t memory_bytes;
    const struct world_summary *world;
};

struct session;

/* Returns NULL if memory has run out. `volume` is the operator's gain for this client. */
struct session *session_create(const struct session_services *services, const struct session_client *client,
                               float volume);

/* Cancels the loads, and has the audio thread fade the voices out and drop the world. The session may be
 * freed once it is idle, which means that no other thread is using any of it. */
void session_end(struct session *session);
bool session_is_idle(const struct session *session);
void session_free(struct session *session);

/* Handles a method that concerns only this client's sound. */
bool session_handle(struct session *session, struct request *request);
/* Handles a table of moves from the shared memory, as if it were a `move`. */
bool session_move(struct session *session, struct request *request, const struct motion *rows, size_t count);
/* Whether the session has so much work outstanding that its client should not be read. */
bool session_is_backed_up(const struct session *session);

/* Starts the loads that the requests so far have queued, and sends their commands to the audio thread. */
void session_flush(struct session *session);
/* Sends the client the `anchor` and `played` events that are due, as far as its outbox has space. */
void session_send_updates(struct session *session);

/* These apply the operator's gain for this client, and the trims of its channels. */
void session_set_volume(struct session *session, float volume);
void session_set_trims(struct session *session, const struct trims *trims);
/* Ends a voice for the operator. The voice must exist. This fails only if memory has run out. */
bool session_halt_voice(struct session *session, uint64_t id, struct fault *fault);

struct client_meter *session_meter(const struct session *session);

struct session_summary session_summarize(const struct session *session);
/* Returns NULL if there is no such voice. */
const struct voice_summary *session_find_voice(const struct session *session, uint64_t id);
