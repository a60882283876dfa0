/* The options that the daemon runs with. option_parser.c fills them in at the start. They never change after
 * that, so any thread may read them. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/output/output.h"
#include "protocol/base/limits.h"

#include <limits.h>
#include <sys/types.h>

/* One --duck rule: while a client named `by` makes sound, clients named `client` are lowered to `gain`. A
 * `client` of "*" means all the others. */
struct client_duck {
    char client[NAME_SIZE], by[NAME_SIZE];
    float gain, attack_s, release_s;
};

struct options {
    char socket[PATH_MAX]; /* "" means the usual place. */
    char
        state[PATH_MAX]; /* The state file, which holds the saved settings. "" means that nothing is saved. */
    enum output_kind output;
    enum backend_choice backend;
    char output_path[PATH_MAX];
    char device[DEVICE_NAME_SIZE];
    bool manual_clock;
    int voices, rate, block_frames, queue_blocks;
    int channels; /* 2, 6 or 8, from --speakers stereo, 5.1 or 7.1. */
    enum hrtf_mode hrtf;
    enum resampler resampler;
    bool tiers, spare;
    float volume;
    double rest_s;      /* The device is suspended after this much silence. 0 means never. */
    double idle_exit_s; /* The daemon exits after this long with no client. 0 means never. */
    gid_t group;        /* Members of this group may connect. (gid_t)-1 means no group. */
    int64_t client_memory_bytes, total_memory_bytes;
    struct client_duck ducks[MAX_CLIENT_DUCKS];
    int duck_count;
    /* A flag overrides a saved setting, but foley.conf does not, so these record which it was. */
    bool device_is_flag, hrtf_is_flag, volume_is_flag;
    bool only_check;
    bool is_activated; /* systemd holds the socket. This is no option: `main` finds it out. */
};
