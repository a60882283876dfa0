#include "daemon/config/settings.h"

#include "daemon/config/state_file.h"
#include "protocol/rules/volume.h"

#include <stdlib.h>
#include <string.h>

/* The values in force are kept apart from the saved ones, because a flag hides a saved value without
 * replacing it. */
struct settings {
    struct volume master;
    enum hrtf_mode hrtf;
    char device[DEVICE_NAME_SIZE];
    struct state saved;
};

struct settings *settings_open(const struct options *options, FILE *inherited)
{
    struct settings *settings = calloc(1, sizeof *settings);
    if (!settings)
        return NULL;
    struct state *saved = &settings->saved;
    if (options->state[0])
        state_file_load(saved, options->state);
    else if (inherited)
        state_read(saved, inherited, "the old daemon's settings", &(struct config_errors){0},
                   &(struct fault){0});
    settings->master.gain =
        saved->has_gain && !options->volume_is_flag ? saved->master.gain : options->volume;
    settings->master.muted = saved->master.muted;
    settings->hrtf = saved->has_hrtf && !options->hrtf_is_flag ? saved->hrtf : options->hrtf;
    memcpy(settings->device, saved->has_device && !options->device_is_flag ? saved->device : options->device,
           sizeof settings->device);
    return settings;
}

void settings_close(struct settings *settings)
{
    free(settings);
}

struct volume settings_volume(const struct settings *settings, const char *client)
{
    if (!client)
        return settings->master;
    int i = state_find_client(&settings->saved, client);
    return i < 0 ? (struct volume){.gain = 1} : settings->saved.clients[i].volume;
}

float settings_gain(const struct settings *settings, const char *client)
{
    struct volume volume = settings_volume(settings, client);
    return volume.muted ? 0 : volume.gain;
}

enum hrtf_mode settings_hrtf(const struct settings *settings)
{
    return settings->hrtf;
}

const char *settings_device(const struct settings *settings)
{
    return settings->device;
}

static void set_master(struct settings *settings, struct volume volume)
{
    /* Muting or unmuting must not also save a gain that came from a flag or from foley.conf. */
    bool only_mutes = volume.gain == settings->master.gain && volume.muted != settings->master.muted;
    if (!only_mutes) {
        settings->saved.has_gain = true;
        settings->saved.master.gain = volume.gain;
    }
    settings->saved.master.muted = volume.muted;
    settings->master = volume;
}

static bool set_client(struct state *saved, const char *client, struct volume volume, struct fault *fault)
{
    int i = state_find_client(saved, client);
    if (volume.gain == 1 && !volume.muted) {
        if (i >= 0)
            saved->clients[i] = saved->clients[--saved->client_count];
        return true;
    }
    if (i < 0) {
        if (saved->client_count == MAX_CLIENT_SETTINGS)
            return fault_set(fault, FAULT_QUOTA,
                             "volumes are kept for at most %d clients; remove one with \"foleyctl forget\"",
                             MAX_CLIENT_SETTINGS);
        i = saved->client_count++;
        snprintf(saved->clients[i].name, NAME_SIZE, "%s", client);
    }
    saved->clients[i].volume = volume;
    return true;
}

bool settings_set_volume(struct settings *settings, const char *client, struct volume volume,
                         struct fault *fault)
{
    if (!(volume.gain >= 0 && volume.gain <= MAX_VOLUME_GAIN))
        return fault_set(fault, FAULT_INVALID, "gain must be from 0 to %d", MAX_VOLUME_GAIN);
    if (client)
        return set_client(&settings->saved, client, volume, fault);
    set_master(settings, volume);
    return true;
}

bool settings_forget_volume(struct settings *settings, const char *client, const struct options *options,
                            struct fault *fault)
{
    struct state *saved = &settings->saved;
    if (client ? state_find_client(saved, client) < 0 : !saved->has_gain && !saved->master.muted)
        return fault_set(fault, FAULT_NOT_FOUND, "no volume is saved for \"%s\"; see \"foleyctl volumes\"",
                         client ? client : "master");
    if (client)
        return set_client(saved, client, (struct volume){.gain = 1}, fault);
    saved->has_gain = saved->master.muted = false;
    settings->master = (struct volume){.gain = options->volume};
    return true;
}

struct trim settings_trim(const struct settings *settings, const char *client, int channel)
{
    int i = state_find_trim(&settings->saved, client, channel);
    if (i >= 0)
        return settings->saved.trims[i];
    struct trim trim = {.channel = channel, .volume.gain = 1};
    snprintf(trim.client, sizeof trim.client, "%s", client);
    return trim;
}

bool settings_set_trim(struct settings *settings, const struct trim *trim, struct fault *fault)
{
    struct state *saved = &settings->saved;
    int i = state_find_trim(saved, trim->client, trim->channel);
    if (trim->volume.gain == 1 && !trim->volume.muted && !trim->solo) {
        if (i >= 0)
            saved->trims[i] = saved->trims[--saved->trim_count];
        return true;
    }
    if (i < 0 && saved->trim_count == MAX_TRIMS)
        return fault_set(fault, FAULT_QUOTA,
                         "trims are kept for at most %d channels; remove some with \"foleyctl untrim\"",
                         MAX_TRIMS);
    saved->trims[i < 0 ? saved->trim_count++ : i] = *trim;
    return true;
}

void settings_add_ban(struct settings *settings, const struct ban *ban)
{
    settings->saved.bans[settings->saved.ban_count++] = *ban;
}

void settings_remove_ban(struct settings *settings, int index)
{
    settings->saved.bans[index] = settings->saved.bans[--settings->saved.ban_count];
}

const struct state *settings_saved(const struct settings *settings)
{
    return &settings->saved;
}

void settings_set_hrtf(struct settings *settings, enum hrtf_mode mode)
{
    settings->saved.has_hrtf = true;
    settings->saved.hrtf = settings->hrtf = mode;
}

void settings_set_device(struct settings *settings, const char *device)
{
    settings->saved.has_device = true;
    snprintf(settings->saved.device, DEVICE_NAME_SIZE, "%s", device);
    memcpy(settings->device, settings->saved.device, DEVICE_NAME_SIZE);
}
