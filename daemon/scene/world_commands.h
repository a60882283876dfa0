/* The commands that act on a whole world, and their payloads. The loop thread writes the payloads, and the
 * audio thread runs the commands. */
#pragma once

#include "daemon/scene/records/scene.h"
#include "protocol/wire/moves.h"

/* A longer `move` message is split into several commands. */
enum { MOVES_A_COMMAND = 512 };

/* `count` records follow. They are laid out as on the wire, but each has its voice's address in place of the
 * id. */
struct move_command {
    struct move_layout layout;
    size_t count;
};

/* Replaces the contents of `falloff` with `points`. */
struct curve_command {
    struct falloff *falloff, points;
};

/* Puts a zone in a row of `zones`, which may be a new row at the end. With no zone, the last row takes the
 * place of that row. */
struct zone_command {
    struct zones *zones;
    int row;
    const struct zone *zone;
};

struct state_command {
    struct state_args args;
    float gains[LIMIT_CHANNELS];
};

struct limit_command {
    struct limit_group *group; /* This is NULL for the limit of a channel. */
    struct limit_args args;
};

/* Gives a voice its clip's new sound. It is no voice command, because a voice that has ended may still have a
 * source, which must stop reading the old sound too. */
struct reload_command {
    struct voice *voice;
    struct voice_media media;
};

/* Gives the world's columns larger memory. */
struct grow_command {
    void *memory;
    int capacity;
};

/* Each entry is X(name, payload). */
/* clang-format off */
#define WORLD_COMMANDS(X) \
    X(move, struct move_command) \
    X(listener, struct listener_args) \
    X(channel, struct channel_args) \
    X(state, struct state_command) \
    X(limit, struct limit_command) \
    X(duck, struct duck_args) \
    X(curve, struct curve_command) \
    X(effect, struct effect) \
    X(zone, struct zone_command) \
    X(hrtf, struct wish_args) \
    X(reload, struct reload_command) \
    X(grow, struct grow_command) \
    X(trims, struct trims) \
    X(meter, struct meter_request) \
    X(volume, float)
/* clang-format on */

#define X(name, payload) void world_command_##name(struct scene *, struct world *, const payload *);
WORLD_COMMANDS(X)
#undef X
