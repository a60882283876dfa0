/* The library's copy of the game's sound state. It is the truth, and the daemon is told what is dirty; after
 * a restart everything is. All of it is under the connection's lock. */
#pragma once

#include "foley.h"
#include "protocol/base/hash.h"
#include "protocol/base/list.h"
#include "protocol/rules/channel_tree.h"
#include "protocol/rules/curve.h"
#include "protocol/rules/fade.h"
#include "protocol/rules/variation.h"
#include "protocol/wire/messages.h"
#include "protocol/wire/reader.h"
#include "protocol/wire/socket.h"

#include <pthread.h>
#include <time.h>

enum { MAX_UNANSWERED_FDS = 16 };

enum object_type { OBJECT_VOICE, OBJECT_CLIP, OBJECT_CURVE };

/* The start of whatever has a handle. The handle is also its id on the wire. */
struct object {
    uint64_t id;
    enum object_type type;
};

struct handles {
    struct object **slots;
    uint32_t *free; /* a stack of slots */
    uint32_t capacity, free_count;
};

struct queued_event {
    uint64_t voice, clip;
    char *message;
    int64_t frames;
    int32_t rate;
    uint8_t type, detail, channels;
};

enum asset_state { ASSET_RENDERING, ASSET_UNSENT, ASSET_SENT, ASSET_LOADED, ASSET_FAILED };

/* The bytes of a clip or a file stream: a range of a file, or of the store. */
struct asset {
    enum asset_state state;
    struct source_args source;
    struct queued_event subject;
    char *path; /* NULL for the store */
    bool is_stored;
    int64_t file_bytes;
    struct timespec file_time;
    bool has_changed; /* the file differs from the one that the game was told about */
    int deaths;       /* of daemons, while they were loading it or had only just opened it */
    double opened_s;  /* on CLOCK_MONOTONIC, while it is among the streams just opened */
    bool announced;   /* the game has been told that it has loaded or failed */
    struct loaded_args facts;
    enum fault_code failure_code;
    char *failure;
    struct list flight_link;
};

/* A game's generator, with its place in the queue of things to call. */
struct callback {
    foley_generator generator;
    uint64_t owner; /* the clip or voice; 0 when only `release` is left */
    struct list link;
};

struct clip {
    struct object object;
    int holders;          /* the game, each voice, and each set that it is in */
    bool unloaded, known; /* by the game; to this daemon */
    struct asset asset;
    struct clip_args args;
    struct limit_args limit;
    struct clip **members; /* of a set, which the daemon knows only by its limit */
    struct variation variation;
    struct callback *callback;
    bool keyed;
    unsigned instances; /* its voices that count against its limit, while the loops are counting them */
    uint64_t key;
    struct list link, unsent_link, limit_link;
    UT_hash_handle hh;
};

struct curve {
    struct object object;
    int holders;
    bool freed, known, dirty;
    size_t count;
    struct curve_point points[LIMIT_CURVE_POINTS];
    struct list link;
};

/* A fed stream's frames, kept until they are reported played. Counts are from the stream's start. */
struct feed {
    struct source_args source;
    struct queue_args queue;
    int64_t capacity, pushed, sent, played;
    int64_t base; /* where this daemon's stream began */
    bool ended, end_sent;
    double drained_s;
    struct callback *callback;
    float samples[];
};

/* A voice's fade-out, while it waits for the start of the voice that replaces it. */
struct crossfade {
    struct voice *to; /* NULL for none */
    double length_s;
    bool is_sent;
    struct list link;
};

/* Dirt beyond the properties of `args`. */
#define DIRTY_STOP BIT(62)
#define DIRTY_START BIT(63)

struct voice {
    struct object object;
    uint64_t dirty;
    struct list dirty_link;
    uint8_t fading; /* a bit for each of `fades` that may not be over */
    struct voice_args args;

    enum voice_kind kind;
    enum voice_state state; /* as last reported */
    /* It was `offset_s` into its sound at `at_s`. While a daemon has it, it is taken to run at `speed`, and
     * the daemon says when that is no longer true. Otherwise it runs at `factor` times its pitch. */
    double offset_s, at_s, speed, factor;
    double wait_s;       /* while it is paused: how far ahead its start lay when the pause began, or 0 */
    bool paused, stands; /* it stands while it waits for anything but its time */
    bool timed;          /* the game chose `at` */
    bool was_sent;       /* to any daemon */
    bool stopping;
    int64_t seeks;
    struct fade fades[VOICE_FADES], fade_in, fade_out;

    struct clip *clip, *set;
    struct curve *curve;
    struct asset *asset; /* its clip's, or a file stream's own */
    struct feed *feed;
    struct voice *leader;
    struct loop_key *key;
    struct crossfade crossfade;
    int replaces; /* how many voices are waiting to crossfade to this one */
    struct list link, stream_link, followers, follower_link;
};

enum key_state {
    KEY_IDLE, /* it is new, or the game stopped it: it starts when it is next posted */
    KEY_PLAYING,
    KEY_WAITING, /* its voice was stolen, refused or culled: it starts again when there is room */
    KEY_FAILED,  /* it stays silent until its clip or channel changes */
};

struct loop_key {
    uint64_t key, clip, stamp;
    struct voice *voice; /* while it is playing */
    int32_t channel;
    enum key_state state;
    UT_hash_handle hh;
    struct list waiting_link;
    double retry_s;         /* it is not started again before this, on the game's clock */
    struct voice_args args; /* while it waits */
};

struct loops {
    struct loop_key *table;
    struct loop_key **order; /* of the last set, which is usually the order of the next */
    size_t count, capacity;
    uint64_t stamp;
    struct list waiting; /* keys, the longest waiting first */
};

struct channel {
    struct channel_args args; /* present: ever changed */
    uint64_t dirty;
    struct fade fades[CHANNEL_FADES];
    struct limit_args limit;
    bool limit_dirty;
};

enum {
    MIX_LISTENER = 1,
    MIX_REVERB = 2,
    MIX_HRTF = 4,
    MIX_PAUSE = 8,
    MIX_GAINS = 16,
    MIX_DUCKS = 32,
    MIX_CURVES = 64
};

struct mix {
    unsigned dirty, used;
    struct listener_args listener;
    uint64_t listener_dirty;
    struct reverb_args reverb;
    struct wish_args hrtf;
    struct channel_tree tree;
    struct channel channels[LIMIT_CHANNELS];
    uint64_t dirty_channels;
    bool paused;
    struct fade gains[LIMIT_CHANNELS];
    struct duck_args ducks[LIMIT_DUCKS], sent_ducks[LIMIT_DUCKS]; /* an unused one has nothing present */
};

enum link_state { LINK_DOWN, LINK_GREETING, LINK_UP };

struct link {
    enum link_state state;
    struct socket_places places;
    int socket, epoll, bell; /* the bell wakes the library's thread */
    bool watches_output;
    struct reader reader;
    msgpack_zone *zone;
    struct buffer outbox;
    int fds[MAX_UNANSWERED_FDS]; /* to go with the outbox's first byte */
    int fd_count;
    bool in_outage;  /* the daemon is known to be absent, rather than not yet asked */
    double outage_s; /* when that began, on the game's clock */
    double retry_s, connected_s, lost_s, heard_s, alive_s, pinged_s, swept_s; /* on CLOCK_MONOTONIC */
    int brief_connections;
    bool is_closing; /* the daemon has said that it is ending in good order */
    struct fault problem;
    char output_problem[FAULT_MESSAGE_BYTES];
    struct welcome_args daemon;
    double latency_s;

    uint32_t request; /* the last that a wait has made */
    bool is_asking, answered;
    struct fault answer;
};

/* The game's clock is the daemon's plus `shift_s`, which is set anew for each daemon. */
struct clock {
    double offset_s; /* the daemon's clock less CLOCK_MONOTONIC; or, if it is manual, the clock itself */
    double shift_s, last_s;
    double origin_s; /* the time that foley_clock and `at` call 0 */
    bool manual;
    bool is_fixed; /* the game has read it or a daemon has set it, so its origin can no longer move */
};

struct events {
    struct queued_event *ring;
    uint32_t first, count, messages;
    uint64_t dropped;
};

struct foley {
    volatile char *mine; /* a page that reads as zero in a child of fork */
    pthread_mutex_t lock;
    name_text name;
    bool tracing;
    struct link link;
    struct clock clock;
    struct events events;
    struct handles handles;
    struct mix mix;
    struct loops loops;
    struct voice_args default_voice;

    struct list voices, dirty_voices, spare_voices, fed_voices, crossfades;
    int voice_count, stream_count;
    struct list clips, unsent_clips, dirty_limits, curves;
    struct clip *keyed_clips;
    int clip_count, curve_count;
    struct list flights;     /* assets that the daemon has not answered for */
    struct list just_opened; /* file streams that could still be blamed for a daemon's death */
    int flight_count, loading, loaded;
    struct fault load_problem; /* why loads cannot be sent now, if they cannot */
    struct buffer farewells;   /* stops and unloads of what no longer has a record */
    int store;
    int64_t store_end;

    struct list callbacks;
    bool calling; /* some thread is running them, with the lock released */

    double changed_s; /* when the oldest change that has not been sent was made; 0 for none */
    double flushed_s; /* on the game's clock */
    bool owes;        /* the last flush left something for later */
    bool restoring;
    bool has_thread, framed, closing;
    pthread_t thread;
};
