/* The settings and the status of an output, which output.h and each back end share. These are plain
 * values, for any thread. */
#pragma once

#include "protocol/base/fault.h"

#include <stddef.h>
#include <stdint.h>

enum output_kind { OUTPUT_DEVICE, OUTPUT_NULL, OUTPUT_FILE };

/* The ways to reach a sound device. */
enum backend_choice { BACKEND_AUTO, BACKEND_PIPEWIRE, BACKEND_OPENAL };

enum { DEVICE_NAME_SIZE = 256, MIN_QUEUE_BLOCKS = 2, MAX_QUEUE_BLOCKS = 64 };

/* Tells one recording from another. It is all zero for an output that is not a file. */
struct recording {
    uint64_t device, inode;
    double first_s; /* The file begins at this time on the mix clock. */
    int32_t rate, channels;
};

struct output_config {
    enum output_kind kind;
    enum backend_choice backend;
    const char *path;   /* This is the path of the file. */
    const char *device; /* This is the device's name. An empty name follows the default device. */
    int rate;
    int channels; /* The number of speakers: 2, 6 or 8, in WAV order. */
    int block_frames;
    int queue_blocks; /* This is --queue, the least number of blocks that are rendered ahead. */
    double first_s;   /* The first frame that is written or skipped has this time on the mix clock. */
    /* In a handover, the old daemon is writing this recording, or playing through OpenAL on this device. */
    struct recording old_recording;
    bool old_daemon_has_device;
    /* The output calls these two from any thread, with `owner`. They must not block. */
    void (*wake)(void *owner);    /* output_demand may have a new answer. */
    void (*changed)(void *owner); /* The status has a change worth logging, or `headphones` has changed. */
    void *owner;
};

enum output_demand {
    OUTPUT_UNPACED,     /* No device keeps time. Render by the clock, and write each block all the same. */
    OUTPUT_WANTS_BLOCK, /* The device wants a block now. */
    OUTPUT_WILL_ASK,    /* The device will ask when it needs a block. Wait for `wake`, and ask again. */
    /* A device is being opened or resumed. Wait, so that the start of a sound is not lost. This lasts half a
     * second at most, and a slower device counts as absent until it is ready. */
    OUTPUT_STARTING,
};

enum output_state { OUTPUT_OPENING, OUTPUT_PLAYING, OUTPUT_SUSPENDED, OUTPUT_ABSENT };

struct output_status {
    enum output_state state;
    const char *backend; /* This names the way to the sound device, and is NULL for the other outputs. */
    char device[DEVICE_NAME_SIZE]; /* This is the device in use, the file's path, or empty. */
    /* This says why there is no sound, or none on the device that was asked for. */
    char problem[FAULT_MESSAGE_BYTES];
    bool headphones;          /* The device is a pair of headphones. */
    bool is_on_server;        /* A sound server has the device, so other processes can play on it too. */
    bool needs_fresh_process; /* A sound server has appeared that this process cannot reach. */
    bool awaits_device;       /* The device will not open until the old daemon has closed it. */
    bool has_released_device; /* output_release has done its work. */
    struct recording recording;
    int queue_blocks;  /* This is the queue's length now. It grows after an underrun. */
    double latency_s;  /* This is the time from output_write to the speaker. */
    int period_frames; /* The device takes this many frames at a time. This and the next are 0 if unknown. */
    int device_channels;
    double stream_volume; /* This changes with the volume that the sound server gives the stream. */
    uint64_t xruns;       /* This many of the underruns were gaps on the device's side. */
    uint64_t underruns;
    uint64_t list_stamp; /* This changes when the list of devices may have changed. */
};
