/* The daemon without its sockets. The server opens the engine, the output and the other parts that all
 * clients share, gives each request to the part that handles it, and passes the audio thread's reports on. It
 * does not use libuv, so a test can run all of it in one thread. Loop thread only. */
#pragma once

#include "daemon/control/handover.h"
#include "daemon/control/restart.h"
#include "daemon/session/client.h"

/* What the server needs of the program around it. */
struct server_host {
    struct task_runner tasks;
    struct program_hooks program;
    const char *decoder_program; /* See `struct decoder_pool_config`. */
    /* Asks for a call of server_collect. Any thread may call this. */
    void (*notify)(void *owner);
    void *owner;
    bool is_spare;   /* No client will come until server_end_vigil. See process/spare.h. */
    bool threadless; /* There is no audio thread, and the host calls engine_run_pending itself. */
    /* These are for the new daemon of a handover. The server takes the link, even if it fails to open. */
    bool has_predecessor;
    int predecessor_fd;
    struct recording old_recording; /* This and the next are as in `struct output_config`. */
    bool old_daemon_has_device;
    /* Takes a connection that the old daemon has passed on, as if it had just been accepted. */
    void (*adopt)(void *owner, int fd);
};

struct server;

struct server *server_open(const struct options *options, const struct server_host *host,
                           struct fault *fault);

/* Makes a client for a new connection. Returns NULL with a fault if there can be no more. */
struct client *server_admit(struct server *server, const struct client_peer *peer, struct fault *fault);
/* Whether even the connections that are reserved for foleyctl are all taken. If so, the fault says why. */
bool server_is_full(const struct server *server, struct fault *fault);
/* Logs that a connection was turned away, unless that has been logged too often. */
void server_log_refusal(struct server *server, const struct fault *fault);

/* Takes the reports of the audio thread, the output and the decoders, and acts on them. */
void server_collect(struct server *server);
/* The host must also call server_collect whenever this descriptor is readable. */
int server_decoders_fd(const struct server *server);
/* On the real clock, the host calls this after server_collect, once it has served the clients that asked. */
void server_finish_serving(struct server *server);
/* For a host with no event loop. Does the decoders' share of server_collect until no client is loading. */
void server_finish_loads(struct server *server);

/* For the watchdog, and for a host that runs the engine itself. */
struct engine *server_engine(const struct server *server);
struct output *server_output(const struct server *server);
/* Whether a restart is done, so that the new daemon is in charge. */
bool server_has_handed_over(const struct server *server);
struct handover *server_handover(const struct server *server);
/* Whether the tails of the effects have died away, after a handover that is done. */
bool server_has_rung_out(const struct server *server);
/* Whether a crash would be heard, and a spare could open the output as well. */
bool server_needs_spare(const struct server *server);
/* Returns a number that changes with each setting that a spare gets only as it starts. Those are the saved
 * settings, and what a desktop's mixer does to the stream. */
uint64_t server_settings_stamp(const struct server *server);
/* Makes a spare an ordinary daemon. */
void server_end_vigil(struct server *server);
/* Returns the oldest connected client with this name, or NULL. */
struct client *server_find_client(const struct server *server, const char *name);
/* Returns how much memory the clips and streams of all clients take. */
int64_t server_memory_bytes(const struct server *server);

/* The server ends in these steps. First, it sends `closing` to each client that knows that event. */
void server_announce_closing(struct server *server, bool restart);
/* Second, it fades the mix out and ends the audio thread. From then on, server_collect does that thread's
 * work. */
void server_stop(struct server *server);
/* Third, the host closes every client, and calls server_collect until they have all been freed. */
bool server_has_clients(const struct server *server);
/* Last, once every task is done as well, the server is freed. */
void server_close(struct server *server);
