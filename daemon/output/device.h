/* The output to a sound device. Its thread, the device thread, opens a device, keeps it supplied with blocks,
 * and opens it again after it is lost. Each function has the same contract and thread as its counterpart in
 * output.h. */
#pragma once

#include "daemon/output/types.h"

struct device *device_open(const struct output_config *config, struct fault *fault);
void device_close(struct device *device);
void device_status(struct device *device, struct output_status *status);
void device_probe(struct device *device);
void device_select(struct device *device, const char *name);
char *device_list(struct device *device);

enum output_demand device_demand(struct device *device);
void device_write(struct device *device, const float *samples);
void device_suspend(struct device *device, bool suspended);
