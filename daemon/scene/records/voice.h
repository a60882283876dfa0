/* The record of a voice: one playing of a sound. The loop thread makes and frees it. From its start command
 * until its end is reported, only the audio thread touches it.
 *
 * A voice keeps its own time, whether or not it is heard. A real voice holds one of the mixer's sources and
 * is heard. A virtual voice has no source, and costs almost nothing.
 *
 * A place is a frame's number on the voice's timeline, where the repeats of a loop lie one after another. */
#pragma once

#include "daemon/decode/format.h"
#include "daemon/scene/records/listener.h"
#include "daemon/scene/records/schedule.h"
#include "protocol/base/list.h"
#include "protocol/rules/channel_tree.h"
#include "protocol/rules/curve.h"
#include "protocol/rules/fade.h"
#include "protocol/rules/timeline.h"
#include "protocol/wire/messages.h"

/* A frame that never comes. */
#define NEVER INT64_MAX

/* A voice's step is how many frames of its sound pass in one frame of the mix. OpenAL Soft 1.25 goes no
 * faster than this. */
enum { MAX_STEP = 10 };
/* A resampler reads this many frames ahead of the one that it plays. */
enum { LOOKAHEAD_FRAMES = 48 };

struct world;

/* A client's curve of gain against distance. */
struct falloff {
    const struct curve_point *points;
    size_t count;
};

/* Where a voice's frames come from. A clip has `pcm`, and a stream has `ring`. If the stream is a file, that
 * ring belongs to `file_stream`. A long clip that is still loading also has `progress`. */
struct voice_media {
    const struct format *format; /* This is NULL while the sound is loading. */
    const struct pcm *pcm;
    struct clip_progress *progress;
    const struct ring *ring;
    struct file_stream *file_stream;
    int64_t capacity; /* At most this many frames are supplied ahead of the voice. */
    int64_t offered;  /* A fed stream has this many frames from the start. */
    bool is_live;     /* This fed stream keeps no frames back to fade out with. */
};

/* The life of a voice. It only ever moves down this list, and it may skip a phase. */
enum voice_phase {
    VOICE_UNADMITTED, /* It will be checked against the limits on instances when it starts. */
    VOICE_ACTIVE,
    VOICE_STOPPING, /* It has a fade out, and ends when that is over. */
    VOICE_ENDED,
};

/* How far a voice has got toward playing from its `offset`. A seek sends it back to the first state, in any
 * phase. voice.c has the table of transitions. */
enum playhead {
    PLAYHEAD_UNPLACED, /* Its `offset` and `at` have not yet been turned into a place. */
    PLAYHEAD_PLACED,   /* It has a place. Unless it has `at`, its clock waits for the next ranking. */
    PLAYHEAD_STARTED,  /* A ranking has given it a source, or denied it one. */
};

enum playhead_event { ON_SEEK, ON_PLACE_FOUND, ON_RANKED, ON_RANK_AGAIN };

/* Why a voice cannot have a source now, however loud it is. */
enum hold { HOLD_NONE, HOLD_PAUSED, HOLD_LOADING, HOLD_FOLLOWING, HOLD_CUED, HOLD_SCHEDULED, HOLD_STARVED };

/* Whether more frames will come to a stream. */
enum supply_state {
    SUPPLY_OPEN,
    SUPPLY_ENDED,  /* The client has fed the last frame. */
    SUPPLY_BROKEN, /* The file can no longer be read. */
};

/* What only a fed stream has. */
struct fed_state {
    int64_t offered;     /* The client has given the places before this one. They become `supplied`. */
    bool is_complete;    /* It will give no more. */
    bool is_running_out; /* The mixer is reading past the last frame, so `supplied` must stay as it is. */
    int64_t grew_at;     /* `supplied` last grew at this frame of the mix. */
    int64_t check_at;    /* While the stream has no source, it needs an update by this frame of the mix. */
    int64_t loud_until;  /* It has had only silence since this place. */
    int64_t played;      /* The client has been told that it has played up to this place. */
};

/* What a source does after its voice has released it. */
enum release_mode {
    RELEASE_FADE,     /* It fades out. */
    RELEASE_FINISHED, /* The sound is over, and only its filters ring on. */
    RELEASE_STARVED,  /* It fades out across the frames that the stream has left. */
};

/* The factors of a voice's gain. `clamp` is what `min_gain` and `max_gain` do to the product of `voice`,
 * `distance` and `cone`. */
#define LEVELS(X) \
    X(voice)      \
    X(fade)       \
    X(channel)    \
    X(trim)       \
    X(duck) X(client) X(distance) X(cull) X(cone) X(occlusion) X(obstruction) X(direct) X(dry) X(clamp)

struct levels {
#define X(name) float name;
    LEVELS(X)
#undef X
};

/* What a voice feeds into one effect slot. `gain_hf` and `gain_lf` are further gains at 5 kHz and at 250 Hz.
 */
struct sound_send {
    int32_t effect;
    float gain, gain_hf, gain_lf;
};

/* OpenAL gives a source no more sends than this. A voice's channels have the first claim on them, then its
 * own `sends`, and then the reverb. */
enum { MAX_SOUND_SENDS = 6 };

/* How the mixer is to render a real voice. The mixer must read this and never the voice's `args` or its
 * world's listener, because those change while a batch is still being prepared. */
struct sound {
    bool positioned, virtual_speakers, fades_in;
    bool is_wide; /* It is positioned, and keeps its left and right apart by `width`. */
    /* The way from the listener to the voice, on the listener's axes. It is zero if they are in one spot. */
    struct vec3 direction;
    float dry, dry_hf, dry_lf; /* These are the gains of the direct sound, in the way of a send's. */
    /* Meters and comparisons take this for `dry`. It counts what is heard through a channel's effect too. */
    float level;
    float own_level; /* This is `level` without what the operator has done, which the game must not notice. */
    /* Its gains are being faded up, and will grow by this many times what they are now. The mixer's smoothing
     * allows for that, or it would hold the fade back. */
    float growth;
    float pan, spread, width;
    float lowpass_hz, highpass_hz; /* These cut-offs apply to the sends too. 0 means none. */
    bool has_filters;              /* The game has given it a direct filter or sends of its own. */
    uint32_t fed_effects;          /* This has a bit for the effect of each send. */
    uint32_t dropped_effects;      /* It has no send left for these. */
    /* This is NULL unless the voice may have to stop on an exact frame. The mixer then reads no further ahead
     * than it must. */
    const struct cut *cut;
    int16_t send_count;
    struct sound_send sends[MAX_SOUND_SENDS];
};

/* Returns NULL if the sound does not feed this effect. */
static inline const struct sound_send *sound_find_send(const struct sound *sound, int effect)
{
    for (int i = 0; i < sound->send_count; i++)
        if (sound->sends[i].effect == effect)
            return &sound->sends[i];
    return NULL;
}

/* Returns the slot of the first effect in a mask, or -1. A zone's reverb counts as the reverb in slot 0. */
static inline int sound_first_slot(uint32_t effects)
{
    return !effects ? -1 : effects & (BIT(LIMIT_EFFECTS) - 1) ? __builtin_ctz(effects) : 0;
}

/* An anchor tells a client that a voice was at `offset_s` at the time `at_s`, and how fast it moves. The
 * client works out later positions from that, so a new anchor is sent only when the old one has gone
 * wrong. */
struct anchor {
    double offset_s, speed, at_s;
    enum voice_state state;
    int32_t repeat;
    int64_t seeks;
};

enum {
    VOICE_EVENT_ANCHOR = 1,
    VOICE_EVENT_PLAYED = 2,
    VOICE_EVENT_ENDED = 4,
    VOICE_EVENT_CUE = 8,
    VOICE_EVENT_DROPPED_SEND = 16
};

/* What the loop thread is told about a voice. `kinds` is a mask of VOICE_EVENT values. */
struct voice_event {
    struct voice *voice;
    unsigned kinds;
    enum end_reason reason;
    const char *cause; /* This is a string literal, or NULL. */
    int64_t played;
    struct anchor anchor;
    struct cue_report cue;
    int dropped_effect;
};

/* The mixer prefetches the fields from `kind` up to `fades`, so what it reads in every block belongs
 * there. */
struct voice {
    struct voice_args args; /* These are its properties, one for each row of VOICE_FIELDS. */
    enum voice_kind kind;
    struct world *world;
    int row;                  /* This is its row in the world's columns, or -1. */
    struct source *source;    /* A real voice has this handle. The scene never looks inside it. */
    struct list ranking_link; /* This is in the world's `real` or `unranked` list, or in neither. */
    struct list followers;    /* These voices start when this one ends. */
    const struct falloff *falloff;
    struct schedule *schedule; /* This is NULL unless it has had a tempo or a cue. */

    /* The voice was at `place` at the mix's frame `place_at`, and it moves on by `step` in each frame. */
    double place, step;
    int64_t place_at;
    double first_place; /* It is silent before this place, which lets it start in the middle of a block. */
    double start_frame; /* While `args` has `at`, this is that time as a frame of the mix. */
    int64_t start_known_at; /* `start_frame` allows for every pause up to this frame. */
    enum voice_phase phase;
    enum playhead playhead;
    enum hold hold;
    bool from_start; /* None of the sound has passed yet, so it needs no fade in. */
    uint64_t chosen; /* This is the number of the last ranking that chose it. */
    struct sound sound;
    struct hearing hearing;

    struct voice_media media;
    struct timeline timeline;
    /* If `repeat_changed`, this is the timeline's `repeat` once the world is live. Only a real voice waits
     * so. */
    int32_t next_repeat;
    bool repeat_changed;
    int64_t supplied; /* A stream or a loading clip has the places before this one. */
    enum supply_state supply;
    struct fed_state fed;

    struct fade fades[VOICE_FADES], fade_out;
    struct fade fade_in; /* It starts with the voice, so its start is infinite until that is known. */
    /* In a crossfade, the voices in `replaced` fade out when this one starts. Each takes its own
     * `replaced_fade_s`. */
    struct list replaced, replaced_link;
    double replaced_fade_s;
    struct cut inherited_cut; /* It began in the old daemon of a handover. Its `frames` is 0 for none. */
    double fading_until_s;    /* All its fades are over by this time. */

    struct anchor anchor; /* This is the anchor that the client has now. */
    int64_t seeks;
    uint32_t dropped_effects; /* The client is told once that it has had no send left for these. */
    unsigned events;          /* These kinds of event have yet to be reported. */
    enum end_reason reason;
    const char *cause;

    uint64_t serial; /* It orders voices by admission, and until then by arrival. */
    struct limit_group *group;
    struct list work_link, event_link, follower_link, group_link, channel_link;
};

/* Loop thread. */
void voice_init(struct voice *voice, struct world *world, enum voice_kind kind,
                const struct voice_args *args);
/* The loop thread may call this before the start command. After that it must send a `ready` command. */
void voice_set_media(struct voice *voice, const struct voice_media *ready);
/* Any thread. Returns the timeline that a voice with these properties starts with. */
struct timeline voice_first_timeline(const struct voice_args *args, const struct format *format);

/* Only these two change `phase` and `playhead`. Entering a phase that has already passed does nothing. */
void voice_enter_phase(struct voice *voice, enum voice_phase phase);
void voice_change_playhead(struct voice *voice, enum playhead_event event);

/* Starts a fade toward the new value of each property in the mask that can fade. `how` is the `set` message,
 * which may give the fade's length and start, or NULL for a `move`. */
void voice_start_fades(struct voice *voice, double now_s, uint64_t mask, const struct voice_args *how);
/* Makes sure that the voice is updated for as long as the fade lasts. */
void voice_note_fade(struct voice *voice, const struct fade *fade);

/* Returns whether the voice's frames are decoded while it plays, so that they may come late. */
static inline bool voice_awaits_decoder(const struct voice *voice)
{
    return voice->kind == KIND_FILE_STREAM || voice->media.progress;
}

static inline bool voice_is_placed(const struct voice *voice)
{
    return voice->playhead != PLAYHEAD_UNPLACED;
}

static inline bool voice_has_started(const struct voice *voice)
{
    return voice->playhead == PLAYHEAD_STARTED;
}

/* Returns where the voice will be at a frame of the mix, if nothing changes meanwhile. */
static inline double voice_place(const struct voice *voice, int64_t frame)
{
    return voice->place + (double)(frame - voice->place_at) * voice->step;
}
