/* The blocks between the audio thread and the speaker. A block stays here until the device has played it, so
 * the queue's length is the latency that the daemon adds. Device thread, except where noted. */
#pragma once

#include "daemon/output/openal/playback.h"

struct device_queue;

/* Loop thread. device_queue_open returns NULL when memory has run out. */
struct device_queue *device_queue_open(const struct output_config *config);
void device_queue_close(struct device_queue *queue);

/* Audio thread. device_queue_write returns false, and drops the block, if there is no room at all. */
bool device_queue_wants_block(struct device_queue *queue);
bool device_queue_write(struct device_queue *queue, const float *samples);

/* The queue aims to hold this many blocks. */
int device_queue_length(const struct device_queue *queue);
/* Call the first after an underrun, and the second when the device is closed for silence. The queue also
 * shrinks by itself as blocks are played: see queue_depth.h. */
void device_queue_grow(struct device_queue *queue);
void device_queue_shrink(struct device_queue *queue);

/* Frees the blocks that the device has played, and returns whether there were any. */
bool device_queue_release_played(struct device_queue *queue, struct playback *playback);
/* Gives the device the blocks that it does not have yet. If it is not `running`, silence goes ahead of them
 * to fill the queue, and it is started. */
void device_queue_submit(struct device_queue *queue, struct playback *playback, bool running);
/* Drops every block, after the device has been closed. */
void device_queue_clear(struct device_queue *queue);
