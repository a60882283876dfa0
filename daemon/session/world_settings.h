/* Handles the methods that change a client's world as a whole: its listener, effects, HRTF wish, channels,
 * mix state and ducking rules. A message may change only a part of a setting, so this file keeps a copy of
 * each setting to check the change against. Loop thread only. */
#pragma once

#include "daemon/session/base/command_batch.h"
#include "daemon/session/base/request.h"

/* The settings that `status` shows. */
struct world_summary {
    name_text channel_names[LIMIT_CHANNELS];
    struct channel_tree channels;
    struct effect effects[LIMIT_EFFECTS]; /* Every parameter is filled in. */
};

struct world_settings;

/* Returns NULL if memory has run out. */
struct world_settings *world_settings_open(struct command_batches *batches);
void world_settings_free(struct world_settings *settings);

/* Each of these handles the method that it is named for. */
bool world_settings_listener(struct world_settings *settings, struct request *request);
bool world_settings_reverb(struct world_settings *settings, struct request *request);
bool world_settings_effect(struct world_settings *settings, struct request *request);
bool world_settings_hrtf(struct world_settings *settings, struct request *request);
bool world_settings_channel(struct world_settings *settings, struct request *request);
bool world_settings_state(struct world_settings *settings, struct request *request);
bool world_settings_duck(struct world_settings *settings, struct request *request);

/* Applies an `effect` message to an effect that has every parameter filled in. */
void world_settings_apply_effect(struct effect *effect, const struct effect *change);

const struct world_summary *world_settings_summary(const struct world_settings *settings);
