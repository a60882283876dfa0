/* The model is a full copy of the sound state that the game has asked for, from which that state can be
 * rebuilt in a new daemon. It has no socket, and does not know what any daemon has been told: that is kept by
 * a replica, which observes the model. This file puts the parts together, and makes the changes that span
 * several of them. Under the library's lock. */
#pragma once

#include "client-lib/src/model/device_menu.h"
#include "client-lib/src/model/loaded/zones.h"
#include "client-lib/src/model/meters.h"
#include "client-lib/src/model/records/voice.h"

struct model {
    struct context context;
    struct assets assets;
    struct clips clips;
    struct curves curves;
    struct zones zones;
    struct voices voices;
    struct loops *loops;
    struct device_menu devices;
    struct meters meters;
    double outage_start_s; /* on the game's clock */
    double checked_s;      /* when model_pass_time last looked at the voices, on CLOCK_MONOTONIC */
    struct mix mix;        /* it is large and comes last, so that the rest shares a page */
};

/* Call model_finish even if this fails. */
bool model_init(struct model *model);
/* Frees all voices, clips, curves, zones and loops. That queues their generators to be released, which the
 * caller must do before model_finish. */
void model_clear(struct model *model);
void model_finish(struct model *model);

void model_set_paused(struct model *model, bool is_paused);
/* Sets one field of a channel. Fails for a parent that would put the channel inside itself. */
bool model_set_channel(struct model *model, const struct channel_args *args, int field);

/* A daemon has answered. `clock_offset_s` is its mix clock in the form of game_clock's `offset_s`. Returns
 * the shift from that clock to the game's, which keeps the game's from jumping. */
double model_gain_daemon(struct model *model, struct daemon_traits daemon, bool is_manual,
                         double clock_offset_s);
/* The standby daemon of a handover has taken over, on the same clock. */
void model_change_daemon(struct model *model, struct daemon_traits daemon);

/* The daemon has gone, or is not there. It was last known to be playing `silent_for_s` ago. */
void model_lose_daemon(struct model *model, double silent_for_s);

/* In an outage, this ends the voices whose time has come. Both times are on CLOCK_MONOTONIC. */
void model_pass_time(struct model *model, double now_s);
/* When model_pass_time next has work; infinite for never. */
double model_deadline_s(const struct model *model);
