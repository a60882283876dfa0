/* The contents of the state file, in which the daemon saves the operator's settings, and their form as text.
 * Any thread. */
#pragma once

#include "daemon/config/config_errors.h"
#include "daemon/config/options.h"

#include <stdio.h>

enum { STATE_VERSION = 1, MAX_CLIENT_SETTINGS = 1024 };

struct volume {
    float gain; /* From 0 to 10. */
    bool muted;
};

struct client_volume {
    char name[NAME_SIZE];
    struct volume volume;
};

struct state {
    int version; /* Of the file that was read. */
    bool has_gain, has_hrtf, has_device;
    struct volume master;
    enum hrtf_mode hrtf;
    char device[DEVICE_NAME_SIZE];
    int client_count;
    struct client_volume clients[MAX_CLIENT_SETTINGS];
};

/* Returns the client's index in `clients`, or -1. */
int state_find_client(const struct state *state, const char *name);

/* Fills a zeroed state from every good line, and adds the bad lines to `errors`. It fails with FAULT_STATE if
 * the file is of a later version, and with FAULT_SYSTEM if the file could not be read. */
bool state_read(struct state *state, FILE *file, const char *path, struct config_errors *errors,
                struct fault *fault);

/* Returns the text of the file, which the caller frees, or NULL if memory has run out. */
char *state_text(const struct state *state);
