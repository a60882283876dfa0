/* How the daemon is to run: defaults, then the configuration file, then flags. Main thread, at start. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/config/config_errors.h"
#include "daemon/output/output.h"
#include "daemon/process/program.h"
#include "protocol/base/limits.h"

#include <limits.h>
#include <sys/types.h>

/* While a client named `by` sounds, those named `client` are lowered. "*" as `client` means all others. */
struct client_duck {
    char client[NAME_SIZE], by[NAME_SIZE];
    float gain, attack_s, release_s;
};

struct options {
    char socket[PATH_MAX]; /* "" for the usual place */
    char state[PATH_MAX];  /* the operator's saved settings; "" when there is nowhere to keep them */
    enum output_kind output;
    char output_path[PATH_MAX];
    char device[DEVICE_NAME_SIZE];
    bool manual_clock;
    int voices, rate, block_frames, queue_blocks;
    int channels; /* 2, 6 or 8, from --speakers stereo|5.1|7.1 */
    enum hrtf_mode hrtf;
    enum resampler resampler;
    float volume;
    double rest_s; /* silence before the device rests; 0 for never */
    gid_t group;   /* whose members may connect; (gid_t)-1 for none */
    int64_t client_memory_bytes, total_memory_bytes;
    struct client_duck ducks[MAX_CLIENT_DUCKS];
    int duck_count;
    bool device_is_flag, hrtf_is_flag, volume_is_flag; /* a flag beats the saved setting */
    bool only_check;
    struct program program;
};

void options_init(struct options *options);

/* Returns false if it has printed the help or the version. The options are fit for use only if it has added
 * no mistake. */
bool options_parse(struct options *options, int argc, char **argv, struct mistakes *mistakes);
