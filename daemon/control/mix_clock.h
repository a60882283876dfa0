/* Tells clients the time on the mix clock, which is the clock that voices are scheduled by. The same message
 * carries the output's latency, and the reason if the output is silent. Loop thread only. */
#pragma once

#include "daemon/session/client.h"

struct mix_clock;

/* Returns NULL if memory has run out. */
struct mix_clock *mix_clock_open(struct engine *engine, bool manual, struct list *clients);
void mix_clock_free(struct mix_clock *clock);

/* Returns the fields of the `clock` event. Their text is valid until the next mix_clock_set_output. */
struct clock_args mix_clock_read(const struct mix_clock *clock);
/* Handles `clock`. */
bool mix_clock_reply(const struct mix_clock *clock, struct request *request);

/* Tells the clients if the audio thread has moved the mix clock relative to CLOCK_MONOTONIC. */
void mix_clock_check_drift(struct mix_clock *clock);
/* Tells the clients if the output's latency or problem has changed. */
void mix_clock_set_output(struct mix_clock *clock, const struct output_status *status);
