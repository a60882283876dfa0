/* Finds the decoder processes of the rig's daemon, and makes files that keep them busy. Test thread. */
#pragma once

#include "tests/support/rig.h"

/* Returns a living decoder that has a file of this name open, or any decoder for NULL. Returns 0 if there is
 * none. */
pid_t decoder_holding(const char *name);
/* Waits until there is such a decoder, and returns it. */
pid_t await_decoder(const char *name);
/* A zombie does not count as alive. */
bool process_is_alive(pid_t pid);

/* Each writes a sparse WAV file into the sandbox, and returns its path. The first is GSM at 8 kHz, in which a
 * seek decodes everything before it, and an hour takes about a second. The second is mono floats at RATE. It
 * is silent, but for `part_s` of a ruler that starts at `part_from_s`. */
const char *save_slow_file(const char *name, double hours);
const char *save_long_file(const char *name, double seconds, double part_from_s, double part_s);

/* Sends a notification with a file's descriptor on a raw connection. The args are as for rig_call. */
void send_file(struct session *session, const char *method, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
