/* Where a rendered block goes: a sound device, a file or nowhere. Each function says which thread calls it.
 * Those for the audio thread never wait on a device or a disk, and allocate nothing themselves. */
#pragma once

#include "protocol/base/fault.h"

#include <stddef.h>
#include <stdint.h>

enum output_kind { OUTPUT_DEVICE, OUTPUT_NULL, OUTPUT_FILE };

enum { DEVICE_NAME_SIZE = 256, MAX_QUEUE_BLOCKS = 64 };

struct output_config {
    enum output_kind kind;
    const char *path;   /* of the file */
    const char *device; /* "" follows the default device */
    int rate;
    int channels; /* 2, 6 or 8, in WAV order */
    int block_frames;
    int queue_blocks; /* how far ahead of the device to start with */
    /* Called from any thread, with `owner`. Neither blocks. */
    void (*wake)(void *owner);    /* output_demand may have a new answer */
    void (*changed)(void *owner); /* output_status has news worth logging, or the headphones changed */
    void *owner;
};

enum output_demand {
    OUTPUT_UNPACED, /* there is no device to keep time: render by the clock, and write all the same */
    OUTPUT_HUNGRY,  /* the device wants a block now */
    OUTPUT_FULL,    /* wait for `wake`, or for a block's time at most, and ask again */
    OUTPUT_WAKING,  /* a device is being opened at start, or resumed: wait, so that no sound's start is lost.
                       Lasts half a second at most; a slower device counts as absent until it is there. */
};

enum output_state { OUTPUT_OPENING, OUTPUT_PLAYING, OUTPUT_SUSPENDED, OUTPUT_ABSENT };

struct output_status {
    enum output_state state;
    char device[DEVICE_NAME_SIZE];     /* the device in use, the file's path, or "" */
    char problem[FAULT_MESSAGE_BYTES]; /* why there is no sound, or none on the device asked for */
    bool headphones;                   /* OpenAL would choose HRTF for this device */
    bool needs_fresh_process;          /* a sound server has appeared that this process cannot reach */
    int queue_blocks;                  /* now; it deepens after an underrun */
    double latency_s;                  /* from output_write to the speaker */
    uint64_t underruns;
};

struct output;

/* Main thread, before any other thread exists and before the first OpenAL call of the process: OpenAL reads
 * its settings once. */
void output_prepare_process(const struct output_config *config);

/* Loop thread. A device that is absent or slow is no failure and causes no wait; a file that cannot be
 * created is a failure. Closing plays or writes out what is queued, but gives up on a device that hangs. */
struct output *output_open(const struct output_config *config, struct fault *fault);
void output_close(struct output *output);

/* Loop thread. */
void output_status(struct output *output, struct output_status *status);
/* Has a resting device looked at now, as someone is about to ask how it is. */
void output_probe(struct output *output);
void output_select_device(struct output *output, const char *name);

/* A pool thread, one at a time, as it waits for the sound server for up to 0.6 s. Each name is ended
 * by a NUL and the list by another, and the caller frees it. NULL when memory has run out. */
char *output_list_devices(struct output *output);

/* Audio thread. */
enum output_demand output_demand(struct output *output);
/* Interleaved frames: always a whole block for a device, at most a block otherwise. */
void output_write(struct output *output, const float *samples, int frames);
/* So much time has passed without rendering. A file gets silence, so that it stays in step with the mix
 * clock. */
void output_skip(struct output *output, int64_t frames);
/* While resting, nothing is written and no thread of the output wakes more than once in a few seconds. */
void output_rest(struct output *output, bool resting);
/* Manual clock only, which may wait: before a write, for room; and after the last, until a reader of the file
 * would see everything. */
void output_wait_for_room(struct output *output);
void output_wait_until_written(struct output *output);
