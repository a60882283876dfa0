/* The loop thread's record of one voice, and of a client's table of them. It is private to the files that
 * implement voices.h. Loop thread only. */
#pragma once

#include "daemon/session/voices/schedules.h"
#include "daemon/session/voices/voices.h"
#include "protocol/base/hash.h"

/* Only client_voice_set_state changes a voice's state. */
enum client_voice_state {
    CLIENT_VOICE_NEW,
    CLIENT_VOICE_ACTIVE,   /* Only these count against LIMIT_VOICES. */
    CLIENT_VOICE_STOPPING, /* It has been told to fade out. */
    CLIENT_VOICE_SILENCED, /* It has been told to stop with no fade, so a stop of its channel can skip it. */
    CLIENT_VOICE_ENDED,    /* Its id is free again, but commands on their way may still point at it. */
};

struct client_voice {
    struct voice_summary summary;
    UT_hash_handle hh;
    struct voices *voices;
    enum client_voice_state state;
    struct falloff *curve;
    struct limit_group *limit;
    struct client_schedule *schedule; /* This is NULL until it has a tempo or a cue. */
    unsigned unsent_events;           /* VOICE_EVENT_ANCHOR and VOICE_EVENT_PLAYED. */
    struct anchor anchor;
    struct list unsent_link, waiting_link;
    struct deferred_release deferred;
    struct voice
        in_scene; /* Once the voice has started, only the audio thread may touch this. Keep it last. */
};

struct voices {
    struct voices_config config;
    struct client_voice *table;
    int count, active_count;
    struct list with_unsent_events;

    /* The scene keeps a row for each voice in a set of arrays, its columns. They are allocated here, because
     * the audio thread may not allocate. */
    void *columns;
    int column_capacity;
    int64_t column_bytes; /* This much of the columns has been taken from the memory quota. */
};

void client_voice_set_state(struct client_voice *voice, enum client_voice_state state);
/* At a start, `reason` is NULL. */
void client_voice_notify_observer(const struct client_voice *voice, const enum end_reason *reason,
                                  const char *cause);
/* Takes the voice out of its table. It is freed once no command can point at it. */
void client_voice_retire(struct client_voice *voice, enum end_reason reason, const char *cause);
void client_voice_send_played(const struct client_voice *voice);

/* Refuses the request unless the curve exists, or `id` is 0. */
bool voices_check_curve(const struct voices *voices, struct request *request, uint64_t id);

bool voice_args_need_schedule(const struct voice_args *args);
bool client_voice_ensure_schedule(struct client_voice *voice, struct fault *fault);
/* The voice must have a schedule, and the caller has reserved space for the command. */
void client_voice_add_cue(struct client_voice *voice, int slot, struct cue_plan plan);
/* This follows the command for a `play` or a `set` that needs a schedule. */
void client_voice_add_start_cue(struct client_voice *voice, const struct voice_args *args);
