/* The names that pass between the device thread and the others: the device that the operator has chosen, and
 * the list of devices. Each function names its thread. */
#pragma once

#include "daemon/output/backend/types.h"

struct device_names;

/* Loop thread. device_names_open returns NULL when memory has run out. */
struct device_names *device_names_open(const char *chosen);
void device_names_close(struct device_names *names);
/* Returns whether the choice has changed. An empty name means the default device. */
bool device_names_choose(struct device_names *names, const char *name);

/* A pool thread asks for a list, wakes the device thread, and then waits for the list. After `deadline_s` it
 * gets the last list that was stored, or an empty one. The result is as for output_list_devices. */
void device_names_request_list(struct device_names *names);
char *device_names_await_list(struct device_names *names, double deadline_s);

/* The rest is for the device thread. */

void device_names_get_chosen(struct device_names *names, char name[DEVICE_NAME_SIZE]);
/* Takes over a list from playback_list. */
void device_names_store_list(struct device_names *names, char *list);
bool device_names_is_list_requested(const struct device_names *names);
void device_names_accept_request(struct device_names *names);
/* Wakes the thread that waits for the list. */
void device_names_answer_request(struct device_names *names);
