/* What the operator can change while the daemon runs, and the state file that keeps it. Loop thread, except
 * where noted. */
#pragma once

#include "daemon/config/options.h"

enum { MAX_CLIENT_SETTINGS = 1024 };

struct volume {
    float gain; /* 0 to 10 */
    bool muted;
};

struct settings;
struct state;

/* Reads the options' state file, as state_file_load does. Returns NULL only when memory has run out. */
struct settings *settings_open(const struct options *options);
void settings_close(struct settings *settings);

/* What is in force: the latest change, else the flag, else the saved setting, else the configuration file's.
 * A NULL client is the master. Client names have been through text_copy. */
struct volume settings_volume(const struct settings *settings, const char *client);
enum hrtf_mode settings_hrtf(const struct settings *settings);
const char *settings_device(const struct settings *settings);

bool settings_set_volume(struct settings *settings, const char *client, struct volume volume,
                         struct fault *fault);
/* Fails if none is saved. The master goes back to what the options give. */
bool settings_forget_volume(struct settings *settings, const char *client, const struct options *options,
                            struct fault *fault);
void settings_set_hrtf(struct settings *settings, enum hrtf_mode mode);
void settings_set_device(struct settings *settings, const char *device);

/* What the state file holds. */
const struct state *settings_saved(const struct settings *settings);

/* The state file's text: what was saved or has been changed, never a value that only a flag or the
 * configuration file gave. The caller frees it. NULL when memory has run out. */
char *settings_text(const struct settings *settings);

/* Replaces the file atomically and durably, making its folder if need be. Any thread; it waits for
 * the disk. */
bool settings_write(const char *path, const char *text, struct fault *fault);
