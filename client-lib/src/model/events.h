/* The events that wait for the game to poll them. */
#pragma once

#include "client-lib/src/api/instance.h"

bool events_init(struct events *events);
void events_finish(struct events *events);

/* `detail` is the reason or the result. The message may be NULL. */
void events_post(struct events *events, struct queued_event event, const char *message);
