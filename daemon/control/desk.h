/* Handles the methods by which the operator reaches into a client's sound: trimming, muting and soloing its
 * channels, stopping its voices, and disconnecting it. Loop thread only.
 *
 * A library reconnects by itself. So a client that the operator disconnects gets a ban, which is saved with
 * the settings, and lasts until its process ends or the operator readmits it. */
#pragma once

#include "daemon/control/state_writer.h"

/* The parts that the handlers use. */
struct desk {
    struct settings *settings;
    struct state_writer *writer;
    struct list *clients;
};

/* These handle `trim`, `trims`, `stop_voice`, `disconnect` and `readmit`. */
bool desk_trim(const struct desk *desk, struct client *client, struct request *request);
bool desk_list_trims(const struct desk *desk, struct request *request);
bool desk_stop_voice(const struct desk *desk, struct request *request);
bool desk_disconnect(const struct desk *desk, struct client *client, struct request *request);
bool desk_readmit(const struct desk *desk, struct client *client, struct request *request);

/* Returns the saved trims of the clients with this name. */
struct trims desk_trims_of(const struct settings *settings, const char *name);
/* Returns whether the process that a ban was made for is still running. */
bool desk_ban_holds(const struct ban *ban);
/* Fails if this process is banned under this name. */
bool desk_check_admitted(const struct settings *settings, const char *name, pid_t pid, struct fault *fault);
