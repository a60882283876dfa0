/* All the daemon's decoder processes. The pool reads their replies, keeps time for them, waits for those that
 * have been killed, and knows whether they are confined. What the replies mean is left to each process's
 * owner. Loop thread only. */
#pragma once

#include "daemon/media/decoder_process.h"
#include "daemon/media/decoder_reply.h"
#include "protocol/base/list.h"

/* Timeouts count ticks and not seconds, so the time for which the daemon itself is stopped does not count. */
enum { TICKS_A_SECOND = 4 };

struct decoder_pool;
struct pooled_decoder;

struct decoder_pool_config {
    /* This is the foleyd to execute. A test may give NULL, to have every file decoded by threads instead. */
    const char *program;
    /* Asks for a call of decoder_pool_work. */
    void (*notify)(void *owner);
    void *owner;
};

/* The pool calls these only from decoder_pool_work. */
struct decoder_events {
    /* Returns false if the reply makes no sense. It must not end the decoder. */
    bool (*replied)(void *owner, const struct decoder_reply *reply);
    /* The process has ended or has sent nonsense. This must end the decoder. */
    void (*lost)(void *owner);
    /* This may end the decoder. */
    void (*tick)(void *owner);
};

/* Something that has requests to send. The pool calls `send` in every turn of work while it is scheduled. */
struct decoder_sender {
    struct list link;
    void (*send)(struct decoder_sender *sender);
};

struct sandbox_status {
    int processes;
    const char *problem; /* Says why decoder processes are not confined or do not start, or is "". */
};

struct decoder_pool *decoder_pool_open(const struct decoder_pool_config *config, struct fault *fault);
/* Call this after every decoder has been ended. */
void decoder_pool_close(struct decoder_pool *pool);

/* The host calls decoder_pool_work when this descriptor is readable, and when `notify` has been called. */
int decoder_pool_fd(const struct decoder_pool *pool);
void decoder_pool_work(struct decoder_pool *pool);
/* For a host with no event loop. Sends what is queued, and waits up to a millisecond for the descriptor. */
void decoder_pool_wait(struct decoder_pool *pool);

struct sandbox_status decoder_pool_status(struct decoder_pool *pool);

/* Starts a process for the first client that needs one, which saves that client the wait for it. It ends if
 * none does within two seconds. Call this at most once. */
void decoder_pool_start_spare(struct decoder_pool *pool);
/* Starts those two seconds again. */
void decoder_pool_keep_spare(struct decoder_pool *pool);

/* A sender stays scheduled until it takes its link out of the list. */
void decoder_pool_schedule(struct decoder_pool *pool, struct decoder_sender *sender);

/* Starts a process, or a thread if `sandboxed` is false. Returns NULL with errno set if that fails. */
struct pooled_decoder *pooled_decoder_start(struct decoder_pool *pool, bool sandboxed,
                                            const struct decoder_events *events, void *owner);
const struct decoder_process *pooled_decoder_process(const struct pooled_decoder *decoder);
/* Kills the process. Its owner hears no more of it. */
void pooled_decoder_end(struct pooled_decoder *decoder);
