/* Decodes clips and opens streams on pool threads. A client has one load running at a time, and one more for
 * what a voice waits on, so that nobody waits long behind another's loading screen. Loop thread. */
#pragma once

#include "daemon/media/pcm.h"
#include "daemon/session/dispatch.h"

struct load {
    struct chore chore;
    struct client *client;
    struct call call;
    uint64_t serial;
    struct list link, queue_link;
    bool urgent, running;
    atomic_bool cancelled;
    name_text name;
    struct media_input input;
    int64_t data_bytes; /* taken from the client's memory for inline data */

    bool streams;
    uint64_t id; /* of the clip or voice */
    /* Called on the loop thread unless it was cancelled; takes `pcm` or `file_stream` by clearing it. */
    void (*finish)(struct load *load);
    void *owner;

    bool succeeded;
    struct fault fault;
    struct pcm pcm;
    struct file_stream *file_stream;
    char warning[FAULT_MESSAGE_BYTES];
};

/* Checks what a message says of its bytes. `name` gets what to call them. */
bool loads_check_source(struct request *request, const struct source_args *source, const char *noun,
                        uint64_t id, char *name);

/* Takes the request's descriptor or copies its data. Nothing happens until loads_queue, which takes over the
 * reply; loads_discard undoes it. */
struct load *loads_make(struct request *request, const struct source_args *source, const char *name);
void loads_discard(struct load *load);
void loads_queue(struct request *request, struct load *load);

void loads_hurry(struct load *load);
void loads_cancel(struct load *load);
void loads_cancel_all(struct client *client);

/* Starts whatever may start. */
void loads_start(struct client *client);

/* Replies to the request and sends the event, for success or failure. */
void loads_announce(struct load *load, const struct format *format);

/* Puts the game's own loop points in the format, and adds to the warning if they do not fit. */
void loads_check_loop(struct load *load, int64_t loop_start, int64_t loop_end, struct format *format);
