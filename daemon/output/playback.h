/* One OpenAL playback device, with one source that plays blocks as they are. Any call may wait for the sound
 * server, so only the device thread makes them. */
#pragma once

#include "daemon/base/openal.h"
#include "daemon/output/output.h"

enum { PLAYBACK_BUFFERS = 2 * MAX_QUEUE_BLOCKS };

struct playback {
    const struct output_config *config;
    ALCdevice *device; /* NULL while it is closed */
    ALCcontext *context;
    ALuint source, buffers[PLAYBACK_BUFFERS]; /* the idle buffers, as a stack */
    int queued;
};

/* Before OpenAL's first call. A playback device ignores ALC_REFRESH, and takes its period only from a
 * configuration file. The user's ALSOFT_CONF still has the last word, on all but the channels. */
void playback_configure(const struct output_config *config);

/* Returns once OpenAL has chosen, for the life of the process, between the sound server and the rest. */
void playback_choose_backend(void);

/* "" is the default device. */
bool playback_open(struct playback *playback, const struct output_config *config, const char *name);
void playback_close(struct playback *playback);

const char *playback_name(const struct playback *playback);
bool playback_has_headphones(const struct playback *playback);
bool playback_is_connected(const struct playback *playback);
/* From the head of the queue to the speaker. */
double playback_latency_s(const struct playback *playback);

void playback_queue(struct playback *playback, const float *block);
/* Returns how many blocks have been played since the last call. */
int playback_reap(struct playback *playback);
bool playback_is_running(const struct playback *playback);
void playback_start(struct playback *playback);

/* As output_list_devices; the default comes first. It holds the mixer up, so it is for when a
 * person asks or a device is missing. */
char *playback_list(void);
