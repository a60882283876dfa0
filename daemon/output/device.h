/* The device output: a ring, and a thread that finds a device, keeps it fed and finds it again. Each function
 * has the contract and the thread of its namesake in output.h. */
#pragma once

#include "daemon/output/output.h"

struct device *device_open(const struct output_config *config, struct fault *fault);
void device_close(struct device *device);
void device_status(struct device *device, struct output_status *status);
void device_review(struct device *device);
void device_select(struct device *device, const char *name);
char *device_list(struct device *device);

enum output_demand device_demand(struct device *device);
void device_write(struct device *device, const float *samples);
void device_rest(struct device *device, bool resting);
