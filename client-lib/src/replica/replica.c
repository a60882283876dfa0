#include "client-lib/src/replica/replica.h"

#include "client-lib/src/replica/errands.h"
#include "client-lib/src/replica/flush.h"
#include "client-lib/src/replica/inbox.h"
#include "client-lib/src/replica/link/watchdog.h"
#include "client-lib/src/replica/metering.h"
#include "protocol/base/text.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* A load that found no free descriptor is tried again after this time. */
#define LOAD_AGAIN_S 0.05

/* A batch carries only a few loads, and sending one costs a few system calls. So a turn sends batches of
 * loads for up to this share of the time since the last turn. Then loading goes at the same pace at any frame
 * rate, and does not hold up a frame for long. */
#define LOADING_SHARE 0.25
#define LONGEST_LOADING_S 0.025

enum { READS_AN_UPDATE = 16 };

struct replica {
    struct model *model;
    enum link_state state;
    struct connection *connection;
    struct watchdog watchdog;
    struct loads *loads;
    double turn_s, previous_turn_s; /* when this turn and the last one began, on CLOCK_MONOTONIC */

    /* What the daemon has said of itself. */
    int level;
    bool is_activated;    /* systemd holds its socket, so another daemon will answer if it dies */
    bool is_ahead;        /* the restore has gone ahead of the answer to `hello` */
    double clock_shift_s; /* the game's clock less the daemon's */
    double latency_s;

    double invitation_s; /* the patience of a `handover` event that has yet to be acted on, or 0 */
    bool has_standby, is_superseded;

    uint32_t request; /* the id of the last one that replica_ask sent */
    bool is_answered;
    struct errands errands;

    struct backlog backlog;

    /* The texts are long and seldom read, so they do not lie among what each frame needs. */
    name_text name;
    struct fault problem; /* why the link is not up */
    struct fault answer;  /* to `request` */
    char output_problem[FAULT_MESSAGE_BYTES];
};

/* How a link was lost. */
enum loss {
    LOSS_CLOSED,  /* the daemon closed the socket: it has died, unless it had said that it was ending */
    LOSS_GIVEN_UP /* the library gave up on it, or could not connect, and `problem` says why */
};

struct replica *replica_make(struct model *model, const char *path, const char *name, int epoll)
{
    struct replica *replica = calloc(1, sizeof *replica);
    if (!replica) {
        fault_no_memory(last_fault());
        return NULL;
    }
    replica->model = model;
    replica->request = FIRST_ASKED_REQUEST;
    text_copy(replica->name, sizeof replica->name, name, strlen(name));
    fault_set(&replica->problem, FAULT_STATE, "foleyd has not answered yet");
    replica->connection = connection_make(path, epoll, replica->name, last_fault());
    replica->loads = loads_make(&model->assets, replica->connection);
    bool has_backlog = backlog_init(&replica->backlog, model, replica->loads);
    if (replica->connection && ((replica->loads && has_backlog) || fault_no_memory(last_fault())))
        return replica;
    replica_free(replica);
    return NULL;
}

void replica_free(struct replica *replica)
{
    if (!replica)
        return;
    if (replica->loads)
        loads_release_cancelled(replica->loads, loads_cancelled_count(replica->loads));
    backlog_finish(&replica->backlog);
    loads_free(replica->loads);
    connection_free(replica->connection);
    free(replica);
}

void replica_abandon(const struct replica *replica)
{
    connection_abandon(replica->connection);
}

/* ---- The link's transitions ---- */

/* `playing_s` is when a daemon was last known to be playing. */
static void begin_outage(struct replica *replica, double playing_s, bool has_died)
{
    if (replica->model->context.in_outage)
        return;
    replica->watchdog.outage_s = monotonic_s();
    loads_lose_daemon(replica->loads, has_died);
    backlog_lose_daemon(&replica->backlog);
    model_lose_daemon(replica->model, replica->watchdog.outage_s - playing_s);
}

static void go_down(struct replica *replica, enum loss loss)
{
    struct watchdog *watchdog = &replica->watchdog;
    bool was_up = replica_is_up(replica), has_died = loss == LOSS_CLOSED && replica->state == LINK_UP;
    double now_s = monotonic_s();
    replica->state = LINK_DOWN;
    replica->is_activated &= has_died;
    replica->is_ahead = false;
    connection_close(replica->connection);
    replica->invitation_s = 0;
    replica->is_superseded = replica->has_standby && loss == LOSS_CLOSED;
    if (replica->is_superseded || replica->backlog.is_standby)
        return;
    if (!replica->problem.code)
        fault_set(&replica->problem, FAULT_SYSTEM, "foleyd has gone away");
    begin_outage(replica,
                 !was_up               ? now_s
                 : loss == LOSS_CLOSED ? watchdog->alive_s
                                       : watchdog->heard_s,
                 has_died);
    watchdog_plan_retry(watchdog, was_up, now_s);
    replica->is_answered = true;
    replica->answer = replica->problem;
    if (was_up)
        events_post(replica->model->context.events, (struct queued_event){.type = FOLEY_EVENT_DISCONNECTED},
                    replica->problem.message);
}

static void write_outbox(struct replica *replica)
{
    enum write_result result = connection_write(replica->connection);
    if (result == WRITE_RESUMED)
        replica->watchdog.pinged_s = 0;
    /* Part of the backlog has been lost with the outbox. A new connection makes everything owed again. */
    if (result == WRITE_NO_MEMORY) {
        fault_no_memory(&replica->problem);
        go_down(replica, LOSS_GIVEN_UP);
    }
}

/* Does nothing while an earlier message is still being written. */
static void send_request(struct replica *replica, uint32_t id, enum method method, const struct table *table,
                         const void *args)
{
    struct buffer *outbox = connection_outbox(replica->connection);
    if (buffer_size(outbox))
        return;
    pack_request(outbox, id, method_words[method]);
    table ? pack_record(outbox, table, args) : pack_map(outbox, 0);
    write_outbox(replica);
}

static void begin_replicating(struct replica *replica, struct daemon_traits traits, bool is_manual,
                              double clock_offset_s)
{
    bool was_in_outage = replica->model->context.in_outage;
    replica->clock_shift_s = model_gain_daemon(replica->model, traits, is_manual, clock_offset_s);
    if (was_in_outage)
        backlog_begin_restore(&replica->backlog);
    replica->backlog.is_due = true;
}

/* The answer to `hello` is not read until the game's next frame. So after a crash, the restore does not wait
 * for it, and assumes that the next daemon is like the last. go_up checks that. */
static void go_ahead(struct replica *replica)
{
    replica->is_ahead = true;
    begin_replicating(replica, replica->model->context.daemon, false, 0);
}

static void say_hello(struct replica *replica, double now_s)
{
    replica->state = LINK_HELLO_SENT;
    watchdog_note_connected(&replica->watchdog, now_s);
    struct hello_args hello = {.present = ALL_FIELDS(HELLO),
                               .level = PROTOCOL_LEVEL,
                               .events = true,
                               .anchors = true,
                               .follows = true};
    hello.fd = connection_fd_count(replica->connection) > 0;
    memcpy(hello.name, replica->name, sizeof hello.name);
    send_request(replica, REQUEST_HELLO, METHOD_hello, &hello_table, &hello);
    if (replica->is_activated)
        go_ahead(replica);
}

static void try_to_connect(struct replica *replica, double now_s)
{
    if (connection_open(replica->connection, &replica->problem))
        say_hello(replica, now_s);
    else
        go_down(replica, LOSS_GIVEN_UP);
}

static void note_output(struct replica *replica, const struct clock_args *clock)
{
    replica->latency_s = clock->latency;
    text_copy(replica->output_problem, sizeof replica->output_problem, clock->problem.data,
              clock->problem.size);
}

static double clock_offset_s(const struct clock_args *clock, bool is_manual)
{
    return clock->clock - (is_manual ? 0 : clock->monotonic);
}

static void take_clock(struct replica *replica, const struct clock_args *clock)
{
    struct game_clock *game_clock = &replica->model->context.clock;
    if (!replica->backlog.is_standby)
        game_clock->offset_s = clock_offset_s(clock, game_clock->is_manual) + replica->clock_shift_s;
    note_output(replica, clock);
}

static bool go_up(struct replica *replica, const msgpack_object *reply)
{
    struct welcome_args welcome;
    struct clock_args clock;
    if (!inbox_unpack(&welcome_table, reply, &welcome) || !inbox_unpack(&clock_table, reply, &clock))
        return fault_set(&replica->problem, FAULT_PROTOCOL, "what listens at the socket is not foleyd");
    if (replica->is_ahead && !inbox_is_fresh_twin(&replica->model->context.daemon, &welcome, &clock))
        return fault_set(&replica->problem, FAULT_STATE, "foleyd has come back with other settings");
    replica->state = LINK_UP;
    replica->problem = (struct fault){0};
    replica->level = welcome.level;
    replica->is_activated = welcome.activated && !welcome.manual;
    connection_settle_memory(replica->connection, welcome.shared);
    replica->errands = (struct errands){0};
    loads_gain_daemon(replica->loads, welcome.loads);
    note_output(replica, &clock);
    struct daemon_traits traits = {
        .level = welcome.level, .rate = welcome.rate, .block_frames = welcome.block};
    if (replica->backlog.is_standby) {
        replica->backlog.daemon = traits;
        backlog_begin_restore(&replica->backlog);
        replica->backlog.is_due = true;
        /* Only a daemon on the same kind of clock goes on with the old one's time. */
        return welcome.manual == replica->model->context.clock.is_manual;
    }
    if (replica->is_ahead)
        take_clock(replica, &clock);
    else
        begin_replicating(replica, traits, welcome.manual, clock_offset_s(&clock, welcome.manual));
    replica->is_ahead = false;
    events_post(replica->model->context.events, (struct queued_event){.type = FOLEY_EVENT_CONNECTED}, NULL);
    return true;
}

/* ---- Messages from the daemon ---- */

/* These may come on the socket or through the shared memory. */
static void take_frequent_event(void *user, enum event event, const union frequent_event *args)
{
    struct replica *replica = user;
    if (event == EVENT_clock)
        take_clock(replica, &args->clock);
    else
        inbox_take_voice_event(&replica->backlog, event, args, replica->clock_shift_s);
}

static void expect_voice(void *user, uint64_t voice, bool has_ended)
{
    inbox_expect_voice(&((struct replica *)user)->backlog, voice, has_ended);
}

static void unpack_frequent_event(struct replica *replica, enum event event, const msgpack_object *map)
{
    union frequent_event args;
    if (inbox_unpack(frequent_event_table(event), map, &args))
        take_frequent_event(replica, event, &args);
}

static bool take_reply(struct replica *replica, const struct rpc *rpc)
{
    struct error_args error;
    if (replica->state == LINK_HELLO_SENT) {
        if (rpc->error)
            inbox_unpack_error(rpc->error, &error, &replica->problem);
        return !rpc->error && go_up(replica, rpc->args);
    }
    if (!rpc->error)
        unpack_frequent_event(replica, EVENT_clock, rpc->args);
    errands_take_reply(&replica->errands, &replica->backlog, rpc);
    if (rpc->id == replica->request) {
        replica->is_answered = true;
        replica->answer = (struct fault){0};
        if (rpc->error)
            inbox_unpack_error(rpc->error, &error, &replica->answer);
    }
    return true;
}

static void take_error(struct replica *replica, const msgpack_object *map)
{
    struct error_args error;
    struct fault fault;
    inbox_unpack_error(map, &error, &fault);
    int method = choice_find(method_words, error.method.data, error.method.size);
    if (method == METHOD_output)
        replica->model->devices.choice_state = CHOICE_NONE;
    /* An error that belongs to no method says why the daemon is about to close the connection. */
    if (method < 0 || method == METHOD_hello)
        replica->problem = fault;
    else
        inbox_take_error(&replica->backlog, (enum method)method, &error, &fault);
}

static void take_invitation(struct replica *replica, const msgpack_object *map)
{
    struct handover_args args;
    if (inbox_unpack(&handover_table, map, &args))
        replica->invitation_s = args.patience;
}

static bool take_message(void *user, const struct rpc *rpc)
{
    struct replica *replica = user;
    if (rpc->kind == RPC_REPLY)
        return take_reply(replica, rpc);
    int event = choice_find(event_words, rpc->method.data, rpc->method.size);
    if (event == EVENT_error)
        take_error(replica, rpc->args);
    else if (!replica_is_up(replica))
        return true;
    else if (event >= 0 && frequent_event_table((enum event)event))
        unpack_frequent_event(replica, (enum event)event, rpc->args);
    else if (event == EVENT_beat)
        inbox_take_beat(&replica->backlog, rpc->args, replica->clock_shift_s);
    else if (event == EVENT_cue)
        inbox_take_cue(&replica->backlog, rpc->args, replica->clock_shift_s);
    else if (event == EVENT_loaded)
        inbox_take_loaded(&replica->backlog, rpc->args);
    else if (event == EVENT_devices)
        take_devices(replica->model, rpc->args);
    else if (event == EVENT_handover)
        take_invitation(replica, rpc->args);
    else if (event == EVENT_reading && !replica->backlog.is_standby)
        metering_take_reading(&replica->model->meters, rpc->args, replica->clock_shift_s);
    else if (event == EVENT_closing)
        replica->state = LINK_CLOSING;
    return true;
}

static void receive(struct replica *replica, double now_s)
{
    const struct receiver receiver = {take_message, take_frequent_event, expect_voice, replica};
    for (int reads = 0; reads < READS_AN_UPDATE; reads++) {
        enum receive_result result = connection_receive(replica->connection, &receiver, &replica->problem);
        if (result == RECEIVED_END || result == RECEIVE_FAILED) {
            go_down(replica, result == RECEIVED_END ? LOSS_CLOSED : LOSS_GIVEN_UP);
            return;
        }
        if (result == RECEIVED_NOTHING)
            break;
        replica->watchdog.heard_s = now_s;
        replica->watchdog.pinged_s = 0;
        /* After `closing`, one more read may find the end of the stream, and save the game a frame. */
        if (result == RECEIVED_ALL && replica->state != LINK_CLOSING)
            break;
    }
    replica->watchdog.alive_s = now_s;
}

/* ---- One turn ---- */

/* A game with no voices lets the daemon sleep, and a daemon on the manual clock may take as long as it likes.
 */
static double next_ping_s(const struct replica *replica)
{
    bool needs_pings = replica->model->voices.count && !replica->model->context.clock.is_manual;
    return needs_pings ? watchdog_next_ping_s(&replica->watchdog) : (double)INFINITY;
}

static void watch_for_hang(struct replica *replica, double now_s)
{
    struct watchdog *watchdog = &replica->watchdog;
    bool is_up = replica_is_up(replica);
    if (now_s > (is_up ? watchdog_ping_deadline_s(watchdog) : watchdog_hello_deadline_s(watchdog))) {
        fault_set(&replica->problem, FAULT_TIMEOUT, "foleyd does not answer");
        /* A `hello` with nothing behind it is left standing, until the daemon wakes or dies. */
        if (is_up || replica->is_ahead)
            go_down(replica, LOSS_GIVEN_UP);
        else
            begin_outage(replica, watchdog->connected_s, false);
    } else if (is_up && now_s >= next_ping_s(replica)) {
        watchdog->pinged_s = now_s;
        send_request(replica, REQUEST_PING, METHOD_clock, NULL, NULL);
    }
}

void replica_receive(struct replica *replica, double now_s)
{
    replica->previous_turn_s = replica->turn_s;
    replica->turn_s = now_s;
    loads_pass_time(replica->loads, now_s);
    if (list_is_empty(&replica->backlog.clips) && list_is_empty(&replica->backlog.voices))
        loads_clear_problem(replica->loads);
    if (replica->state != LINK_DOWN)
        receive(replica, now_s);
    /* The old daemon watches a standby, and ends it if it hangs. */
    if (replica->backlog.is_standby || replica->is_superseded)
        return;
    if (replica->state != LINK_DOWN)
        watch_for_hang(replica, now_s);
    if (replica->state == LINK_DOWN && monotonic_s() >= replica->watchdog.retry_s)
        try_to_connect(replica, now_s);
}

static bool has_time_for_loads(const struct replica *replica)
{
    /* In the frame that finds a crash, clips that no voice needs would only hold up those that one does. */
    if (replica->is_ahead && list_is_empty(&replica->backlog.voices))
        return false;
    double share_s = LOADING_SHARE * (replica->turn_s - replica->previous_turn_s);
    return monotonic_s() < replica->turn_s + MIN(share_s, LONGEST_LOADING_S);
}

/* Returns whether to send another at once. */
static bool send_batch(struct replica *replica)
{
    loads_begin_batch(replica->loads, replica->backlog.is_standby);
    bool is_full = flush(&replica->backlog, replica->connection, replica->level, replica->clock_shift_s);
    bool is_full_of_loads = connection_fd_count(replica->connection) == CONNECTION_MAX_FDS;
    connection_share_batch(replica->connection);
    write_outbox(replica);
    return is_full || (is_full_of_loads && has_time_for_loads(replica));
}

bool replica_send(struct replica *replica, bool frame_is_over)
{
    struct buffer *outbox = connection_outbox(replica->connection);
    if (replica->state != LINK_DOWN)
        write_outbox(replica);
    replica->backlog.is_due |= frame_is_over;
    bool has_sent_changes = false, has_more = true;
    while (has_more && (replica_is_up(replica) || replica->is_ahead) && !buffer_size(outbox)) {
        has_sent_changes |= replica->backlog.is_due;
        has_more = send_batch(replica);
    }
    if (replica_is_up(replica) && !buffer_size(outbox)) {
        errands_send(&replica->errands, &replica->backlog, outbox);
        if (buffer_size(outbox) || outbox->failed)
            write_outbox(replica);
    }
    return has_sent_changes;
}

double replica_deadline_s(const struct replica *replica)
{
    const struct watchdog *watchdog = &replica->watchdog;
    if (replica->state == LINK_DOWN)
        return watchdog->retry_s;
    if (replica->backlog.is_standby && !loads_problem(replica->loads)->code)
        return connection_has_events(replica->connection) ? replica->turn_s : (double)INFINITY;
    if (replica->state == LINK_HELLO_SENT)
        return replica->model->context.in_outage ? (double)INFINITY : watchdog_hello_deadline_s(watchdog);
    if (connection_has_events(replica->connection))
        return replica->turn_s;
    if (loads_problem(replica->loads)->code)
        return monotonic_s() + LOAD_AGAIN_S;
    return MIN(watchdog_ping_deadline_s(watchdog), next_ping_s(replica));
}

void replica_count_sleepers(struct replica *replica, int change)
{
    connection_count_sleepers(replica->connection, change);
}

/* ---- Questions and requests ---- */

enum link_state replica_state(const struct replica *replica)
{
    return replica->state;
}

const struct backlog *replica_backlog(const struct replica *replica)
{
    return &replica->backlog;
}

bool replica_has_sent_all(const struct replica *replica)
{
    return replica_is_up(replica) && !replica->backlog.is_due && list_is_empty(&replica->backlog.clips) &&
           !replica->backlog.owes_queues && list_is_empty(&replica->model->clips.reloads) &&
           !replica->model->devices.has_wish && !buffer_size(connection_outbox(replica->connection));
}

double replica_latency_s(const struct replica *replica)
{
    return replica->latency_s;
}

const char *replica_obstacle(const struct replica *replica)
{
    return replica_is_up(replica) ? loads_problem(replica->loads)->message : replica->problem.message;
}

const char *replica_problem(const struct replica *replica)
{
    return replica_is_up(replica) && *replica->output_problem ? replica->output_problem
                                                              : replica_obstacle(replica);
}

void replica_ask(struct replica *replica, enum method method, const struct table *table, const void *args)
{
    replica->request = MAX(replica->request + 1, FIRST_ASKED_REQUEST);
    replica->is_answered = false;
    send_request(replica, replica->request, method, table, args);
}

const struct fault *replica_answer(const struct replica *replica)
{
    return replica->is_answered ? &replica->answer : NULL;
}

/* ---- A handover ---- */

bool replica_can_ask(const struct replica *replica)
{
    return replica_is_up(replica) && !buffer_size(connection_outbox(replica->connection));
}

double replica_take_invitation(struct replica *replica)
{
    double patience_s = replica->invitation_s;
    replica->invitation_s = 0;
    return patience_s;
}

void replica_follow(struct replica *replica, int fd, bool is_ready)
{
    struct follow_args args = {.present = ALL_FIELDS(FOLLOW), .fd = fd >= 0, .ready = is_ready};
    if (args.fd)
        connection_add_fd(replica->connection, fd);
    pack_notification(connection_outbox(replica->connection), method_words[METHOD_follow]);
    pack_record(connection_outbox(replica->connection), &follow_table, &args);
    write_outbox(replica);
}

struct replica *replica_make_standby(const struct replica *heard, int *other_end)
{
    struct replica *replica = calloc(1, sizeof *replica);
    if (!replica)
        return NULL;
    replica->model = heard->model;
    replica->request = FIRST_ASKED_REQUEST;
    replica->clock_shift_s = heard->clock_shift_s;
    replica->turn_s = replica->previous_turn_s = heard->turn_s;
    memcpy(replica->name, heard->name, sizeof replica->name);
    replica->connection = connection_make_pair(heard->connection, replica->name, other_end);
    replica->loads = loads_make(&heard->model->assets, replica->connection);
    replica->backlog.is_standby = true;
    if (backlog_init(&replica->backlog, heard->model, replica->loads) && replica->loads &&
        replica->connection) {
        say_hello(replica, heard->turn_s);
        return replica;
    }
    if (replica->connection)
        close(*other_end);
    replica_free(replica);
    return NULL;
}

void replica_receive_beside(struct replica *replica, const struct replica *standby, double now_s)
{
    replica->has_standby = standby && replica_is_up(standby) && !standby->backlog.held_events.failed;
    replica_receive(replica, now_s);
}

bool replica_is_superseded(const struct replica *replica)
{
    return replica->is_superseded;
}

void replica_promote(struct replica *standby, const struct replica *superseded)
{
    backlog_promote(&standby->backlog);
    inbox_take_held_events(&standby->backlog, standby->clock_shift_s);
    watchdog_note_connected(&standby->watchdog, standby->turn_s);
    /* A wait that was asking the old daemon must ask again, and no answer to the standby's own may count. */
    standby->request++;
    standby->is_answered = true;
    standby->answer = superseded->answer;
    if (!superseded->is_answered)
        fault_set(&standby->answer, FAULT_STATE, "foleyd has been restarted");
}
