/* A session is a blocking connection to the daemon, whose messages are jansson's JSON values. That is
 * convenient for an operator's tool. A game uses libfoley instead, because it must never wait for the daemon.
 * Only one thread at a time may use a session. */
#pragma once

#include "protocol/wire/reader.h"

#include <jansson.h>

struct session {
    int fd;
    uint32_t last_id;
    struct reader reader;
    msgpack_zone *zone;
    json_t *welcome; /* the daemon's reply to hello */
    json_t *events;  /* events that have arrived and not yet been taken, each as [name, args] */
    double timeout_s;
    struct fault fault; /* why the last failed call failed */
};

/* Connects, but sends nothing. A NULL `path` means the usual socket. Call session_close even if this
 * fails. */
bool session_connect(struct session *session, const char *path);

/* Connects, and sends a hello that asks for events. Call session_close even if this fails. */
bool session_open(struct session *session, const char *path, const char *name);
void session_close(struct session *session);

/* Sends a request and waits for its reply. It takes over the reference to `args`, which may be NULL. Returns
 * the result, which the caller must release, or NULL with the session's fault set. */
json_t *session_call(struct session *session, const char *method, json_t *args);

/* Does session_call for a request whose result does not matter, and returns whether it succeeded. */
bool session_order(struct session *session, const char *method, json_t *args);

/* Sends a request or a notification, and does not wait for a reply. It takes over `args` as session_call
 * does. The descriptor `fd` goes with the message, unless it is -1. */
bool session_send(struct session *session, bool wants_reply, const char *method, json_t *args, int fd);

/* Waits for the reply to the last request, and returns as session_call does. */
json_t *session_result(struct session *session);

/* Returns the next event as [name, args], which the caller must release. After the timeout or a signal, it
 * returns NULL with FAULT_TIMEOUT. NULL with any other fault means that the connection has ended. */
json_t *session_event(struct session *session, double timeout_s);

/* Writes a JSON value as MessagePack. */
void pack_json(struct buffer *out, json_t *value);

/* These follow a path of keys, such as "voices.real", and return the value there, which still belongs to its
 * parent. If there is none, they return NULL, false, 0 or "". */
json_t *json_at(const json_t *value, const char *path);
bool flag_at(const json_t *value, const char *path);
double number_at(const json_t *value, const char *path);
const char *text_at(const json_t *value, const char *path);
