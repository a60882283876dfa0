/* A plain, waiting connection to the daemon that speaks in JSON values: what an operator's tool needs, and a
 * game must not have. One thread. */
#pragma once

#include "protocol/wire/reader.h"

#include <jansson.h>

struct session {
    int fd;
    uint32_t last_id;
    struct reader reader;
    msgpack_zone *zone;
    json_t *welcome;
    json_t *events; /* that have come and not been taken, each [name, args] */
    double timeout_s;
    struct fault fault;
};

/* Connects without a word. `path` may be NULL. Close it even if this fails. */
bool session_connect(struct session *session, const char *path);
/* Connects and says hello, asking for events. */
bool session_open(struct session *session, const char *path, const char *name);
void session_close(struct session *session);

/* These take over `args`, which may be NULL. `fd` goes with the message, unless it is -1. A call returns the
 * result, or NULL with the fault set. */
json_t *session_call(struct session *session, const char *method, json_t *args);
bool session_send(struct session *session, bool wants_reply, const char *method, json_t *args, int fd);
/* The result of the last request. */
json_t *session_result(struct session *session);

/* The next event. NULL with FAULT_TIMEOUT after so long or on a signal; with another fault when the
 * connection has ended. */
json_t *session_event(struct session *session, double timeout_s);

void pack_json(struct buffer *out, json_t *value);

/* Follows a path of keys such as "voices.real". NULL, 0 or "" where there is nothing. */
json_t *json_at(const json_t *value, const char *path);
bool flag_at(const json_t *value, const char *path);
double number_at(const json_t *value, const char *path);
const char *text_at(const json_t *value, const char *path);
