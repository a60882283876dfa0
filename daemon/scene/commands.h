/* What the loop thread tells the scene. Commands have been checked and cannot fail. They lie end to end in a
 * buffer, each a header and then its payload. */
#pragma once

#include "daemon/scene/scene.h"
#include "protocol/wire/moves.h"

struct start_command {
    struct voice *leader;
    double believed_at_s; /* when the client takes it to have started; NaN when it has no idea */
};

struct stop_command {
    double fade_s;
    double start_s;            /* on the mix clock; NaN for now */
    struct voice *replacement; /* if not NULL, the fade waits for this voice's start instead */
};

struct set_command {
    struct voice_args args;
    const struct falloff *falloff;
};

/* Followed by records as on the wire, each with its voice's address in place of the id. */
struct move_command {
    struct move_layout layout;
    size_t count;
};

struct feed_command {
    int64_t supplied;
    bool loud, ended;
};

struct curve_command {
    struct falloff *falloff, points;
};

struct state_command {
    struct state_args args;
    float gains[LIMIT_CHANNELS];
};

struct limit_command {
    struct limit_group *group; /* NULL for a channel's */
    struct limit_args args;
};

struct grow_command {
    void *memory;
    int capacity;
};

/* X(name, payload). Those up to `feed` are about one voice, and do nothing once it has ended. */
#define COMMANDS(X)                   \
    X(start, struct start_command)    \
    X(ready, struct voice_media)      \
    X(set, struct set_command)        \
    X(stop, struct stop_command)      \
    X(fail, void)                     \
    X(feed, struct feed_command)      \
    X(move, struct move_command)      \
    X(listener, struct listener_args) \
    X(channel, struct channel_args)   \
    X(state, struct state_command)    \
    X(limit, struct limit_command)    \
    X(duck, struct duck_args)         \
    X(curve, struct curve_command) X(reverb, struct reverb_args) X(grow, struct grow_command) X(volume, float)

#define X(name, payload) COMMAND_##name,
enum command_kind { COMMANDS(X) };
#undef X

struct command {
    _Alignas(8) enum command_kind kind;
    uint32_t size; /* with this header; a multiple of 8 */
    struct voice *voice;
};

/* Loop thread, before the voice's start, or else through a `ready` command. */
void voice_set_media(struct voice *voice, const struct voice_media *ready);
/* Loop thread: the timeline that a voice will start with. */
struct timeline voice_first_timeline(const struct voice_args *args, const struct format *format);

/* Audio thread. A world joins the scene with its first commands. */
void commands_run(struct scene *scene, struct world *world, const char *commands, size_t size);
/* Its voices fade out with no news of their end, and the scene forgets it. */
void commands_leave(struct scene *scene, struct world *world);
