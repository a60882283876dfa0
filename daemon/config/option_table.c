#include "daemon/config/option_table.h"

#include "daemon/config/option_values.h"
#include "protocol/rules/volume.h"

#include <ctype.h>
#include <grp.h>
#include <string.h>

static bool parse_socket(struct options *options, const char *value, struct fault *fault)
{
    return value_path(value, options->socket, fault);
}

static bool parse_output(struct options *options, const char *value, struct fault *fault)
{
    if (strncasecmp(value, "file:", 5) == 0) {
        options->output = OUTPUT_FILE;
        return value_path(value + 5 + strspn(value + 5, " \t"), options->output_path, fault);
    }
    int choice;
    if (!value_choice(value, "device|null|file:PATH", &choice, fault))
        return false;
    options->output = choice == 0 ? OUTPUT_DEVICE : OUTPUT_NULL;
    options->output_path[0] = '\0';
    return true;
}

static bool parse_backend(struct options *options, const char *value, struct fault *fault)
{
    int choice;
    if (!value_choice(value, "auto|pipewire|openal", &choice, fault))
        return false;
    if (!output_has_backend((enum backend_choice)choice))
        return fault_set(
            fault, FAULT_INVALID,
            "this foleyd was built without libpipewire; write auto, or build it again with that");
    options->backend = (enum backend_choice)choice;
    return true;
}

static bool parse_device(struct options *options, const char *value, struct fault *fault)
{
    if (strlen(value) >= sizeof options->device)
        return fault_set(fault, FAULT_INVALID, "the name is too long; a device's has at most %d bytes",
                         DEVICE_NAME_SIZE - 1);
    stpcpy(options->device, strcasecmp(value, "default") == 0 ? "" : value);
    return true;
}

static bool parse_clock(struct options *options, const char *value, struct fault *fault)
{
    int choice;
    if (!value_choice(value, "real|manual", &choice, fault))
        return false;
    options->manual_clock = choice == 1;
    return true;
}

static bool parse_voices(struct options *options, const char *value, struct fault *fault)
{
    return value_integer(value, 1, LIMIT_VOICES, &options->voices, fault);
}

static bool parse_rate(struct options *options, const char *value, struct fault *fault)
{
    return value_integer(value, 8000, 192000, &options->rate, fault);
}

/* OpenAL Soft 1.19's reverb crashes if a block ends one to three frames before the end of the fade with which
 * it starts. That fade takes 128 frames. */
static bool parse_block(struct options *options, const char *value, struct fault *fault)
{
    if (!value_integer(value, 32, 4096, &options->block_frames, fault))
        return false;
    if (options->block_frames < 128)
        options->block_frames = (options->block_frames + 3) / 4 * 4;
    return true;
}

static bool parse_queue(struct options *options, const char *value, struct fault *fault)
{
    return value_integer(value, MIN_QUEUE_BLOCKS, MAX_QUEUE_BLOCKS, &options->queue_blocks, fault);
}

static bool parse_speakers(struct options *options, const char *value, struct fault *fault)
{
    static const int channels[] = {2, 6, 8};
    int choice;
    if (!value_choice(value, "stereo|5.1|7.1", &choice, fault))
        return false;
    options->channels = channels[choice];
    return true;
}

static bool parse_hrtf(struct options *options, const char *value, struct fault *fault)
{
    return value_hrtf(value, &options->hrtf, fault);
}

static bool parse_resampler(struct options *options, const char *value, struct fault *fault)
{
    int choice;
    if (!value_choice(value, "nearest|linear|cubic|sinc|best", &choice, fault))
        return false;
    options->resampler = (enum resampler)choice;
    return true;
}

static bool parse_tiers(struct options *options, const char *value, struct fault *fault)
{
    int choice;
    if (!value_choice(value, "on|off", &choice, fault))
        return false;
    options->tiers = choice == 0;
    return true;
}

static bool parse_volume(struct options *options, const char *value, struct fault *fault)
{
    return volume_parse(value, &options->volume, fault);
}

/* "never" is stored as 0. */
static bool parse_wait(const char *value, double *wait_s, struct fault *fault)
{
    bool on;
    if (strcasecmp(value, "never") == 0 || (*value != '0' && value_boolean(value, &on, fault) && !on)) {
        *wait_s = 0;
        return true;
    }
    /* 0 is refused, because it could mean either at once or never. */
    if (!value_seconds(value, 86400, wait_s, fault) || *wait_s == 0)
        return fault_set(fault, FAULT_INVALID,
                         "\"%.80s\" is not a time to wait; write seconds, above 0 and up to 86400, or never",
                         value);
    return true;
}

static bool parse_rest(struct options *options, const char *value, struct fault *fault)
{
    return parse_wait(value, &options->rest_s, fault);
}

static bool parse_exit_when_idle(struct options *options, const char *value, struct fault *fault)
{
    return parse_wait(value, &options->idle_exit_s, fault);
}

static bool parse_spare(struct options *options, const char *value, struct fault *fault)
{
    return value_boolean(value, &options->spare, fault);
}

static bool parse_group(struct options *options, const char *value, struct fault *fault)
{
    const struct group *group = getgrnam(value);
    if (!group && strcasecmp(value, "none") != 0)
        return fault_set(fault, FAULT_NOT_FOUND,
                         "there is no group \"%.80s\"; make it with groupadd, or see \"getent group\"",
                         value);
    options->group = group ? group->gr_gid : (gid_t)-1;
    return true;
}

static bool parse_state(struct options *options, const char *value, struct fault *fault)
{
    if (strcasecmp(value, "none") != 0)
        return value_path(value, options->state, fault);
    options->state[0] = '\0';
    return true;
}

static bool parse_client_memory(struct options *options, const char *value, struct fault *fault)
{
    return value_size(value, &options->client_memory_bytes, fault);
}

static bool parse_total_memory(struct options *options, const char *value, struct fault *fault)
{
    return value_size(value, &options->total_memory_bytes, fault);
}

/* A later rule for the same two clients replaces the earlier one, so that a flag can override foley.conf. */
static bool parse_duck(struct options *options, const char *value, struct fault *fault)
{
    if (strcasecmp(value, "none") == 0) {
        options->duck_count = 0;
        return true;
    }
    struct client_duck duck;
    if (!value_duck(value, &duck, fault))
        return false;
    int i = 0;
    while (i < options->duck_count &&
           (strcmp(options->ducks[i].client, duck.client) != 0 || strcmp(options->ducks[i].by, duck.by) != 0))
        i++;
    if (i == MAX_CLIENT_DUCKS)
        return fault_set(fault, FAULT_QUOTA,
                         "there can be at most %d rules; client=* covers all others in one",
                         MAX_CLIENT_DUCKS);
    options->ducks[i] = duck;
    options->duck_count += i == options->duck_count;
    return true;
}

const struct option_row option_table[OPTION_COUNT] = {
    {"socket", "PATH", NULL, "where to listen ($FOLEY_SOCKET, else $XDG_RUNTIME_DIR/foley/socket)",
     parse_socket},
    {"output", "device|null|file:PATH", "device", "where the mix goes; a file is a float WAV", parse_output},
    {"backend", "auto|pipewire|openal", "auto", "how the sound device is reached", parse_backend},
    {"device", "NAME", "default", "the sound device, as \"foleyctl devices\" names it", parse_device},
    {"clock", "real|manual", "real", "a manual clock moves only on \"advance\", and uses no device",
     parse_clock},
    {"voices", "N", "128", "voices heard at once, 1 to 16384", parse_voices},
    {"rate", "HZ", "48000", "frames a second, 8000 to 192000", parse_rate},
    {"block", "FRAMES", "256", "frames mixed at a time, 32 to 4096; fewer is sooner heard", parse_block},
    {"queue", "BLOCKS", "2", "blocks mixed ahead of the device, 2 to 64", parse_queue},
    {"speakers", "stereo|5.1|7.1", "stereo", "the layout of the mix", parse_speakers},
    {"hrtf", "auto|on|off", "auto", "3D sound for headphones", parse_hrtf},
    {"resampler", "nearest|linear|cubic|sinc|best", "sinc", "from cheapest to cleanest", parse_resampler},
    {"tiers", "on|off", "on", "mix the quiet voices of a crowd more cheaply", parse_tiers},
    {"volume", "VOLUME", "1", "the master volume: 0.5, 50% or -6dB", parse_volume},
    {"rest", "SECONDS|never", "3", "silence before the device is let go", parse_rest},
    {"exit-when-idle", "SECONDS|never", "never", "time with no client before the daemon exits",
     parse_exit_when_idle},
    {"spare", "on|off", "on", "under systemd, keep a second daemon ready for a crash", parse_spare},
    {"group", "NAME", "none", "a group whose members may connect", parse_group},
    {"state", "FILE|none", NULL, "where live settings are saved ($XDG_STATE_HOME/foley/state)", parse_state},
    {"client-memory", "SIZE", "1GiB", "the most that one client's sounds may take", parse_client_memory},
    {"total-memory", "SIZE", "2GiB", "the most that all clients' sounds may take", parse_total_memory},
    {"duck", "RULE|none", "none", "lower one client while another sounds; may be repeated", parse_duck},
};

static bool is_spelling(const char *given, const char *name)
{
    for (; *given && *name; given++, name++)
        if ((*given == '_' || *given == ' ' ? '-' : tolower((unsigned char)*given)) != *name)
            return false;
    return *given == *name;
}

const struct option_row *option_find(const char *name)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (is_spelling(name, option_table[i].name))
            return &option_table[i];
    return NULL;
}
