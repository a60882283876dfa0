/* One connection to a PipeWire server. No call waits for the server, so one that hangs holds up nothing.
 * PipeWire's thread only. */
#pragma once

#include "daemon/output/pipewire/graph.h"

struct pw_context;
struct connection;

enum connection_state {
    CONNECTION_STARTING, /* The server has yet to describe its graph. */
    CONNECTION_READY,
    CONNECTION_HUNG, /* The server has left a question unanswered for too long. It may still answer. */
    CONNECTION_LOST,
};

/* Returns NULL if no server listens. */
struct connection *connection_open(struct pw_context *context);
void connection_close(struct connection *connection);

/* Call this each time that the loop has run. */
enum connection_state connection_update(struct connection *connection);
/* Asks the server for a sign of life. Once it has answered, the graph is up to date. */
void connection_ping(struct connection *connection);
bool connection_awaits_answer(const struct connection *connection);

struct pw_core *connection_core(const struct connection *connection);
const struct graph *connection_graph(const struct connection *connection);
