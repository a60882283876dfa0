/* The saved settings, and their form as text. Any thread. */
#pragma once

#include "daemon/config/config_errors.h"
#include "daemon/config/settings.h"

#include <stdio.h>

enum { STATE_VERSION = 1 };

struct client_volume {
    char name[NAME_SIZE];
    struct volume volume;
};

struct state {
    int version; /* of the file that was read */
    bool has_gain, has_hrtf, has_device;
    struct volume master;
    enum hrtf_mode hrtf;
    char device[DEVICE_NAME_SIZE];
    int client_count;
    struct client_volume clients[MAX_CLIENT_SETTINGS];
};

/* The client's place in `clients`, or -1. */
int state_find_client(const struct state *state, const char *name);

/* Fills a zeroed state from every good line, and adds the others to the mistakes. The fault's code is
 * FAULT_STATE for a file of a later version, and FAULT_SYSTEM for one that could not be read. */
bool state_read(struct state *state, FILE *file, const char *path, struct mistakes *mistakes,
                struct fault *fault);

/* The caller frees it. NULL when memory has run out. */
char *state_text(const struct state *state);
