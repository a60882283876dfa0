/* Gives each message to its method, and answers it. Loop thread. */
#pragma once

#include "daemon/session/outbox.h"

/* One message, or one entry of a batch, while it is being handled. */
struct request {
    struct client *client;
    enum method method;
    const msgpack_object *args;
    struct call call;
    int fd;        /* that came with it, or -1; a method that keeps it sets this to -1 */
    bool answered; /* the method has replied, or will later */
    struct fault fault;

    struct request *whole; /* the message: itself, or the batch */
    int64_t index;         /* in the batch, or -1 */
    double sent_s;         /* the batch's `time`, or NaN */
    struct buffer errors;  /* of its entries, for the reply */
    size_t error_count, errors_left_out;
    bool is_late;
};

void dispatch(struct client *client, const struct rpc *rpc);

/* Reports one bad entry of a `batch` or a `move`, whose other entries go on. */
void dispatch_entry_failed(struct request *request, int64_t index, struct subject subject);

/* If the batch was read late, the time at which it was meant to take effect; otherwise NaN. */
double dispatch_late_time(const struct request *request);

/* Each returns false with the request's fault set, having changed nothing. */
#define X(name, ...) bool method_##name(struct request *request);
METHODS(X)
#undef X

#define UNPACK(request, name, record) unpack_record(&name##_table, (request)->args, record, &(request)->fault)
#define REFUSE(request, code, ...) fault_set(&(request)->fault, FAULT_##code, __VA_ARGS__)

/* For a record with `fade` and `fade_at`. */
#define BACKDATE_FADE(request, record, prefix)                                      \
    do {                                                                            \
        double late_s = dispatch_late_time(request);                                \
        if (!isnan(late_s) && (record)->fade > 0 && !HAS(record, prefix##_fade_at)) \
            PUT(record, prefix, fade_at, late_s);                                   \
    } while (0)
