/* The embedded daemon's scene, for a test that also includes the library's own headers, whose names overlap
 * the scene's. */
#pragma once

#include "protocol/wire/messages.h"

struct seen_voice {
    struct voice_args args;
    double offset_s, speed;
    bool paused, stopping, placed;
    bool is_new; /* No block has begun since it had its sound, so `paused` is not worked out yet. */
    int cues;    /* its scheduled stops and fades */
};

struct seen_world {
    int voices, clips, curves, zones, real, ducks;
    bool paused, is_metered;
    uint64_t metered_channels;
    struct listener_args listeners[LIMIT_LISTENERS];
    struct effect effects[LIMIT_EFFECTS];
    struct {
        float targets[CHANNEL_FADES], state;
        int parent, effect, instances;
    } channels[LIMIT_CHANNELS];
};

/* Each aborts if there is no such client. */
/* Returns whether the audio thread has such a zone, at this position and with this preset. */
bool embedded_has_zone(const char *client, uint64_t id, struct vec3 position, int32_t preset);
bool embedded_see_voice(const char *client, uint64_t id, struct seen_voice *seen);
void embedded_see_world(const char *client, struct seen_world *seen);
/* Whether no two voices hold one source, and no more are held than the cap allows. */
bool embedded_sources_are_sound(void);
int embedded_sources_in_use(void);
bool embedded_is_up(void);

/* The embedded daemon behind the sandbox's socket. embedded_pump is one turn of the daemon, and stopping is
 * as abrupt as a kill. */
void embedded_start(int voices);
void embedded_pump(void);
void embedded_stop(void);

/* A restart starts a second embedded daemon, the successor, which then has its turns in embedded_pump too. If
 * there is one, embedded_stop leaves it to take over. */
enum restart_hitch { HITCH_NONE, HITCH_BAD_CONFIGURATION, HITCH_MISSING };
/* Returns false if two requests are unanswered already. A second request shares the hitch of the first. */
bool embedded_ask_for_restart(enum restart_hitch hitch);
bool embedded_is_restarting(void);

/* What has come of the requests since there was last none. */
struct restart_tally {
    int asked, granted, refused;
    int started; /* successors */
    char why[512];
};
struct restart_tally embedded_restart_tally(void);

bool embedded_has_successor(void);
/* Whether the successor is the one that is heard, so that its death would be an ordinary crash. */
bool embedded_has_retired(void);
void embedded_kill_successor(void);
void embedded_hang_successor(void);
