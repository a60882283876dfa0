#include "daemon/output/pipewire/connection.h"

#include "daemon/output/backend/device_status.h"
#include "protocol/base/clock.h"

#include <pipewire/pipewire.h>

struct connection {
    struct pw_core *core;
    struct spa_hook listener;
    struct graph *graph;
    enum connection_state state; /* This is never CONNECTION_HUNG, which depends on the time. */
    bool awaits_answer;
    int ping;       /* This is the number of the latest ping. */
    double asked_s; /* The server has said nothing since this time. */
};

static void on_done(void *data, uint32_t id, int number)
{
    struct connection *connection = data;
    connection->asked_s = monotonic_s();
    if (id == PW_ID_CORE && number == connection->ping)
        connection->awaits_answer = false;
}

/* Other errors concern one object, such as one that went away while it was being asked about. */
static void on_error(void *data, uint32_t id, int number, int error, const char *message)
{
    (void)number, (void)message;
    if (id == PW_ID_CORE && (error == -EPIPE || error == -ECONNRESET || error == -EPROTO))
        ((struct connection *)data)->state = CONNECTION_LOST;
}

struct connection *connection_open(struct pw_context *context)
{
    static const struct pw_core_events events = {PW_VERSION_CORE_EVENTS, .done = on_done, .error = on_error};
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection || !(connection->core = pw_context_connect(context, NULL, 0))) {
        free(connection);
        return NULL;
    }
    pw_core_add_listener(connection->core, &connection->listener, &events, connection);
    if ((connection->graph = graph_open(connection->core)))
        return connection;
    connection_close(connection);
    return NULL;
}

void connection_close(struct connection *connection)
{
    if (!connection)
        return;
    graph_close(connection->graph);
    spa_hook_remove(&connection->listener);
    pw_core_disconnect(connection->core);
    free(connection);
}

void connection_ping(struct connection *connection)
{
    if (!connection->awaits_answer)
        connection->asked_s = monotonic_s();
    connection->awaits_answer = true;
    connection->ping = pw_core_sync(connection->core, PW_ID_CORE, 0);
}

enum connection_state connection_update(struct connection *connection)
{
    if (connection->state == CONNECTION_LOST)
        return CONNECTION_LOST;
    if (graph_take_questions(connection->graph))
        connection_ping(connection);
    if (!connection->awaits_answer)
        connection->state = CONNECTION_READY;
    bool is_hung = connection->awaits_answer && monotonic_s() - connection->asked_s > DEVICE_TIMEOUT_S;
    return is_hung ? CONNECTION_HUNG : connection->state;
}

bool connection_awaits_answer(const struct connection *connection)
{
    return connection->awaits_answer;
}

struct pw_core *connection_core(const struct connection *connection)
{
    return connection->core;
}

const struct graph *connection_graph(const struct connection *connection)
{
    return connection->graph;
}
