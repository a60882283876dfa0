/* Decides whether the mix uses HRTF, the filtering that gives 3D sound on headphones. The operator's setting
 * decides unless it is `auto`. Then the latest wish of a connected client decides, unless that is `auto` too.
 * Then HRTF is on if the device is a pair of headphones. Loop thread only. */
#pragma once

#include "daemon/config/settings.h"
#include "daemon/session/client.h"

struct hrtf_choice;

/* Returns NULL if memory has run out. */
struct hrtf_choice *hrtf_choice_open(struct settings *settings, struct engine *engine);
void hrtf_choice_free(struct hrtf_choice *choice);

/* Each of these four changes one input to the decision, and tells the engine the result. The first handles
 * the `hrtf` method. */
bool hrtf_choice_wish(struct hrtf_choice *choice, const struct client *client, struct request *request);
void hrtf_choice_forget(struct hrtf_choice *choice, const struct client *client);
void hrtf_choice_set_setting(struct hrtf_choice *choice, enum hrtf_mode mode);
void hrtf_choice_set_headphones(struct hrtf_choice *choice, bool headphones);

/* Returns what the operator or else the latest wish asks for, before the device is considered. */
enum hrtf_mode hrtf_choice_asked(const struct hrtf_choice *choice);
