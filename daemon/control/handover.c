#include "daemon/control/handover.h"

#include "daemon/control/link.h"
#include "protocol/base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The new daemon says this often that it lives, and counts as hung after a silence of HUNG_S. It is given
 * longer for its first words, since it has yet to be read from the disk. */
#define ALIVE_EVERY_S 0.1
#define HUNG_S 2.0
#define STARTING_HUNG_S 5.0

enum step {
    STEP_NONE,
    /* The old daemon goes down this list, or from any of the first four to STEP_FAILED. */
    STEP_PREPARING, /* Its audio thread has yet to fill in the overlap. */
    STEP_STARTING,
    STEP_RESTORING,
    STEP_SWITCHING,
    STEP_RETIRING, /* On the manual clock, its tails must be in the output before the new daemon's time runs.
                    */
    STEP_DONE,
    STEP_FAILED,
    /* The new daemon goes down this list, and from any of these to STEP_NONE. */
    STEP_OPENING,
    STEP_STANDING_BY,
    STEP_CROSSING,
    STEP_HEARD,
    STEP_COUNT
};

/* How long the old daemon allows for a step, and what the new one is doing meanwhile. */
static const struct {
    double limit_s;
    const char *doing;
} steps[STEP_COUNT] = {[STEP_PREPARING] = {5, "starting"},
                       [STEP_STARTING] = {20, "starting"},
                       [STEP_RESTORING] = {30, "being given the games' sound"},
                       [STEP_SWITCHING] = {3, "taking over"}};

struct handover {
    struct handover_config config;
    struct crossover *crossover;
    enum step step;
    double step_s;  /* The step began at this time. Times are on CLOCK_MONOTONIC. */
    int link;       /* This is -1 while there is none. */
    double spoke_s; /* The new daemon last sent a message at this time. */
    int overlap_fd; /* This is -1 until the audio thread has been asked for the overlap. */
    struct fault failure;
};

static void enter(struct handover *handover, enum step step)
{
    handover->step = step;
    handover->step_s = monotonic_s();
    engine_wake(handover->config.engine);
}

static void close_link(struct handover *handover)
{
    if (handover->link >= 0)
        close(handover->link);
    handover->link = -1;
}

/* If a message is lost, the other daemon's time limit ends the handover. */
static void tell(struct handover *handover, enum link_kind kind, uint64_t client, double time_s)
{
    link_send(handover->link, (struct link_message){.kind = kind, .client = client, .time_s = time_s}, NULL,
              0);
}

struct handover *handover_open(const struct handover_config *config)
{
    struct handover *handover = malloc(sizeof *handover);
    if (handover)
        *handover = (struct handover){.config = *config,
                                      .crossover = engine_crossover(config->engine),
                                      .step = config->predecessor_fd >= 0 ? STEP_OPENING : STEP_NONE,
                                      .link = config->predecessor_fd};
    return handover;
}

void handover_free(struct handover *handover)
{
    if (handover)
        close_link(handover);
    free(handover);
}

/* ---- The old daemon ---- */

int handover_begin(struct handover *handover, struct fault *fault)
{
    int ends[2];
    if (handover->step != STEP_NONE) {
        fault_set(fault, FAULT_STATE, "another handover is under way");
        return -1;
    }
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fault_set(fault, FAULT_SYSTEM, "cannot make a socket for the new daemon: %s", strerror(errno));
        return -1;
    }
    handover->link = ends[0];
    handover->overlap_fd = -1;
    LIST_EACH (link, handover->config.clients)
        *client_follower(client_of_link(link)) = (struct follower){0};
    enter(handover, STEP_PREPARING);
    handover_work(handover);
    return ends[1];
}

static void fail(struct handover *handover, enum fault_code code, const char *what)
{
    fault_set(&handover->failure, code, "the new daemon %s while it was %s", what,
              steps[handover->step].doing);
    crossover_cancel(handover->crossover);
    enter(handover, STEP_FAILED);
}

void handover_cancel(struct handover *handover)
{
    if (handover_outcome(handover) == HANDOVER_NONE || handover_has_retired(handover))
        return;
    crossover_cancel(handover->crossover);
    close_link(handover);
    enter(handover, STEP_NONE);
}

/* A daemon with a state file leaves its settings to that, which the operator may have edited. */
static bool send_offer(struct handover *handover)
{
    bool has_file = handover->config.options->state[0];
    char *text = has_file ? NULL : state_text(settings_saved(handover->config.settings));
    bool is_sent = (has_file || text) && link_send_offer(handover->link, handover->overlap_fd, text);
    free(text);
    return is_sent;
}

static void prepare(struct handover *handover)
{
    const struct handover_config *config = &handover->config;
    if (config->is_advancing(config->owner))
        return;
    if (handover->overlap_fd < 0) {
        handover->overlap_fd = crossover_lead(handover->crossover);
        engine_wake(config->engine);
    }
    if (handover->overlap_fd < 0)
        fail(handover, FAULT_SYSTEM, "could not be given shared memory");
    else if (!crossover_has_published(handover->crossover))
        return;
    else if (send_offer(handover))
        enter(handover, STEP_STARTING);
    else
        fail(handover, FAULT_SYSTEM, errno == EPIPE ? "ended" : "could not be reached");
}

static bool is_awaited(const struct follower *follower)
{
    return follower->state == FOLLOWER_ASKED || follower->state == FOLLOWER_RESTORING;
}

static void leave_behind(struct handover *handover, struct client *client)
{
    const struct identity *identity = client_identity(client);
    log_line("%s (pid %d) has not followed the handover in time, and will be disconnected", identity->name,
             (int)identity->pid);
    client_follower(client)->state = FOLLOWER_LEFT_BEHIND;
    tell(handover, LINK_DROP, identity->id, 0);
}

/* Returns whether the handover must still wait for this client. */
static bool attend_to(struct handover *handover, struct client *client, double now_s)
{
    struct follower *follower = client_follower(client);
    if (follower->state == FOLLOWER_UNASKED && client_identity(client)->follows) {
        struct handover_args event = {0};
        PUT(&event, HANDOVER, patience, FOLLOWER_PATIENCE_S);
        outbox_event(client_outbox(client), EVENT_handover, &handover_table, &event);
        *follower = (struct follower){FOLLOWER_ASKED, now_s};
    }
    /* This daemon may not be reading the client, which then cannot be blamed for its silence. */
    if (client_is_loading(client) && !client_wants_input(client))
        follower->spoke_s = now_s;
    bool is_overdue = now_s - follower->spoke_s > FOLLOWER_PATIENCE_S ||
                      now_s - handover->step_s > steps[STEP_RESTORING].limit_s;
    if (is_awaited(follower) && is_overdue)
        leave_behind(handover, client);
    return is_awaited(follower);
}

static void await_followers(struct handover *handover, double now_s)
{
    bool must_wait = false;
    LIST_EACH (link, handover->config.clients)
        must_wait |= attend_to(handover, client_of_link(link), now_s);
    if (must_wait)
        return;
    LIST_EACH (link, handover->config.clients)
        if (client_follower(client_of_link(link))->state == FOLLOWER_READY)
            crossover_add_follower(handover->crossover, client_identity(client_of_link(link))->id);
    tell(handover, LINK_SWITCH, 0, crossover_plan(handover->crossover));
    enter(handover, STEP_SWITCHING);
}

/* The new daemon admits a connection by its peer's credentials, so those must be the client's own. */
static bool is_own_socket(int fd, const struct identity *identity)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.pid == identity->pid && (identity->is_operator || (peer.uid != 0 && peer.uid != geteuid()));
}

bool handover_follow(struct handover *handover, struct client *client, struct request *request)
{
    struct follow_args args;
    struct follower *follower = client_follower(client);
    if (!UNPACK(request, follow, &args))
        return false;
    if (args.fd && !is_own_socket(request->fd, client_identity(client)))
        return REFUSE(request, INVALID, "fd: it must be one end of a socket pair that this process has made");
    /* The handover may have ended since the client was asked. Its connection is then closed unused. */
    if (handover->step != STEP_RESTORING || !is_awaited(follower))
        return true;
    follower->spoke_s = monotonic_s();
    struct link_message message = {.kind = LINK_CLIENT, .client = client_identity(client)->id};
    if (follower->state == FOLLOWER_ASKED && request->fd >= 0 &&
        link_send(handover->link, message, &request->fd, 1))
        follower->state = FOLLOWER_RESTORING;
    else if (follower->state == FOLLOWER_RESTORING && args.ready)
        follower->state = FOLLOWER_READY;
    return true;
}

static void hear_new_daemon(struct handover *handover, const struct link_message *message)
{
    handover->spoke_s = monotonic_s();
    if (message->kind == LINK_READY && handover->step == STEP_STARTING) {
        enter(handover, STEP_RESTORING);
    } else if (message->kind == LINK_HEARD && handover->step == STEP_SWITCHING) {
        crossover_retire(handover->crossover);
        enter(handover, STEP_RETIRING);
    }
}

static bool is_hung(const struct handover *handover, double now_s)
{
    if (handover->step == STEP_STARTING)
        return now_s - fmax(handover->spoke_s, handover->step_s) > STARTING_HUNG_S;
    return handover->step >= STEP_RESTORING && now_s - handover->spoke_s > HUNG_S;
}

static void work_as_old_daemon(struct handover *handover, bool has_ended)
{
    double now_s = monotonic_s();
    enum step step = handover->step;
    if (step == STEP_RETIRING) {
        if (handover->config.options->manual_clock && !crossover_has_rung_out(handover->crossover))
            return;
        tell(handover, LINK_COMMIT, 0, 0);
        enter(handover, STEP_DONE);
    } else if (has_ended) {
        fail(handover, FAULT_SYSTEM, "ended");
    } else if (is_hung(handover, now_s)) {
        fail(handover, FAULT_TIMEOUT, "stopped answering");
    } else if (step == STEP_RESTORING) {
        await_followers(handover, now_s);
    } else if (now_s - handover->step_s > steps[step].limit_s) {
        fail(handover, FAULT_TIMEOUT, "took too long");
    } else if (step == STEP_PREPARING) {
        prepare(handover);
    }
}

/* ---- The new daemon ---- */

static void drop(const struct handover *handover, uint64_t id)
{
    struct fault fault;
    fault_set(&fault, FAULT_TIMEOUT, "follow: the client did not follow the handover in time");
    LIST_EACH (link, handover->config.clients)
        if (client_identity(client_of_link(link))->id == id)
            client_expel(client_of_link(link), &fault);
}

static void take_over(struct handover *handover)
{
    crossover_begin_at(handover->crossover, -INFINITY);
    close_link(handover);
    enter(handover, STEP_NONE);
}

/* Returns whether it has taken the descriptor. */
static bool hear_old_daemon(struct handover *handover, const struct link_message *message, int fd)
{
    if (message->kind == LINK_CLIENT && fd >= 0) {
        handover->config.adopt(handover->config.owner, fd, message->client);
        return true;
    }
    if (message->kind == LINK_DROP) {
        drop(handover, message->client);
    } else if (message->kind == LINK_SWITCH) {
        crossover_begin_at(handover->crossover, message->time_s);
        enter(handover, STEP_CROSSING);
    } else if (message->kind == LINK_COMMIT) {
        take_over(handover);
    }
    return false;
}

static void work_as_new_daemon(struct handover *handover, bool has_ended)
{
    double now_s = monotonic_s();
    if (has_ended) {
        log_line("the old daemon has ended in the middle of the handover, so this one takes over now");
        take_over(handover);
    } else if (handover->step == STEP_OPENING && crossover_is_running(handover->crossover) &&
               !engine_gauges(handover->config.engine)->is_lining_up) {
        tell(handover, LINK_READY, 0, 0);
        enter(handover, STEP_STANDING_BY);
    } else if (handover->step == STEP_CROSSING && crossover_has_crossed(handover->crossover)) {
        tell(handover, LINK_HEARD, 0, 0);
        enter(handover, STEP_HEARD);
    } else if (now_s - handover->spoke_s >= ALIVE_EVERY_S) {
        tell(handover, LINK_ALIVE, 0, 0);
        handover->spoke_s = now_s;
    }
}

/* ---- Both ---- */

/* Returns whether the other daemon has ended. */
static bool read_link(struct handover *handover)
{
    enum link_result result = LINK_NOTHING;
    struct link_message message;
    int fds[2];
    while (handover->link >= 0 && (result = link_receive(handover->link, &message, fds)) == LINK_RECEIVED) {
        if (!handover_is_standing_by(handover))
            hear_new_daemon(handover, &message);
        else if (hear_old_daemon(handover, &message, fds[0]))
            fds[0] = -1;
        for (int i = 0; i < 2; i++)
            if (fds[i] >= 0)
                close(fds[i]);
    }
    return result == LINK_ENDED;
}

void handover_work(struct handover *handover)
{
    if (!handover_is_active(handover))
        return;
    bool has_ended = read_link(handover);
    if (handover_is_standing_by(handover))
        work_as_new_daemon(handover, has_ended);
    else if (handover_outcome(handover) == HANDOVER_UNDER_WAY)
        work_as_old_daemon(handover, has_ended);
}

bool handover_allows(const struct handover *handover, const struct client *client, struct request *request)
{
    switch (request->method) {
    case METHOD_output:
        /* A library makes its game's choice again in the new daemon. */
        if (client_identity(client)->follows)
            return true;
        break;
    case METHOD_advance:
    case METHOD_volume:
    case METHOD_step_volume:
    case METHOD_forget_volume:
    case METHOD_trim:
    case METHOD_disconnect:
    case METHOD_readmit:
        break;
    default:
        return true;
    }
    enum handover_outcome outcome = handover_outcome(handover);
    return (outcome != HANDOVER_UNDER_WAY && outcome != HANDOVER_DONE) ||
           REFUSE(request, STATE, "%s: the daemon is being restarted; try again in a moment",
                  method_words[request->method]);
}

enum handover_outcome handover_outcome(const struct handover *handover)
{
    if (handover->step == STEP_NONE || handover_is_standing_by(handover))
        return HANDOVER_NONE;
    return handover->step == STEP_DONE     ? HANDOVER_DONE
           : handover->step == STEP_FAILED ? HANDOVER_FAILED
                                           : HANDOVER_UNDER_WAY;
}

const struct fault *handover_failure(const struct handover *handover)
{
    return &handover->failure;
}

bool handover_has_retired(const struct handover *handover)
{
    return handover->step == STEP_RETIRING || handover->step == STEP_DONE;
}

bool handover_is_standing_by(const struct handover *handover)
{
    return handover->step >= STEP_OPENING;
}

bool handover_is_active(const struct handover *handover)
{
    return handover_is_standing_by(handover) || handover_outcome(handover) == HANDOVER_UNDER_WAY;
}
