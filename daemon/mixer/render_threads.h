/* Renders several loopback devices at once, on the audio thread and on one more thread for each further core.
 * Each device renders into memory of its own, so the samples do not depend on which thread took it. Audio
 * thread, except where noted. */
#pragma once

#include "daemon/mixer/loopback.h"

struct render_threads;

/* Any thread. Returns NULL when memory has run out. If a thread cannot be started, the rest do its work. */
struct render_threads *render_threads_open(const struct mixer_config *config);
void render_threads_close(struct render_threads *threads);

/* Returns when all the devices have been rendered. There may be at most MAX_LOOPBACKS. */
void render_threads_run(struct render_threads *threads, struct loopback *const *loopbacks, int count,
                        const struct scene *scene);
