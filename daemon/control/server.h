/* The daemon without its sockets: clients' messages go in, and replies, events and commands for the audio
 * thread come out. It knows no libuv, so tests can drive it in one thread. Loop thread. */
#pragma once

#include "daemon/base/log.h"
#include "daemon/config/settings.h"
#include "daemon/engine/engine.h"
#include "protocol/wire/reader.h"

/* Slow work, such as a load. */
struct chore {
    void (*run)(struct chore *chore);  /* on another thread */
    void (*done)(struct chore *chore); /* afterwards, on the loop thread */
    struct list link;                  /* the host's own */
};

/* What the hub asks of the program around it. */
struct host {
    void *owner;
    void (*start_chore)(void *owner, struct chore *chore);
    void (*notify)(void *owner); /* from any thread: call hub_collect */
    bool threadless;             /* no audio thread either: the host calls engine_run_pending */
};

struct saving {
    struct chore chore;
    char *text; /* while it is being written */
    bool again, failed;
    struct fault fault;
    struct list waiting, writing; /* clients whose change is in the next write, and in this one */
};

struct listing {
    struct chore chore;
    bool running;
    char *names;
    struct list waiting;
};

struct restart {
    struct chore chore;
    bool asked; /* by a client, since the last check began */
    bool checking, with_state, passed;
    struct fault fault;
    struct list waiting, covered; /* clients that the next check answers, and this one */
};

/* What has been logged, so that only changes are. */
struct journal {
    struct output_status output;
    int source_band, audible_band, source_limit, shed_cap;
    uint64_t skips;
    struct log_limit underruns, overload, stalls, clients, files;
};

struct hub {
    const struct options *options;
    struct host host;
    struct settings *settings;
    struct refiller *refiller;
    struct output *output;
    struct engine *engine;
    msgpack_zone *zone;
    bool tracing;
    double started_s;

    struct list clients; /* oldest first, with those that have gone but are not yet freed */
    struct list stirred; /* clients that have output, or may be read again */
    int client_count, monitor_count, recorder_count;
    int seated_count; /* of the clients, those in the operator's seats */
    uint64_t serial;  /* numbers clients and HRTF wishes */
    uint64_t refused_messages;
    _Atomic int64_t memory_bytes;

    struct list job_queue; /* clients that wait for the audio thread's answer */
    struct engine_message job_packet;
    bool job_is_away;
    struct client *job_client; /* whose it is; NULL once that client has gone */

    double told_offset_s;
    struct output_status output_status;
    atomic_bool output_changed;
    struct saving saving;
    struct listing listing;
    struct restart restart;
    struct journal journal;
    bool wants_restart, stopped;
};

struct hub *hub_open(const struct options *options, const struct host *host, struct fault *fault);
/* Puts `closing` in the outbox of each client that knows that event. */
void hub_announce_end(struct hub *hub, bool restart);
/* Fades the mix out. From then on the hub does the audio thread's work itself. */
void hub_stop(struct hub *hub);
/* After hub_stop, once every client has been closed and every chore is done. */
void hub_close(struct hub *hub);

/* Takes what the audio thread and the output have to say. */
void hub_collect(struct hub *hub);

/* The next client whose connection needs attention, or NULL. */
struct client *hub_take_stirred(struct hub *hub);

/* The rest is for the server's own files. */

void hub_start_chore(struct hub *hub, struct chore *chore);
void hub_output_status(const struct hub *hub, struct output_status *status);
double hub_clock_s(const struct hub *hub);
/* The fields of the `clock` event, pointing into the hub. */
struct clock_args hub_clock(const struct hub *hub);
/* What the operator or else the latest wish asks for. */
enum hrtf_mode hub_hrtf_mode(const struct hub *hub);
void hub_apply_hrtf(struct hub *hub);
