/* The settings that the operator can change while the daemon runs: volumes, trims, bans, the device and the
 * HRTF mode. Loop thread only.
 *
 * The value in force is the latest change. Without one it is the flag's value, or else the one saved in the
 * state file, or else the one in foley.conf. A NULL client name means the master volume. Other names must
 * have been cleaned by text_copy. */
#pragma once

#include "daemon/config/options.h"
#include "daemon/config/state.h"

struct settings;

/* Reads the state file with state_file_load. If there is to be none, it reads `inherited`, which may be NULL.
 * Returns NULL only if memory has run out. */
struct settings *settings_open(const struct options *options, FILE *inherited);
void settings_close(struct settings *settings);

struct volume settings_volume(const struct settings *settings, const char *client);
/* Returns the gain to apply, which is 0 while the volume is muted. */
float settings_gain(const struct settings *settings, const char *client);
enum hrtf_mode settings_hrtf(const struct settings *settings);
const char *settings_device(const struct settings *settings);

bool settings_set_volume(struct settings *settings, const char *client, struct volume volume,
                         struct fault *fault);
/* Removes a saved volume, or fails if there is none. The master volume goes back to what the options give. */
bool settings_forget_volume(struct settings *settings, const char *client, const struct options *options,
                            struct fault *fault);
/* A channel that has no saved trim gets one that changes nothing, and saving such a trim removes it. */
struct trim settings_trim(const struct settings *settings, const char *client, int channel);
bool settings_set_trim(struct settings *settings, const struct trim *trim, struct fault *fault);
/* There must be fewer than MAX_BANS. Removing a ban moves the last one to its index in the saved `bans`. */
void settings_add_ban(struct settings *settings, const struct ban *ban);
void settings_remove_ban(struct settings *settings, int index);
void settings_set_hrtf(struct settings *settings, enum hrtf_mode mode);
void settings_set_device(struct settings *settings, const char *device);

/* Returns what belongs in the state file: whatever was saved before or has been changed since. It never
 * includes a value that only a flag or foley.conf gave. */
const struct state *settings_saved(const struct settings *settings);
