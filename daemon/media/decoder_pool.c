#include "daemon/media/decoder_pool.h"

#include "daemon/base/log.h"
#include "daemon/sandbox/confine.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    /* One turn of work reads no more than this, so that a busy decoder cannot keep the loop from its clients.
     */
    DECODERS_A_TURN = 16,
    REPLIES_A_DECODER = 8,
    MAX_REAPING_MS = 200,
    SPARE_TICKS = 2 * TICKS_A_SECOND,
};

enum decoder_state { DECODER_STARTING, DECODER_RUNNING, DECODER_KILLED };

struct pooled_decoder {
    struct decoder_pool *pool;
    struct list link;
    enum decoder_state state;
    struct decoder_process process;
    const struct decoder_events *events;
    void *owner;
};

struct decoder_pool {
    struct decoder_pool_config config;
    int epoll, timer;
    bool is_ticking, is_working;
    struct list decoders, senders;
    int processes, unreaped;
    struct pooled_decoder *spare; /* No client has had this process. It may be NULL. */
    int spare_ticks;

    bool knows_sandbox;
    struct fault sandbox_problem;

    /* This has a byte to spare, so that a packet that is too long shows. */
    _Alignas(int64_t) char packet[sizeof(struct raw_reply) + MAX_REPLY_SAMPLE_BYTES + 1];
};

static bool watch(const struct decoder_pool *pool, int fd, struct pooled_decoder *decoder)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = decoder};
    return epoll_ctl(pool->epoll, EPOLL_CTL_ADD, fd, &event) == 0;
}

struct decoder_pool *decoder_pool_open(const struct decoder_pool_config *config, struct fault *fault)
{
    struct decoder_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        fault_no_memory(fault);
        return NULL;
    }
    pool->config = *config;
    list_init(&pool->decoders);
    list_init(&pool->senders);
    pool->epoll = epoll_create1(EPOLL_CLOEXEC);
    pool->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (pool->epoll >= 0 && pool->timer >= 0 && watch(pool, pool->timer, NULL))
        return pool;
    fault_set(fault, FAULT_SYSTEM, "cannot prepare to decode sounds: %s", strerror(errno));
    decoder_pool_close(pool);
    return NULL;
}

static void reap(struct decoder_pool *pool, bool give_up)
{
    LIST_EACH (link, &pool->decoders) {
        struct pooled_decoder *decoder = CONTAINER(link, struct pooled_decoder, link);
        if (decoder->state == DECODER_KILLED && (decoder_process_reap(&decoder->process) || give_up)) {
            pool->unreaped--;
            list_remove(link);
            free(decoder);
        }
    }
}

static void end_spare(void *owner)
{
    struct decoder_pool *pool = owner;
    if (pool->spare)
        pooled_decoder_end(pool->spare);
    pool->spare = NULL;
}

/* A restart keeps the process id, so a child that is not waited for here would stay a zombie. The wait is
 * limited, because a read from a mount that hangs can outlast SIGKILL. */
void decoder_pool_close(struct decoder_pool *pool)
{
    if (!pool)
        return;
    end_spare(pool);
    for (int waited_ms = 0; !list_is_empty(&pool->decoders); waited_ms++) {
        poll(NULL, 0, waited_ms > 0);
        reap(pool, waited_ms >= MAX_REAPING_MS);
    }
    close(pool->timer);
    close(pool->epoll);
    free(pool);
}

int decoder_pool_fd(const struct decoder_pool *pool)
{
    return pool->epoll;
}

static void note_sandbox(struct decoder_pool *pool, const char *problem)
{
    if (*problem && strcmp(problem, pool->sandbox_problem.message) != 0)
        log_line("sandbox: %s", problem);
    fault_set(&pool->sandbox_problem, FAULT_SYSTEM, "%s", problem);
    pool->knows_sandbox = true;
}

struct sandbox_status decoder_pool_status(struct decoder_pool *pool)
{
    struct fault fault;
    if (!pool->knows_sandbox)
        note_sandbox(pool, confine_is_possible(&fault) ? "" : fault.message);
    return (struct sandbox_status){.processes = pool->processes, .problem = pool->sandbox_problem.message};
}

void decoder_pool_schedule(struct decoder_pool *pool, struct decoder_sender *sender)
{
    list_join(&pool->senders, &sender->link);
    if (!pool->is_working)
        pool->config.notify(pool->config.owner);
}

static bool refuse_reply(void *owner, const struct decoder_reply *reply)
{
    (void)owner, (void)reply;
    return false;
}

static void age_spare(void *owner)
{
    struct decoder_pool *pool = owner;
    if (++pool->spare_ticks > SPARE_TICKS)
        end_spare(pool);
}

void decoder_pool_start_spare(struct decoder_pool *pool)
{
    static const struct decoder_events events = {
        .replied = refuse_reply, .lost = end_spare, .tick = age_spare};
    pool->spare = pooled_decoder_start(pool, true, &events, pool);
    pool->config.notify(pool->config.owner);
}

void decoder_pool_keep_spare(struct decoder_pool *pool)
{
    pool->spare_ticks = 0;
}

struct pooled_decoder *pooled_decoder_start(struct decoder_pool *pool, bool sandboxed,
                                            const struct decoder_events *events, void *owner)
{
    struct pooled_decoder *spare = pool->spare;
    if (sandboxed && spare) {
        pool->spare = NULL;
        spare->events = events;
        spare->owner = owner;
        return spare;
    }
    struct pooled_decoder *decoder = malloc(sizeof *decoder);
    struct decoder_process process;
    int error = decoder ? decoder_process_start(&process, sandboxed ? pool->config.program : NULL) : ENOMEM;
    if (error) {
        free(decoder);
        errno = error;
        return NULL;
    }
    *decoder = (struct pooled_decoder){.pool = pool,
                                       .state = process.pid ? DECODER_STARTING : DECODER_RUNNING,
                                       .process = process,
                                       .events = events,
                                       .owner = owner};
    list_init(&decoder->link);
    list_append(&pool->decoders, &decoder->link);
    pool->processes += process.pid != 0;
    if (watch(pool, process.socket, decoder))
        return decoder;
    pooled_decoder_end(decoder);
    errno = ENOMEM;
    return NULL;
}

const struct decoder_process *pooled_decoder_process(const struct pooled_decoder *decoder)
{
    return &decoder->process;
}

/* The record is freed between turns of work, so this turn may still look at it. */
void pooled_decoder_end(struct pooled_decoder *decoder)
{
    epoll_ctl(decoder->pool->epoll, EPOLL_CTL_DEL, decoder->process.socket, NULL);
    decoder_process_kill(&decoder->process);
    decoder->pool->processes -= decoder->process.pid != 0;
    decoder->pool->unreaped++;
    decoder->state = DECODER_KILLED;
}

/* Only a process's first reply may speak of the sandbox, because it is sent before any file has been read. */
static bool take_packet(struct pooled_decoder *decoder, size_t size)
{
    struct decoder_reply reply;
    if (!decoder_reply_read(decoder->pool->packet, size, &reply) ||
        (reply.kind == REPLY_STARTED) != (decoder->state == DECODER_STARTING))
        return false;
    if (decoder->state == DECODER_RUNNING)
        return decoder->events->replied(decoder->owner, &reply);
    decoder->state = DECODER_RUNNING;
    note_sandbox(decoder->pool, reply.note.message);
    return true;
}

static void read_replies(struct pooled_decoder *decoder)
{
    struct decoder_pool *pool = decoder->pool;
    for (int i = 0; i < REPLIES_A_DECODER && decoder->state != DECODER_KILLED; i++) {
        ssize_t size = recv(decoder->process.socket, pool->packet, sizeof pool->packet, MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN)
            return;
        if (size > 0 && take_packet(decoder, (size_t)size))
            continue;
        if (decoder->state == DECODER_STARTING)
            note_sandbox(pool, "a decoder process ended as it started; foleyd must be able to run with no "
                               "environment, and so without LD_LIBRARY_PATH");
        decoder->events->lost(decoder->owner);
    }
}

static void tick(struct decoder_pool *pool)
{
    uint64_t expirations;
    if (read(pool->timer, &expirations, sizeof expirations) < 0)
        return;
    LIST_EACH (link, &pool->decoders) {
        struct pooled_decoder *decoder = CONTAINER(link, struct pooled_decoder, link);
        if (decoder->state != DECODER_KILLED)
            decoder->events->tick(decoder->owner);
    }
}

/* The timer runs only while there is something to watch, so that an idle daemon never wakes. */
static void set_timer(struct decoder_pool *pool)
{
    bool is_needed = !list_is_empty(&pool->decoders) || !list_is_empty(&pool->senders);
    struct timespec interval = {.tv_nsec = is_needed ? 1000000000 / TICKS_A_SECOND : 0};
    if (is_needed != pool->is_ticking)
        timerfd_settime(pool->timer, 0, &(struct itimerspec){interval, interval}, NULL);
    pool->is_ticking = is_needed;
}

static void send_queued(struct decoder_pool *pool)
{
    LIST_EACH (link, &pool->senders) {
        struct decoder_sender *sender = CONTAINER(link, struct decoder_sender, link);
        sender->send(sender);
    }
    set_timer(pool);
}

void decoder_pool_work(struct decoder_pool *pool)
{
    struct epoll_event events[DECODERS_A_TURN];
    int count = pool->is_ticking ? epoll_wait(pool->epoll, events, DECODERS_A_TURN, 0) : 0;
    bool tick_is_due = false;
    pool->is_working = true;
    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr)
            read_replies(events[i].data.ptr);
        else
            tick_is_due = true;
    }
    if (tick_is_due)
        tick(pool);
    if (pool->unreaped)
        reap(pool, false);
    /* Whatever is scheduled from here on may have missed its turn, so it asks for another. */
    pool->is_working = false;
    send_queued(pool);
}

void decoder_pool_wait(struct decoder_pool *pool)
{
    send_queued(pool);
    poll(&(struct pollfd){.fd = pool->epoll, .events = POLLIN}, 1, 1);
}
