/* A back end is one way for blocks to leave the daemon. Each fills in this table, and output.c calls it.
 * Each function has the contract and the thread of its namesake in output.h, and gets what `open` returned.
 * A back end leaves out the functions that it has no use for. */
#pragma once

#include "daemon/output/backend/types.h"

struct backend {
    void *(*open)(const struct output_config *config, struct fault *fault);
    void (*close)(void *self);
    /* The status starts as that of the null output. */
    void (*status)(void *self, struct output_status *status);
    void (*probe)(void *self);
    void (*select_device)(void *self, const char *name);
    char *(*list_devices)(void *self);
    void (*release)(void *self);
    void (*take_over)(void *self);

    enum output_demand (*demand)(void *self);
    void (*write)(void *self, const float *samples, int frames);
    void (*skip)(void *self, int64_t frames);
    void (*suspend)(void *self, bool suspended);
    double (*next_heard_s)(void *self);
    /* A device has a pull, which does the work of output_aim, output_brace and output_end. */
    struct pull *(*pull)(void *self);
    void (*go_ahead)(void *self);
    void (*wait_for_room)(void *self);
    void (*wait_until_written)(void *self);
};
