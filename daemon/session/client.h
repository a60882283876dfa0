/* One client as the loop thread knows it: its bytes in and out, its ids, and what it holds. Loop thread. */
#pragma once

#include "daemon/control/server.h"
#include "daemon/scene/commands.h"
#include "daemon/session/descriptor_inbox.h"
#include "protocol/base/hash.h"

/* A client with so much unread is no longer read, and gets no anchors until it has caught up. */
enum { OUTBOX_FULL_BYTES = 256 * 1024 };

/* Where an answer goes. */
struct call {
    bool wants_reply;
    uint32_t id;
};

struct parcel;

struct client {
    struct hub *hub;
    void *connection; /* NULL once it has been closed */
    uint64_t id;
    pid_t pid;
    bool is_operator;
    bool is_seated; /* there was no room, so it has one of the operator's seats, and must be foleyctl */
    bool doomed;    /* its connection is to be closed, once its last words are written */
    struct list link, stirred_link, job_link;

    struct reader reader;
    uint64_t bytes_received, bytes_handled;
    struct descriptors descriptors;
    struct buffer outbox;
    size_t message_start; /* of what is being written to the outbox */

    /* From `hello` on. */
    struct world *world;
    name_text name;
    int level; /* of the protocol */
    bool wants_events, wants_anchors, monitors, records, clock_is_news;
    int64_t missed_activity, missed_frames;
    enum hrtf_mode hrtf_wish;
    uint64_t hrtf_wish_serial; /* 0 for no wish */

    /* Its commands for the audio thread. */
    struct parcel *open_parcel, *last_parcel, *farewell;
    int64_t cost_under_way;
    void *columns;
    int column_capacity;

    struct held_voice *voices;
    struct clip *clips;
    struct shared *curves, *groups;
    struct list all_clips, all_shared; /* with those that only voices still hold */
    struct list anchored;              /* voices whose newest anchor has not been sent */
    int voice_count, stopped_count, stream_count;
    int stream_descriptors;
    _Atomic int64_t memory_bytes;

    struct list loads;                      /* oldest first */
    struct list queued_loads, urgent_loads; /* those not yet begun */
    int load_count, loads_running;
    uint64_t load_serial;
    struct buffer syncs;

    /* The request that it waits on, while it is not read. */
    bool is_waiting;
    struct call waiting_call;
    enum job_kind job_kind;
    int64_t job_frames;
    struct volume_args volume_reply;

    /* The settings that a message may change in part, to check the change against. */
    struct listener_args listener;
    struct reverb_args reverb;
    struct channel_tree tree;
    uint64_t duck_rules[LIMIT_CHANNELS]; /* by the channel lowered, a bit for each that lowers it */
    int duck_count;
    name_text *channel_names;
};

/* Returns NULL with a fault when there is no room for another. */
struct client *client_open(struct hub *hub, void *connection, pid_t pid, bool is_operator,
                           struct fault *fault);
/* The connection has gone. Its voices fade out, and all is freed once the other threads have let go. */
void client_close(struct client *client);

/* The connection has put so many more bytes in the reader, and these descriptors came with them. */
void client_received(struct client *client, size_t size, const int *fds, size_t fd_count);
/* Handles every whole message that it may, and brings the outbox up to date. */
void client_work(struct client *client);
bool client_wants_input(const struct client *client);

/* Sends an `error` event, whether or not events were asked for, and dooms it. */
void client_expel(struct client *client, const struct fault *fault);

/* The rest is for the server's own files. */

void client_stir(struct client *client);
/* It is not read until whoever serves the queue has answered the call. */
void client_wait_in(struct client *client, struct call call, struct list *queue);
void client_free_if_done(struct client *client);

/* Takes bytes from its share of memory, or gives them back when negative. Any thread. */
bool client_take_memory(void *client, int64_t bytes, struct fault *fault);
