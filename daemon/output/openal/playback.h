/* One open OpenAL playback device, with one source that plays blocks unchanged. Any call may wait for the
 * sound server, so only the device thread makes them, except where noted. */
#pragma once

#include "daemon/output/backend/types.h"

#include <semaphore.h>

/* A device holds this many periods of one block each. A source's queue has room for this many blocks. */
enum { PLAYBACK_PERIODS = 3, PLAYBACK_BUFFERS = 2 * MAX_QUEUE_BLOCKS };

struct playback;

/* Main thread, before OpenAL's first call. A playback device ignores ALC_REFRESH and takes its period only
 * from a configuration file, so this writes one. The user's ALSOFT_CONF still overrides everything but the
 * channels. */
void playback_configure(const struct output_config *config);

/* Makes OpenAL choose its back end, such as PulseAudio or ALSA. The choice lasts for the life of the
 * process. */
void playback_choose_backend(void);

/* Any thread. From version 1.22 on, OpenAL Soft can fetch a source's samples from a callback. */
bool playback_has_callback(void);
/* Newer versions keep one connection to the sound server for their list of devices, and never make another.
 * So after that server has gone, only a new process gets a true list. */
bool playback_is_tied_to_server(void);

/* An empty name means the default device. `is_bare` says that there is no sound server. Returns NULL if the
 * device cannot be opened. */
struct playback *playback_open(const struct output_config *config, const char *name, bool is_bare);
void playback_close(struct playback *playback);

const char *playback_name(const struct playback *playback);
bool playback_has_headphones(const struct playback *playback);
bool playback_is_connected(const struct playback *playback);
/* OpenAL gives the period only as a whole number of hertz, so a long one is a few frames out. */
int playback_period_frames(const struct playback *playback);
/* Returns the time from the head of the queue to the speaker. On a bare device that is an estimate. */
double playback_latency_s(const struct playback *playback);

struct playback_progress {
    double mixed_s;   /* OpenAL has given the device this much of the source since that was started. */
    double latency_s; /* The end of that will be heard after this long. */
};

struct playback_progress playback_progress(const struct playback *playback);

/* Starts the source with a callback, which runs on a thread of OpenAL until the device is closed. It must
 * fill all the bytes, and return their number. */
typedef int playback_callback(void *owner, void *samples, int bytes);
void playback_start_callback(struct playback *playback, playback_callback *callback, void *owner);

/* The next five are for a source that plays a queue instead. The first has OpenAL post the semaphore whenever
 * it finishes a block. */
void playback_announce_finished(struct playback *playback, sem_t *finished);
void playback_queue(struct playback *playback, const float *samples, int frames);
/* Takes back the blocks that have been played, and returns how many there were. */
int playback_unqueue(struct playback *playback);
bool playback_is_running(const struct playback *playback);
void playback_start(struct playback *playback);

/* Returns the devices' names in the form of output_list_devices, with the default first. The mixer is blocked
 * meanwhile, so call this only when a person asks or a device is missing. */
char *playback_list(void);
