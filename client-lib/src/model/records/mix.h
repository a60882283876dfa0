/* The game's settings that belong to no one voice: the listener, the effects, the channels, the mix state and
 * the ducking rules. The arguments have been checked against their tables. Under the library's lock. */
#pragma once

#include "client-lib/src/model/base/context.h"
#include "protocol/wire/messages.h"

/* The beat for which a channel's scheduled fade waits. metronome.c keeps the fade's time in step with it. */
struct awaited_beat {
    uint64_t conductor;
    enum quantize quantize;
    double offset_s;        /* where the beat lies in the conductor's sound */
    double sought_offset_s; /* the conductor's last seek, by which a new one shows */
};

/* In each set of arguments here, the fields that are present are those that the game has ever set. */
struct channel {
    struct channel_args args;
    struct fade fades[CHANNEL_FADES];
    struct limit_args limit;
    bool has_next_gain;
    struct fade next_gain; /* the fade that is scheduled; it has no `from`, and its start is on foley_clock */
    struct awaited_beat beat;
};

struct mix {
    struct context *context;
    uint64_t used_parts; /* a bit for each mix_part that the game has ever set */
    struct listener_args listeners[LIMIT_LISTENERS];
    struct wish_args hrtf;
    struct channel_tree tree;
    uint64_t awaiting_channels; /* a bit for each channel whose `beat` is in use */
    bool is_paused;
    struct channel channels[LIMIT_CHANNELS];
    struct fade gains[LIMIT_CHANNELS];   /* the mix state's factors, which all fade together */
    struct duck_args ducks[LIMIT_DUCKS]; /* an unused one has nothing present */
    uint64_t used_effects;               /* a bit for each slot that the game has ever set */
    struct effect effects[LIMIT_EFFECTS];
};

void mix_init(struct mix *mix, struct context *context);

/* Announces a change to a part that is kept elsewhere. */
void mix_note_part(struct mix *mix, enum mix_part part);
/* Replaces the listener that `index` names. Only `index` has been checked, since most of the other fields
 * stay the same from frame to frame. Fails if one that has changed is bad. */
bool mix_set_listener(struct mix *mix, struct listener_args listener);
void mix_set_effect(struct mix *mix, const struct effect *effect);
void mix_set_hrtf(struct mix *mix, const struct wish_args *wish);
void mix_set_gains(struct mix *mix, const float factors[LIMIT_CHANNELS], double fade_s);
/* Takes `effect`, `wet`, `dry` and `fade` together. For an `effect` of -1, `wet` must be 0 and `dry` 1. */
void mix_set_channel_effect(struct mix *mix, const struct channel_args *args);
/* Fades a channel's gain at a time, instead of any such fade that has not begun. */
void mix_schedule_gain(struct mix *mix, const struct channel_args *args, double start_s);
/* Gives that fade another time. With an infinite one it is kept, but no daemon is told of it. */
void mix_retime_gain(struct mix *mix, int number, double start_s);
void mix_cancel_gain(struct mix *mix, int number);
/* Makes the channel's scheduled fade its present one, if the time has come. Call it before reading the gain.
 */
void mix_catch_up(struct mix *mix, struct channel *channel);
void mix_set_channel_limit(struct mix *mix, const struct limit_args *limit);
/* Fails when there are too many rules. */
bool mix_set_duck(struct mix *mix, const struct duck_args *duck);

/* These change how fast voices run, so call them through model_set_paused and model_set_channel. */
void mix_set_paused(struct mix *mix, bool is_paused);
void mix_set_channel(struct mix *mix, const struct channel_args *args, int field);
/* Whether mix_set_channel would change anything. */
bool mix_channel_differs(struct mix *mix, const struct channel_args *args, int field);
