/* The device's status as other threads see it. The device thread publishes it, and any thread may read it.
 *
 * A call to OpenAL may never return, and the device thread then cannot report that. So it sets a deadline
 * before its calls, and the other threads treat the device as hung once that deadline has passed. */
#pragma once

#include "daemon/output/backend/types.h"

/* A device that takes this long to answer, or to play a block, counts as hung. */
#define DEVICE_TIMEOUT_S 0.5

struct device_status;

/* Loop thread. The first deadline starts at once. device_status_open returns NULL when memory has run out. */
struct device_status *device_status_open(const struct output_config *config);
void device_status_close(struct device_status *shared);

/* Device thread. Publishing also tells the output's owner that the status has changed. */
void device_status_publish(struct device_status *shared, const struct output_status *status);
void device_status_set_deadline(struct device_status *shared);
/* Returns whether the owner was told of a hang meanwhile, in which case the status must be published
 * again. */
bool device_status_clear_deadline(struct device_status *shared);

/* Any thread. */
void device_status_read(struct device_status *shared, struct output_status *status);
bool device_status_is_hung(const struct device_status *shared);
/* Tells the owner of a hang, unless it has been told of this one. */
void device_status_report_hang(struct device_status *shared);
/* Says that the sound server has gone. If a call to OpenAL is under way and then passes its deadline, it will
 * never return, so the status sets `needs_fresh_process`. This happens while OpenAL lists the devices. */
void device_status_report_servers_end(struct device_status *shared);

/* These two only fill in their first argument. */
void device_status_mark_absent(struct output_status *status, const char *problem);
void device_status_describe_hang(struct fault *fault, const char *name);
