/* The commands that act on one voice, and their payloads. The loop thread writes the payloads, and the audio
 * thread runs the commands. */
#pragma once

#include "daemon/scene/records/scene.h"

struct start_command {
    struct voice *leader; /* If this is not NULL, the voice starts when that one ends. */
    double believed_at_s; /* The client assumes that the voice started at this time. NaN means unknown. */
};

struct stop_command {
    double fade_s;
    double start_s;            /* The fade starts at this time on the mix clock. NaN means now. */
    struct voice *replacement; /* If this is not NULL, the fade waits for that voice's start instead. */
};

struct set_command {
    struct voice_args args;
    const struct falloff *falloff;
};

/* Gives the voice its schedule, and puts a cue in one of its slots unless `slot` is NO_CUE. */
struct cue_command {
    struct schedule *schedule;
    int slot;
    struct cue_plan plan;
    struct voice *conductor; /* This is NULL if the plan has none, or that voice has ended. */
};

struct feed_command {
    int64_t supplied;
    bool ended;
};

/* Each entry is X(name, payload). `ready` and `fail` give the result of loading the voice's sound. */
/* clang-format off */
#define VOICE_COMMANDS(X) \
    X(start, struct start_command) \
    X(ready, struct voice_media) \
    X(set, struct set_command) \
    X(stop, struct stop_command) \
    X(cue, struct cue_command) \
    X(cancel, struct cancel_args) \
    X(fail, void) \
    X(halt, void) \
    X(feed, struct feed_command)
/* clang-format on */

#define X(name, payload) void voice_command_##name(struct scene *, struct voice *, const payload *);
VOICE_COMMANDS(X)
#undef X

/* Moves a voice to its clip's new sound, at the same offset in seconds. Its source fades out on what it reads
 * now, so nothing touches the old sound afterwards. The voice may have ended. */
void voice_reload(struct scene *scene, struct voice *voice, const struct voice_media *media);
