/* The output is where rendered blocks go: to a sound device, to a file, or nowhere. Each function names its
 * thread. Those for the audio thread never wait for a device or a disk, except where noted, and allocate
 * nothing. */
#pragma once

#include "daemon/output/backend/types.h"

struct output;

/* Any thread. Returns false for a back end that was left out of this build. */
bool output_has_backend(enum backend_choice choice);

/* Call this on the main thread, before any other thread exists and before the process's first OpenAL call,
 * because OpenAL reads its settings only once. */
void output_prepare_process(const struct output_config *config);

/* Loop thread. Opening fails if a file cannot be created. A device that is absent or slow causes neither a
 * failure nor a wait. Closing plays or writes out what is queued, but gives up on a device that hangs. */
struct output *output_open(const struct output_config *config, struct fault *fault);
void output_close(struct output *output);

/* Loop thread. */
void output_status(struct output *output, struct output_status *status);
/* Asks for a suspended device to be checked now, because someone is about to ask for its status. */
void output_probe(struct output *output);
void output_select_device(struct output *output, const char *name);
/* Closes the device for good, as soon as what has been written has been heard, so that the new daemon can
 * open it. The status tells when that is done. */
void output_release(struct output *output);
/* Says that the old daemon has let go of the device, or will never need its file again. */
void output_take_over(struct output *output);

/* Lists the devices. It waits up to 0.6 s for the sound server, so call it on a pool thread, and on only one
 * at a time. A NUL ends each name, and a second NUL ends the list. The caller frees it. Returns NULL when
 * memory has run out. */
char *output_list_devices(struct output *output);

/* Audio thread. */
enum output_demand output_demand(struct output *output);
/* Writes interleaved frames. A device must be given a whole block, and a file at most a block. */
void output_write(struct output *output, const float *samples, int frames);
/* Says that this many frames have passed without being rendered. A file gets silence for them, so that it
 * stays in step with the mix clock. */
void output_skip(struct output *output, int64_t frames);
/* Nothing may be written to a suspended output. Its threads wake only once in a few seconds, which saves
 * power. */
void output_suspend(struct output *output, bool suspended);
/* Returns when the next frame that is written will be heard, on CLOCK_MONOTONIC. It is NaN if that is not
 * known. Some devices are timed only while this keeps being called, so the first answers may be NaN. */
double output_next_heard_s(struct output *output);
/* Has the device leave out frames, or put in silent ones, until the next frame that is written is heard at
 * this time. That is for a mix that is silent, and NaN puts an end to it. */
void output_aim(struct output *output, double heard_s);
/* Says that a slow block is coming. A device has a few blocks rendered ahead until this time on
 * CLOCK_MONOTONIC. */
void output_brace(struct output *output, double until_s);
/* Says that no more blocks will be written. A callback that waited for one would hold up the other programs
 * on its device. */
void output_end(struct output *output);
/* Returns `awaits_device` of the status that was last read. */
bool output_awaits_device(const struct output *output);
/* Says that all that follows is a tail, which lies ahead of the next daemon's time. A file keeps it, but
 * counts it only as the next daemon gets there. This waits, so it too is only for the manual clock. */
void output_go_ahead(struct output *output);
/* These two wait, so only the manual clock calls them. The first waits for room before a write. The second
 * waits until a reader of the file would see everything that has been written. */
void output_wait_for_room(struct output *output);
void output_wait_until_written(struct output *output);
