/* The contents of the state file, in which the daemon saves the operator's settings, and their form as text.
 * Any thread. */
#pragma once

#include "daemon/config/config_errors.h"
#include "daemon/config/options.h"

#include <stdio.h>

enum { STATE_VERSION = 1, MAX_CLIENT_SETTINGS = 1024, MAX_TRIMS = 1024, MAX_BANS = 256 };

struct volume {
    float gain; /* From 0 to 10. */
    bool muted;
};

struct client_volume {
    char name[NAME_SIZE];
    struct volume volume;
};

/* What the operator has done to one channel of the clients with one name. */
struct trim {
    char client[NAME_SIZE];
    char name[NAME_SIZE]; /* This is the name that the channel had when it was trimmed. */
    int channel;
    struct volume volume;
    bool solo;
};

/* A process that the operator has disconnected, and that may not connect again under this name. */
struct ban {
    char client[NAME_SIZE];
    int pid;
    /* The time at which the process started tells it from a later one with the same id. It is in the kernel's
     * ticks since boot, or is 0 if it is not known. */
    int64_t started;
};

struct state {
    int version; /* Of the file that was read. */
    bool has_gain, has_hrtf, has_device;
    struct volume master;
    enum hrtf_mode hrtf;
    char device[DEVICE_NAME_SIZE];
    int client_count;
    struct client_volume clients[MAX_CLIENT_SETTINGS];
    int trim_count, ban_count;
    struct trim trims[MAX_TRIMS];
    struct ban bans[MAX_BANS];
};

/* Returns the client's index in `clients`, or -1. */
int state_find_client(const struct state *state, const char *name);
/* Returns the index of the first such trim in `trims`, or -1. */
int state_find_trim(const struct state *state, const char *client, int channel);

/* Fills a zeroed state from every good line, and adds the bad lines to `errors`. It fails with FAULT_STATE if
 * the file is of a later version, and with FAULT_SYSTEM if the file could not be read. */
bool state_read(struct state *state, FILE *file, const char *path, struct config_errors *errors,
                struct fault *fault);

/* Returns the text of the file, which the caller frees, or NULL if memory has run out. */
char *state_text(const struct state *state);
