/* The entries of batches that give the audio thread as much work as a client can. Test thread. */
#pragma once

#include "client-lib/foleyctl/session.h"

/* Sends the entries as one batch, and releases them. The test fails unless the daemon accepts them all. */
void send_batch(struct session *session, json_t *entries);
/* Sends one request with args as for rig_args, which the daemon must accept. */
void send_request(struct session *session, const char *method, const char *args);
/* Loads a mono clip of one constant level. */
void send_steady_clip(struct session *session, int clip, float level, double seconds);

/* Puts each channel within the one before it. With a `steal` policy, it also limits each to `instances`. */
json_t *nested_channels(const char *steal, int instances);
/* Takes channel 1 out of channel 0 and puts it back, 37,000 times in all. That fills a message. */
json_t *reparentings(void);
/* Starts voices of clip 1 with `count` ids from `first`. Each also has `fields`, given as for rig_args. */
json_t *starts(const char *method, int first, int count, const char *fields);
