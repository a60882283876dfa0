/* libfoley plays a game's sound through the foleyd daemon. The library keeps a full copy of the game's sound
 * state. Calls change that copy, and foley_update sends the changes. When the daemon restarts, the library
 * rebuilds the state in the new one, so a game needs no code for that. docs/tutorial.md builds a small game.
 *
 *   clip      A sound that is loaded into memory, and can be played any number of times.
 *   voice     One playing of a clip or a stream. A one-shot ends by itself, and a loop repeats.
 *   stream    A voice whose sound is read or computed while it plays.
 *   source    A place in the daemon's mixer. A voice that has one is real, and is heard. A voice that has
 *             none is virtual, and is silent.
 *   channel   A group of voices that are controlled together, such as the music. But a field or argument
 *             named `channels` is the number of samples in a frame: 1 for mono and 2 for stereo.
 *   operator  The person who runs the daemon, and controls it with foleyctl.
 *
 * These rules hold for every function, unless its comment says otherwise.
 *
 * Threads. Any thread may call. No call waits for the daemon, except those named foley_wait_*. No call raises
 * a signal, prints, exits or aborts.
 *
 * Ownership. The library copies the structs, strings, arrays and samples that it is given, so the caller may
 * free them as soon as the call returns. The connection owns all its clips, curves and voices, and
 * foley_close frees those that are left.
 *
 * Results. A function that returns foley_result gives FOLEY_OK or an error. One that returns a pointer or a
 * handle gives NULL or the handle 0 on failure. A call that fails changes nothing, and foley_last_error says
 * why. It is safe to pass a NULL connection, or a stale handle, which is one whose object is gone.
 *
 * Units. Times are seconds, and gains are linear factors. Distances are in the game's own units, with +x to
 * the right, +y up and -z ahead. An argument named `fade` is the seconds that a change takes.
 *
 * Structs. A struct whose first field is `size` may grow in later releases. Start it from its INIT macro
 * or its _init function, which set the size and the defaults. They are at the end of this file. */
#ifndef FOLEY_H
#define FOLEY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/* A connection to the daemon, together with the game's sound state. */
typedef struct foley foley;

/* Clips, voices, curves and zones are named by handles, which are plain values that may be copied. An id of 0
 * means none. An id is never given out twice in one process, so a handle from another connection is merely
 * stale. */
typedef struct foley_clip {
    uint64_t id;
} foley_clip;

typedef struct foley_voice {
    uint64_t id;
} foley_voice;

typedef struct foley_curve {
    uint64_t id;
} foley_curve;

typedef struct foley_zone {
    uint64_t id;
} foley_zone;

typedef struct foley_vec3 {
    float x, y, z;
} foley_vec3;

/* ---- Errors ---- */

/* A later release may add values at the end of any enum. Struct fields hold enum values as int32_t. */
typedef enum foley_result {
    FOLEY_OK,
    FOLEY_ERROR_INVALID,     /* an argument is NULL, NaN or out of range */
    FOLEY_ERROR_UNSUPPORTED, /* the daemon is too old for this call */
    FOLEY_ERROR_NOT_FOUND,   /* there is no such clip, curve or file */
    FOLEY_ERROR_EXISTS,      /* an id is already in use */
    FOLEY_ERROR_QUOTA,       /* the call would pass a limit, such as that on voices */
    FOLEY_ERROR_NO_MEMORY,   /* memory ran out */
    FOLEY_ERROR_BAD_FILE,    /* the data cannot be played */
    FOLEY_ERROR_DENIED,      /* this user is not allowed to do that */
    FOLEY_ERROR_STATE,       /* the call is not possible now */
    FOLEY_ERROR_SYSTEM,      /* the operating system or the sound device failed */
    FOLEY_ERROR_PROTOCOL,    /* the library and the daemon could not read each other's bytes */
    FOLEY_ERROR_TIMEOUT      /* a wait ran out of time */
} foley_result;

/* Returns a sentence that says why this thread's last failed call failed, and names the argument or file. The
 * library owns the text, and overwrites it when another call fails on this thread. */
const char *foley_last_error(void);

/* Returns the error code of this thread's last failed call. A call that succeeds does not clear it. */
foley_result foley_last_result(void);

/* Returns the library's release, such as "1.2.0", as a constant string. */
const char *foley_version(void);

/* ---- The connection ---- */

typedef struct foley_options {
    uint32_t size;
    /* If this is not 0, the library starts a thread that reconnects and runs generators while the game is
     * busy. If the game never calls foley_update, that thread also sends each change within 2 ms. The thread
     * blocks the signals that are meant for the whole process, such as SIGINT, but accepts those by which a
     * garbage collector stops threads. */
    int32_t thread;
    /* The path of the daemon's socket. With NULL the library uses $FOLEY_SOCKET if that is set. Otherwise it
     * tries the user's daemon and then the system's. */
    const char *socket;
} foley_options;

/* Returns a new connection, which the caller must free with foley_close. It succeeds whether or not a daemon
 * is running, and connects when one appears. It returns NULL only for bad options or a lack of system
 * resources. The operator sees `name` and sets the game's volume by it; NULL means the program's name.
 * `options` may be NULL for the defaults.
 *
 * A child of fork must open a connection of its own. All that it may do with an inherited one is close it. */
foley *foley_open(const char *name, const foley_options *options);

/* Frees the connection and all that it owns. The game's sounds fade out. No other thread may be inside a call
 * on this connection, and a generator's callback must not call this. */
void foley_close(foley *audio);

/* Does the library's work; call it once a frame. It sends everything that has changed together, so that
 * all of it is heard from the same moment. It also reads the daemon's events, reconnects if it must, and runs
 * generators unless the library has a thread for that. */
void foley_update(foley *audio);

/* For a program with a poll loop instead of frames: returns a descriptor that is readable when foley_update
 * has work to do, or -1 on failure. It stays the same across restarts of the daemon. The library owns it, so
 * do not read or close it. */
int foley_fd(foley *audio);

/* Returns the milliseconds after which a poll loop must call foley_update even if foley_fd is not readable,
 * or -1 if there is no such time. */
int foley_timeout_ms(foley *audio);

/* Returns the time on the mix clock, or 0 on failure. The mix clock counts the sound that the daemon has
 * mixed, and foley_sound.at refers to it. It is continuous across restarts. With foleyd --clock manual it
 * starts at 0, unless the game read it before that daemon had answered. */
double foley_clock(foley *audio);

typedef struct foley_status {
    uint32_t size;
    int32_t connected;       /* 1 while the library is connected to a daemon */
    int32_t rate;            /* the sample rate of the mix; 0 until a daemon has answered */
    int32_t voices;          /* how many voices the game has */
    int32_t loading;         /* how many clips and file streams are still loading, for a progress bar */
    int32_t loaded;          /* how many have loaded or failed */
    double latency;          /* the seconds from the mix clock to the speaker */
    uint64_t dropped_events; /* how many events were lost because the game did not poll them */
    /* A sentence that says what is wrong: there is no daemon, no sound device, or no free file descriptor for
     * a load. It is empty when all is well. */
    char problem[512];
    double block; /* the seconds that the daemon mixes at a time; 0 until a daemon has answered */
} foley_status;

/* Fills in the caller's `status` from what the library knows, without asking the daemon. */
foley_result foley_get_status(foley *audio, foley_status *status);

/* ---- Events ---- */

typedef enum foley_event_type {
    FOLEY_EVENT_NONE,
    /* A voice has ended. This comes exactly once for each voice. It sets `voice`, `reason` and sometimes
     * `message`. */
    FOLEY_EVENT_ENDED,
    /* A clip has loaded, or a stream's file is open. It sets `clip` or `voice`, and `duration`, `rate` and
     * `channels`. If `message` is not empty, it is a warning. */
    FOLEY_EVENT_LOADED,
    /* Something failed after its call had returned. It sets `result`, `message`, and the `clip` or `voice`
     * concerned. */
    FOLEY_EVENT_ERROR,
    /* The library has connected to a daemon. */
    FOLEY_EVENT_CONNECTED,
    /* The library has lost its daemon, and `message` says why. A restart by the operator does not count. */
    FOLEY_EVENT_DISCONNECTED,
    /* A voice with a tempo has come to a beat. It sets `voice`, `bar`, `beat` and `at`. The beat is heard
     * foley_status.latency seconds after `at`. */
    FOLEY_EVENT_BEAT,
    /* What foley_list_devices gives has changed. Only a game that has listed or chosen devices gets it. */
    FOLEY_EVENT_DEVICES
} foley_event_type;

typedef enum foley_end_reason {
    FOLEY_END_FINISHED,    /* it played to its end */
    FOLEY_END_STOPPED,     /* the game stopped it */
    FOLEY_END_STOLEN,      /* it was ended to make room for another voice */
    FOLEY_END_REFUSED,     /* a limit or a paused world did not let it start */
    FOLEY_END_FAILED,      /* its sound cannot be played */
    FOLEY_END_CULLED,      /* it has FOLEY_VIRTUAL_END, and it became virtual */
    FOLEY_END_INTERRUPTED, /* it has FOLEY_VIRTUAL_END, and the daemon went away */
    FOLEY_END_CANCELLED,   /* the game cancelled its start */
    FOLEY_END_OPERATOR     /* the operator stopped it; foley_set_loops does not start its key again */
} foley_end_reason;

typedef struct foley_event {
    uint32_t size;
    int32_t type; /* a foley_event_type, which says which other fields are set */
    foley_voice voice;
    foley_clip clip;
    int32_t reason, result; /* a foley_end_reason and a foley_result */
    double duration;
    int32_t rate, channels;
    char message[512];
    int32_t bar, beat; /* the bar's number in the sound and the beat's in its bar, both from 0 */
    double at;         /* the time of the beat, on foley_clock */
} foley_event;

/* Moves the oldest event into the caller's `event` and returns 1, or returns 0 if there is none. A game need
 * not poll. When 32,768 events are waiting, the library drops the oldest and counts them in
 * foley_status.dropped_events. */
int foley_poll_event(foley *audio, foley_event *event);

/* ---- Clips ---- */

typedef enum foley_format {
    FOLEY_ENCODED, /* the bytes of a sound file; "Sound files" in docs/sounds.md lists the formats */
    FOLEY_S16,     /* 16-bit samples, interleaved, with the channels in WAV order */
    FOLEY_F32      /* the same as floats, with full scale at 1 */
} foley_format;

/* Says where a sound's bytes are, and what they mean. Set either `path` or `bytes`. */
typedef struct foley_data {
    uint32_t size;
    int32_t format; /* a foley_format */
    const char *path;
    const void *bytes;
    /* The range of bytes to use, such as one entry of a pack file. For a file, a length of 0 means all the
     * rest. */
    uint64_t start, length;
    int32_t rate, channels; /* needed only for FOLEY_S16 and FOLEY_F32 */
    /* The first frame of the loop, and the frame after its last. An end of 0 means the end of the sound. If
     * both are -1, the file's own loop points apply. */
    int64_t loop_start, loop_end;
    const char *name; /* shown in messages and in foleyctl; NULL means the file's name */
} foley_data;

/* Starts loading a clip and returns its handle, which is valid until foley_unload. The daemon decodes the
 * clip into its memory in the background. You may play the clip at once, and its voices then wait for it.
 *
 * A sound that cannot be loaded still gets a handle. FOLEY_EVENT_ERROR gives the cause, and the clip's voices
 * end with FOLEY_END_FAILED.
 *
 * A file must stay where it is, because the library opens it again after a restart of the daemon. If it has
 * changed by then, it plays as it is now, and a second FOLEY_EVENT_LOADED says so. */
foley_clip foley_load(foley *audio, const foley_data *data);

/* Does foley_load for a whole sound file. */
foley_clip foley_load_file(foley *audio, const char *path);

/* Does foley_load for the bytes of a sound file, which the library copies. */
foley_clip foley_load_memory(foley *audio, const void *bytes, size_t length);

/* Does foley_load for raw samples, which the library copies. `format` is FOLEY_S16 or FOLEY_F32. */
foley_clip foley_load_pcm(foley *audio, const void *samples, size_t frames, foley_format format, int rate,
                          int channels);

/* A generator is a function of the game's that computes sound. The library calls the two callbacks inside
 * foley_update or on its own thread, one at a time and with no lock held. So they may call the library,
 * except for foley_close and the foley_wait_* functions. The game owns `user`, and must keep it valid until
 * the library calls `release`. */
typedef struct foley_generator {
    uint32_t size;
    int32_t rate, channels;
    float seconds; /* the length of the clip, or of the stream's queue */
    /* Writes at most `frames` interleaved frames into `samples`, and returns how many it wrote. */
    size_t (*generate)(void *user, float *samples, size_t frames);
    /* The library calls this once, when it no longer needs `user`. It does so even if the call that took the
     * generator failed. It may be NULL. */
    void (*release)(void *user);
    void *user;
} foley_generator;

/* Returns the clip that has this key, a number of the game's choosing. If there is none yet, the library
 * makes it with one call of the generator. So a game may call this each time it plays a synthesised sound,
 * and the sound is computed only once. foley_unload frees the clip and its key. */
foley_clip foley_load_keyed(foley *audio, uint64_t key, const foley_generator *generator);

typedef struct foley_variations {
    uint32_t size;
    uint32_t count; /* the number of clips, 1 to 64 */
    const foley_clip *clips;
    /* The ranges of the random factors on each voice's gain and pitch. */
    float gain_min, gain_max, pitch_min, pitch_max;
    uint64_t seed; /* the same seed gives the same sequence of choices */
} foley_variations;

/* Makes a variation set, and returns a handle that is played and unloaded like a clip's. Each play picks one
 * of the set's clips at random, but never the same one twice in a row. The set keeps its clips in memory for
 * as long as it needs them, even if the game unloads them. */
foley_clip foley_make_variations(foley *audio, const foley_variations *variations);

/* Replaces a clip's sound and keeps its handle. With a NULL `data`, it reads the clip's file again. The old
 * sound plays until the new one has loaded. Then FOLEY_EVENT_LOADED comes, and the clip's voices crossfade to
 * the new sound, at the offsets that they have reached. Its length, rate, channels and loop points may all
 * differ.
 *
 * If the new sound cannot be loaded, FOLEY_EVENT_ERROR gives the cause and the clip keeps its old sound, even
 * across a restart of the daemon. A reload cancels an unfinished reload of the same clip, which has no event.
 * For a stale handle this returns FOLEY_ERROR_NOT_FOUND. To change a variation set, reload its members. */
foley_result foley_reload(foley *audio, foley_clip clip, const foley_data *data);

/* Frees a clip or a variation set. The handle is stale at once, but voices that use the clip play on, and the
 * memory is freed when they have ended. */
void foley_unload(foley *audio, foley_clip clip);

typedef enum foley_clip_state { FOLEY_CLIP_LOADING, FOLEY_CLIP_LOADED, FOLEY_CLIP_FAILED } foley_clip_state;

typedef struct foley_clip_info {
    uint32_t size;
    int32_t state; /* a foley_clip_state */
    int32_t rate, channels;
    int64_t frames, loop_start, loop_end;
    double duration;
} foley_clip_info;

/* Fills in the caller's `info`. For a clip that has failed, it sets the state and returns the clip's error.
 * For a stale handle it returns FOLEY_ERROR_NOT_FOUND. */
foley_result foley_get_clip(foley *audio, foley_clip clip, foley_clip_info *info);

/* ---- Falloff curves ---- */

typedef struct foley_point {
    float distance, gain;
} foley_point;

/* Makes a falloff curve, which gives a voice's gain at each distance, and returns a handle that is valid
 * until foley_free_curve. It takes 1 to 256 points, each at least as distant as the one before. Straight
 * lines join the points, and the gain stays constant before the first and after the last. */
foley_curve foley_make_curve(foley *audio, const foley_point *points, size_t count);

/* Does foley_make_curve with points taken from a function, from distance 0 to `reach`. The points lie closest
 * together near the listener. The library calls `falloff` only during this call, and keeps neither it nor
 * `user`. */
foley_curve foley_sample_curve(foley *audio, float (*falloff)(void *user, float distance), void *user,
                               float reach);

/* Replaces a curve's points, and the voices that use the curve follow the change. For a stale handle it
 * returns FOLEY_ERROR_NOT_FOUND. */
foley_result foley_set_curve(foley *audio, foley_curve curve, const foley_point *points, size_t count);

/* Frees a curve. The handle is stale at once, but voices that use the curve keep it until they end. */
void foley_free_curve(foley *audio, foley_curve curve);

/* ---- Starting voices ---- */

/* What a voice does while it is virtual, that is, while it has no source. */
typedef enum foley_virtual {
    FOLEY_VIRTUAL_RUN,  /* it keeps time, and comes back where it would be by then */
    FOLEY_VIRTUAL_WAIT, /* it waits where it is, as dialogue should */
    FOLEY_VIRTUAL_END   /* it ends */
} foley_virtual;

/* The shape of a voice's fade-in and fade-out. FOLEY_FADE_POWER keeps the loudness of a crossfade
 * constant. */
typedef enum foley_fade_shape { FOLEY_FADE_LINEAR, FOLEY_FADE_POWER } foley_fade_shape;

/* The law by which a voice's gain falls with its distance, d. These are OpenAL's distance models. A clamped
 * one first clamps d to [reference, max]. The others give a gain above 1 within `reference`. */
typedef enum foley_model {
    FOLEY_MODEL_INVERSE_CLAMPED,
    FOLEY_MODEL_INVERSE, /* reference / (reference + rolloff * (d - reference)) */
    FOLEY_MODEL_LINEAR,  /* 1 - rolloff * (d - reference) / (max - reference), but at least 0 */
    FOLEY_MODEL_LINEAR_CLAMPED,
    FOLEY_MODEL_EXPONENT, /* (reference / d) to the power of rolloff */
    FOLEY_MODEL_EXPONENT_CLAMPED,
    FOLEY_MODEL_NONE /* distance changes nothing */
} foley_model;

/* What something waits for when it waits for a voice with a tempo: its next beat, or its next bar. */
typedef enum foley_quantize { FOLEY_ON_BEAT, FOLEY_ON_BAR } foley_quantize;

/* A send feeds a voice into one of the game's effect slots; see foley_set_effect. This struct never grows. */
typedef struct foley_send {
    int32_t effect;         /* the slot, from 0 to 15; -1 means that this send is unused */
    float gain;             /* from 0 to 100 */
    float gain_hf, gain_lf; /* further gains from 0 to 1, above 5 kHz and below 250 Hz */
    int32_t auto_gain; /* 1 lets the voice's cone, and a reverb's decay over the distance, lower the send */
    int32_t auto_gain_hf; /* 1 lets `cone_gain_hf` dull it */
} foley_send;

enum { FOLEY_SENDS = 4, FOLEY_EFFECT_SLOTS = 16 };

/* Describes how to play a sound. One foley_sound may start any number of voices. Flags are 0 or 1. */
typedef struct foley_sound {
    uint32_t size;
    int32_t channel;   /* 0 to 63 */
    foley_clip clip;   /* the clip or variation set to play; streams ignore it */
    float gain, pitch; /* a pitch of 2 is twice as fast and an octave up */
    float pan;         /* only for a 2D sound: -1 is left and 1 is right */

    int32_t positioned; /* 0 makes it a 2D sound, which has no falloff, doppler, air absorption or reverb */
    int32_t relative;   /* 1 means that the three vectors below are relative to the listener */
    foley_vec3 position;
    foley_vec3 velocity;  /* in units a second; it causes doppler, but does not move the voice */
    foley_vec3 direction; /* where the cone points; a zero vector means no cone */
    /* The gain at a distance is reference / (reference + rolloff * (distance - reference)), with the distance
     * clamped to [reference, max]. Air absorption and reverb also stop changing beyond `max`, or beyond the
     * last point of a curve. `max` may be FLT_MAX or infinity, for no such limit. */
    float reference, max, rolloff;
    float cull;        /* the distance at which the voice has faded to silence; 0 for none */
    foley_curve curve; /* a curve that replaces that formula; 0 for none */
    /* A directional sound has full gain inside the inner cone, and `cone_gain` outside the outer one. The
     * angles are in degrees, from one side of the cone to the other. */
    float cone_inner, cone_outer, cone_gain;
    /* Each is from 0 to 1. Occlusion, as by a wall, muffles both the direct sound and its reverb.
     * Obstruction, as by a pillar in the same room, muffles only the direct sound. */
    float occlusion, obstruction;
    float send; /* how much of the voice goes into the reverb, from 0 to 1 */

    int32_t priority;     /* when sources are scarce, a voice of higher priority gets one first */
    int32_t when_virtual; /* a foley_virtual */
    int32_t paused;       /* 1 holds the voice where it is */
    /* 1 makes a paused world (see foley_set_state) hold this voice. Otherwise a stream would play on, and a
     * new one-shot would be dropped. */
    int32_t hold;

    int32_t repeat;               /* how many times the voice plays its loop; 0 means without end */
    int32_t fade_shape;           /* a foley_fade_shape */
    double fade;                  /* the seconds of the fade-in */
    double offset;                /* how many seconds into the sound to start, counting every repeat */
    double at;                    /* the exact time of the start, on foley_clock; negative means now */
    foley_voice after;            /* if this is set, the new voice starts without a gap when that one ends */
    int64_t loop_start, loop_end; /* as in foley_data; if both are -1, the clip's own apply */

    int32_t model; /* a foley_model, which can replace the formula above */
    /* The product of `gain`, the falloff and the cone is clamped to these. Fades in and out, `cull`, muffling
     * and the channel's gain come afterwards. */
    float min_gain, max_gain;
    float cone_gain_hf; /* a further gain at 5 kHz outside the outer cone, from 0 to 1 */
    float air, doppler; /* factors on the listener's, from 0 to 10 */
    float room_rolloff; /* like `rolloff`, for the voice's reverb; it adds to the reverb's own */
    /* 0 sends a 2D sound's channels straight to the output. 1 plays each from a speaker that OpenAL
     * simulates, so that HRTF applies, and OpenAL does the down-mix. */
    int32_t virtual_speakers;

    /* A filter on the direct sound, which leaves the effects alone: a gain from 0 to 4, and further gains
     * from 0 to 1 above 5 kHz and below 250 Hz. With a `direct_gain` of 0, only the effects are heard. */
    float direct_gain, direct_gain_hf, direct_gain_lf;
    int32_t direct_auto_gain_hf; /* 1 lets `cone_gain_hf` dull the direct sound */
    /* The effects that the voice feeds, whether it is positioned or not. No two may name the same slot, and
     * one that names slot 0 replaces `send`. */
    foley_send sends[FOLEY_SENDS];

    /* The size of a positioned sound. `spread` goes from 0, for a point, to 1, for all around the listener.
     * Within `radius` it opens further by itself, and reaches 1 at the voice's position. */
    float spread, radius;
    /* How much of its width a positioned stereo sound keeps, from 0 to 1. With 0 it is mixed down to mono. If
     * it has a `radius`, it narrows with distance beyond that. */
    float width;
    uint32_t reserved;

    double tempo;      /* the sound's beats a minute at pitch 1, up to 1,000; 0 means that it has no beats */
    double first_beat; /* how many seconds into the sound the first beat of the first bar lies */
    int32_t beats;     /* the beats in a bar */
    int32_t quantize;  /* a foley_quantize */
    /* If this is set, the new voice starts on that one's next beat or bar, and cannot have `at` or `after`.
     */
    foley_voice sync;
} foley_sound;

/* Starts a voice that plays `sound->clip`, and returns its handle. A voice needs no freeing: when it ends,
 * its handle becomes stale. A game may have 16,384 voices. The daemon mixes those that matter most, and the
 * rest are virtual. A voice that a limit or a paused world refuses still gets a handle, and ends with
 * FOLEY_END_REFUSED. */
foley_voice foley_play(foley *audio, const foley_sound *sound);

/* Does foley_play with the sound positioned at `position`. */
foley_voice foley_play_at(foley *audio, const foley_sound *sound, foley_vec3 position);

/* Does foley_play, but the voice repeats until it is stopped. If `repeat` is above 1, it plays its loop that
 * many times instead. */
foley_voice foley_loop(foley *audio, const foley_sound *sound);

/* An emitter describes one loop for foley_set_loops. This struct never grows, so it has no `size`; `sound`
 * holds all other settings. */
typedef struct foley_emitter {
    uint64_t key; /* the game's own name for the loop, such as an entity's id */
    foley_clip clip;
    foley_vec3 position, velocity;
    float gain, pitch;
    int32_t channel;
    int32_t flat;             /* if this is not 0, the loop is a 2D sound */
    const foley_sound *sound; /* falloff, priority and so on, read when the loop starts; may be NULL */
} foley_emitter;

/* Says which loops should be playing, so that the game need not keep their voices' handles. The emitters
 * replace those of the last call, and stay in force until the next. A new key starts a loop, a missing key
 * stops one, and the other loops take on their emitters' new values.
 *
 * A key's loop restarts if its clip or channel changes. If a key appears twice, the last emitter wins. If a
 * key's voice is stolen, refused or culled, the loop starts again when there is room.
 *
 * A bad emitter makes the call return an error and leaves that key's loop as it was, but the other emitters
 * still apply. */
foley_result foley_set_loops(foley *audio, const foley_emitter *emitters, size_t count);

/* Does foley_set_loops for emitters that lie `stride` bytes apart, such as one inside each of the game's
 * entities. */
foley_result foley_set_loops_strided(foley *audio, const foley_emitter *emitters, size_t count,
                                     size_t stride);

/* Returns the voice that plays a key of foley_set_loops now, or the handle 0 if there is none. */
foley_voice foley_loop_voice(foley *audio, uint64_t key);

/* ---- Streams ----
 *
 * A stream is a voice, so it is changed and stopped like any other, and needs no freeing. In these functions
 * `sound` may be NULL for the defaults. */

/* Starts a file stream and returns its voice. The daemon reads the data as it plays, so the sound goes on
 * even while the game is frozen. As with foley_load, a file must stay where it is, and data that cannot be
 * played still gets a handle; the voice then ends with FOLEY_END_FAILED. */
foley_voice foley_stream(foley *audio, const foley_sound *sound, const foley_data *data);

/* Does foley_stream for a whole sound file. */
foley_voice foley_stream_file(foley *audio, const foley_sound *sound, const char *path);

/* Starts a fed stream, which is one whose samples come from the game through a queue, and returns its voice.
 * The library calls the generator to keep the queue full. A generator that has too little ready may return
 * fewer frames, and is asked again later. */
foley_voice foley_stream_generator(foley *audio, const foley_sound *sound, const foley_generator *generator);

/* Starts a fed stream that the game fills with foley_stream_push, and returns its voice. `queue` is the
 * length of the queue: 0.02 to 10 seconds, or 0 for the default of 0.19. The library makes it longer if the
 * daemon's block size needs that. A queue below 0.05 must be refilled every few milliseconds, which is more
 * often than once a frame.
 *
 * If the queue runs short, the stream fades out, and it goes on when more samples come. If there has been no
 * daemon for a second, the queue drains in real time. */
foley_voice foley_stream_pcm(foley *audio, const foley_sound *sound, int rate, int channels, double queue);

/* Does foley_stream_pcm for a live stream, which behaves like a sound card, as the sound of a video should.
 * It plays each frame as soon as it can, with no fade-in, and keeps none back to fade out with. It also keeps
 * real time from the moment when there is no daemon, so after a restart it goes on where it would have been.
 * The position from foley_get_voice is the stream's clock: it is smooth, and never goes back. */
foley_voice foley_stream_live(foley *audio, const foley_sound *sound, int rate, int channels, double queue);

/* Returns how many frames foley_stream_push would accept now. That is 0 for a stream that has ended. */
size_t foley_stream_room(foley *audio, foley_voice stream);

/* Copies as many of the frames as fit into a fed stream's queue, and returns how many that was. `format` is
 * FOLEY_S16 or FOLEY_F32. */
size_t foley_stream_push(foley *audio, foley_voice stream, const void *samples, size_t frames,
                         foley_format format);

/* Says that no more samples will come, so the fed stream finishes when its queue has played. */
foley_result foley_stream_end(foley *audio, foley_voice stream);

/* ---- Queues of clips ----
 *
 * A queue of clips is one voice that plays clips one after another without a gap, such as the words of an
 * announcement or the sections of a piece of music. Like a fed stream, it can neither seek nor loop. */

/* Starts a queue whose first clip is `sound->clip`, and returns its voice. When the queue runs out, the voice
 * waits for more clips, unless foley_stream_end has said that none will come. */
foley_voice foley_queue(foley *audio, const foley_sound *sound);

/* Adds a clip to the end of a queue, which holds up to 256. The clip may still be loading, and the game may
 * unload it at once. It must have the rate and channels of the first clip. A clip that turns out not to, or
 * that fails to load, is skipped with a FOLEY_EVENT_ERROR. For a queue that has ended, this does nothing. */
foley_result foley_enqueue(foley *audio, foley_voice queue, foley_clip clip);

/* Returns how many of a queue's clips have yet to finish, counting the one that is playing. */
size_t foley_queued(foley *audio, foley_voice queue);

/* ---- Changing voices ----
 *
 * A voice can end at any moment, so for a voice that has ended these functions do nothing and succeed. */

/* Changes the voice's gain, which is from 0 to 100. */
foley_result foley_set_gain(foley *audio, foley_voice voice, float gain, double fade);

/* Changes the voice's pitch, and with it the speed. It is from 0.001 to 100. */
foley_result foley_set_pitch(foley *audio, foley_voice voice, float pitch, double fade);

/* Moves a 2D voice between the left, at -1, and the right, at 1. */
foley_result foley_set_pan(foley *audio, foley_voice voice, float pan, double fade);

/* Changes how much of the space around the listener a positioned voice fills, from 0 to 1. */
foley_result foley_set_spread(foley *audio, foley_voice voice, float spread, double fade);

/* Changes how much the voice is muffled; see foley_sound. With a fade of 0 the change still takes 0.1 s, so
 * that a value that flickers from frame to frame sounds smooth. */
foley_result foley_set_occlusion(foley *audio, foley_voice voice, float occlusion, float obstruction,
                                 double fade);

/* Moves the voice, and sets its velocity for doppler. A 2D voice becomes a positioned one. */
foley_result foley_set_position(foley *audio, foley_voice voice, foley_vec3 position, foley_vec3 velocity);

/* One voice's entry for foley_move_voices. This struct never grows. */
typedef struct foley_motion {
    foley_voice voice;
    foley_vec3 position, velocity;
} foley_motion;

/* Does foley_set_position for many voices at once, which is the cheapest way to move them in every frame. If
 * a voice appears twice, its last entry wins. A bad entry makes the call return an error and leaves that
 * voice where it was, but the other entries still apply. */
foley_result foley_move_voices(foley *audio, const foley_motion *motions, size_t count);

/* Points the voice's cone. */
foley_result foley_set_direction(foley *audio, foley_voice voice, foley_vec3 direction);

/* Changes the filter on the voice's direct sound; see foley_sound. */
foley_result foley_set_filter(foley *audio, foley_voice voice, float gain, float gain_hf, float gain_lf);

/* Replaces all the voice's sends with these, of which there may be up to FOLEY_SENDS. */
foley_result foley_set_sends(foley *audio, foley_voice voice, const foley_send *sends, size_t count);

/* Holds the voice where it is, or with 0 lets it go on. */
foley_result foley_set_paused(foley *audio, foley_voice voice, int paused);

/* Changes all the fields of foley_sound at once, except those that only a start uses: `channel`, `clip`,
 * `sync`, `quantize`, and those from `repeat` to `loop_end`. */
foley_result foley_set_sound(foley *audio, foley_voice voice, const foley_sound *sound, double fade);

/* With 1, the voice repeats without end. With 0, it finishes the present pass through its loop and plays on
 * into the ending. For a fed stream this returns FOLEY_ERROR_INVALID. */
foley_result foley_set_looping(foley *audio, foley_voice voice, int looping);

/* Jumps to `offset` seconds into the sound, counting every repeat. For a fed stream this returns
 * FOLEY_ERROR_INVALID. */
foley_result foley_seek(foley *audio, foley_voice voice, double offset);

/* Fades the voice out and ends it. It does not click, even with a fade of 0. */
foley_result foley_stop(foley *audio, foley_voice voice, double fade);

/* Fades `from` out and `to` in, at constant power, and then ends `from`. The crossfade begins when `to`
 * starts. So `from` plays on while `to` waits for its `at`, its `after`, its file or the end of a pause. It
 * also plays on if `to` fails, is refused, has ended or is fading out. Either may be the handle 0, to fade
 * only the other. Several crossfades from one voice bring in several stems. A crossfade back, before the
 * first has begun, cancels it. */
foley_result foley_crossfade(foley *audio, foley_voice from, foley_voice to, double fade);

/* Stops the one-shots of a channel and of the channels within it. Loops and streams play on. */
foley_result foley_stop_one_shots(foley *audio, int channel, double fade);

/* Stops every voice of a channel and of the channels within it, loops and streams included. */
foley_result foley_stop_channel(foley *audio, int channel, double fade);

/* Stops every voice of this connection. */
foley_result foley_stop_all(foley *audio, double fade);

typedef enum foley_voice_state {
    FOLEY_VOICE_ENDED,
    FOLEY_VOICE_REAL,    /* it has a source, and is heard */
    FOLEY_VOICE_VIRTUAL, /* it is not heard, but keeps time */
    FOLEY_VOICE_PAUSED,
    FOLEY_VOICE_WAITING /* it waits for its data, its time to start or a source */
} foley_voice_state;

typedef struct foley_voice_info {
    uint32_t size;
    int32_t state;   /* a foley_voice_state */
    double position; /* how many seconds into the sound the voice is */
    double offset;   /* the same, but counting every repeat */
    double duration; /* the length of the sound with no repeats; 0 while it is unknown */
} foley_voice_info;

/* Returns the voice's state, which is FOLEY_VOICE_ENDED for a stale handle, and fills in the caller's `info`
 * unless that is NULL. The library answers without asking the daemon, and its position is within 5 ms of the
 * daemon's. */
foley_voice_state foley_get_voice(foley *audio, foley_voice voice, foley_voice_info *info);

/* ---- Music and scheduling ----
 *
 * A voice with a tempo has beats and bars. They lie in its sound, so they follow the voice through pauses,
 * changes of pitch, seeks and loops, whether it is real or virtual. Each beat gives a FOLEY_EVENT_BEAT. A
 * start waits for one by foley_sound.sync, and the functions below make other things wait. For a voice that
 * has ended they do nothing and succeed. */

/* Changes the voice's tempo; see foley_sound. A `tempo` of 0 takes its beats away. */
foley_result foley_set_tempo(foley *audio, foley_voice voice, double tempo, int beats, double first_beat);

/* A moment says when something is to happen: at a time, or on the next beat or bar of the voice `sync`. That
 * voice must have a tempo. If it ends first or has ended, the wait is over at once. A pause postpones the
 * times of all that is scheduled for the voice that it holds. This struct never grows. */
typedef struct foley_moment {
    double at; /* on foley_clock; negative means now, and it must be negative with `sync` */
    foley_voice sync;
    int32_t quantize; /* a foley_quantize */
    uint32_t reserved;
} foley_moment;

/* Each of these returns one kind of moment. */
foley_moment foley_at_time(double at);
foley_moment foley_next_beat(foley_voice voice);
foley_moment foley_next_bar(foley_voice voice);

/* Does foley_stop at a moment. The fade begins on the exact sample, and takes at least 5 ms. A voice has one
 * scheduled stop, so this replaces an earlier one. */
foley_result foley_schedule_stop(foley *audio, foley_voice voice, double fade, foley_moment when);

/* Does foley_crossfade at a moment, on the exact sample. That becomes the start of `to`, whatever it waited
 * for before. If `to` is playing already, it is held where it is until then. A fed stream cannot be held, so
 * it must have been made since the last foley_update. Unlike foley_crossfade, this replaces an earlier
 * crossfade from the same voice, whose `to` is cancelled or fades out. */
foley_result foley_schedule_crossfade(foley *audio, foley_voice from, foley_voice to, double fade,
                                      foley_moment when);

typedef enum foley_property { FOLEY_PROPERTY_GAIN, FOLEY_PROPERTY_PITCH, FOLEY_PROPERTY_PAN } foley_property;

/* Does foley_set_gain, foley_set_pitch or foley_set_pan at a moment, to within a block. A voice may have 16
 * such fades waiting, and one more gives FOLEY_ERROR_QUOTA. */
foley_result foley_schedule_fade(foley *audio, foley_voice voice, foley_property property, float value,
                                 double fade, foley_moment when);

/* Does foley_set_channel_gain at a moment, to within about 10 ms. A channel has one such fade waiting, so
 * this replaces an earlier one. A pause does not postpone a time. The library works out when a beat or bar
 * will come, and corrects that in each foley_update. */
foley_result foley_schedule_channel_gain(foley *audio, int channel, float gain, double fade,
                                         foley_moment when);

/* Cancels the channel's scheduled fade, unless it has begun. */
foley_result foley_cancel_channel_gain(foley *audio, int channel);

typedef enum foley_scheduled {
    /* A start that waits for `at`, `after`, `sync` or a moment. The voice ends with FOLEY_END_CANCELLED, and
     * a voice that was to crossfade to it plays on. */
    FOLEY_SCHEDULED_START = 1,
    FOLEY_SCHEDULED_STOP = 2, /* a scheduled stop, and the voice's fade-out in a crossfade that is waiting */
    FOLEY_SCHEDULED_FADES = 4,
    FOLEY_SCHEDULED_ALL = 7
} foley_scheduled;

/* Cancels what is scheduled for the voice. `what` is one or more foley_scheduled values, joined with |. What
 * has begun, or begins before the daemon hears of this call, goes on. */
foley_result foley_cancel(foley *audio, foley_voice voice, int what);

/* ---- The listener and the room ---- */

/* The listener is the place in the game's world from which positioned voices are heard. */
typedef struct foley_listener {
    uint32_t size;
    foley_vec3 position, forward, up, velocity; /* `forward` and `up` must not be zero or parallel */
    float metres_per_unit;                      /* it affects only air absorption, reverb and doppler */
    float air, doppler;                         /* the strengths of air absorption and doppler, 0 to 10 */
    /* In metres a second. With a speed, doppler follows OpenAL's formula, which has no limit. 0 means 343.3,
     * and a shift of at most two octaves. */
    float speed_of_sound;
} foley_listener;

/* Replaces the listener. Until a game calls this, its listener is FOLEY_LISTENER_INIT. */
foley_result foley_set_listener(foley *audio, const foley_listener *listener);

/* For a split screen: replaces the listener with this `index`, from 0 to 3, or with NULL removes it. Listener
 * 0 is that of foley_set_listener. Each voice is heard once, from the nearest listener, and glides over when
 * another comes nearer. A relative voice goes with the lowest index. If all are removed, listener 0 hears. */
foley_result foley_set_nth_listener(foley *audio, int index, const foley_listener *listener);

/* A reverb is a preset with any of its 13 parameters replaced. A parameter of -1 keeps the preset's value.
 * The parameters are those of EFX, OpenAL's effects extension. The section on `reverb` in docs/protocol.md
 * explains them and lists the presets. */
typedef struct foley_reverb {
    uint32_t size;
    int32_t decay_hf_limit;
    const char *preset; /* "forest", "cave", "plain", "room" and so on; NULL means "generic" */
    float density, diffusion, gain, gain_hf, decay_time, decay_hf_ratio, reflections_gain, reflections_delay;
    float late_reverb_gain, late_reverb_delay, air_absorption_gain_hf, room_rolloff_factor;
} foley_reverb;

/* Crossfades to a new reverb for the game's positioned voices, and lets the old one's tail ring out. A NULL
 * `reverb`, or the preset "off", turns the reverb off. The reverb is effect slot 0. */
foley_result foley_set_reverb(foley *audio, const foley_reverb *reverb, double fade);

/* Does foley_set_reverb with an unchanged preset. NULL turns the reverb off. */
foley_result foley_set_reverb_preset(foley *audio, const char *preset, double fade);

/* The place that a zone covers: a sphere or a box. Give `radius` or `box`, and leave the other at 0. */
typedef struct foley_area {
    uint32_t size;
    foley_vec3 position; /* the centre */
    float radius;
    foley_vec3 box; /* the whole lengths along x, y and z */
    float blend;    /* the distance beyond the surface over which the zone's reverb fades out */
} foley_area;

/* Makes a zone, which is an area with its own reverb, and returns a handle that is valid until
 * foley_free_zone. A NULL `reverb` makes a place without any. A positioned voice has the reverb of its own
 * place and that of its listener's, and outside all zones that is the one of foley_set_reverb. A zone inside
 * another replaces it there. A game may have 1,024 zones, and the 16 nearest to its listeners sound. */
foley_zone foley_make_zone(foley *audio, const foley_area *area, const foley_reverb *reverb);

/* Replaces a zone's area at once, and crossfades to its new reverb. A game may call this in every frame. For
 * a stale handle it returns FOLEY_ERROR_NOT_FOUND. */
foley_result foley_set_zone(foley *audio, foley_zone zone, const foley_area *area, const foley_reverb *reverb,
                            double fade);

/* Removes a zone, and lets its tail ring out. */
void foley_free_zone(foley *audio, foley_zone zone);

/* HRTF is 3D sound for headphones. FOLEY_HRTF_AUTO turns it on when the device is detected as headphones. */
typedef enum foley_hrtf { FOLEY_HRTF_AUTO, FOLEY_HRTF_ON, FOLEY_HRTF_OFF } foley_hrtf;

/* Asks for an HRTF mode for this game's sound. Other games keep their own modes, and sounds that are playing
 * crossfade to the new one. The request counts only while the operator's setting is auto, so FOLEY_OK does
 * not mean that the mode has changed. */
foley_result foley_set_hrtf(foley *audio, foley_hrtf mode);

/* ---- Effects ----
 *
 * Each game has the effect slots 0 to 15, which need no creating or freeing. A voice feeds slots through its
 * `sends`, and a positioned voice also feeds slot 0 through its `send`. A slot costs time only while it
 * sounds. The types and their parameters are those of EFX, and "Effects" in docs/protocol.md lists them. */

typedef enum foley_effect_type {
    FOLEY_EFFECT_NONE,
    FOLEY_EFFECT_REVERB,
    FOLEY_EFFECT_ECHO,
    FOLEY_EFFECT_CHORUS,
    FOLEY_EFFECT_FLANGER,
    FOLEY_EFFECT_DISTORTION,
    FOLEY_EFFECT_EQUALIZER,
    FOLEY_EFFECT_COMPRESSOR,
    FOLEY_EFFECT_RING_MODULATOR,
    FOLEY_EFFECT_PITCH_SHIFTER,
    FOLEY_EFFECT_AUTOWAH,
    FOLEY_EFFECT_FREQUENCY_SHIFTER
} foley_effect_type;

/* One parameter of an effect, such as {"feedback", 0.4}. A flag is 0 or 1, and a vector is three parameters,
 * such as "late_reverb_pan.x". This struct never grows. */
typedef struct foley_parameter {
    const char *name;
    double value;
} foley_parameter;

typedef struct foley_effect {
    uint32_t size;
    int32_t type;       /* a foley_effect_type */
    const char *preset; /* only for a reverb, as in foley_reverb */
    /* The `count` parameters that differ from the type's defaults, or from the preset. */
    const foley_parameter *parameters;
    uint32_t count;
    float gain;        /* the gain of the effect's output, from 0 to 1 */
    int32_t auto_send; /* 0 stops a reverb from turning down the voices that are far away */
    uint32_t reserved;
} foley_effect;

/* Crossfades a slot to a new effect, and lets the old one's tail ring out. A NULL `effect` empties the slot.
 * A game may call this in every frame. */
foley_result foley_set_effect(foley *audio, int slot, const foley_effect *effect, double fade);

/* Changes one parameter of the slot's effect, and keeps the others. */
foley_result foley_set_effect_parameter(foley *audio, int slot, const char *name, double value);

/* ---- Channels and the mix ----
 *
 * Each game has channels 0 to 63, which need no creating or freeing. A channel may lie within another, and
 * then its gain, pitch and low-pass multiply with those of that parent. The parent's cut-offs and effect
 * cover it too. */

/* Names a channel, for foleyctl to show. */
foley_result foley_set_channel_name(foley *audio, int channel, const char *name);

/* Puts the channel within `parent`, or with -1 within none. It fails if the channel would lie within
 * itself. */
foley_result foley_set_channel_parent(foley *audio, int channel, int parent);

/* Sets a factor on the gain of the channel's voices. */
foley_result foley_set_channel_gain(foley *audio, int channel, float gain, double fade);

/* Sets a factor on the pitch of the channel's voices, as for slow motion. */
foley_result foley_set_channel_pitch(foley *audio, int channel, float pitch, double fade);

/* Muffles the channel's voices with a low-pass filter. `gain` is the filter's gain at 5 kHz: 1 means no
 * filtering, and 0.05 is dull. For a stronger filter, see foley_set_channel_lowpass_hz. */
foley_result foley_set_channel_lowpass(foley *audio, int channel, float gain, double fade);

/* These set a cut-off in hertz, up to 96,000, above or below which the channel's voices lose 12 dB an octave.
 * 0 means none. A fade sweeps it evenly through the octaves. A low-pass at 500 sounds like being under water.
 */
foley_result foley_set_channel_lowpass_hz(foley *audio, int channel, float hz, double fade);
foley_result foley_set_channel_highpass_hz(foley *audio, int channel, float hz, double fade);

/* Sends the channel's voices, 2D ones too, to an effect slot at the gain `wet`, from 0 to 4. `dry`, from 0 to
 * 1, is the gain of their direct sound, so 0 makes the effect an insert. While the slot is empty, they are
 * heard as they are. A `slot` of -1 takes the effect off again, and ignores the gains. The effect fades in
 * and out over `fade`, but a change from one slot to another is immediate. */
foley_result foley_set_channel_effect(foley *audio, int channel, int slot, float wet, float dry, double fade);

/* Holds all the channel's voices, streams included, or with 0 lets them go on. */
foley_result foley_set_channel_paused(foley *audio, int channel, int paused);

/* With 0, this channel and the channels within it play on in a paused world, as a menu's sounds should. Every
 * channel starts as pausable. */
foley_result foley_set_channel_pausable(foley *audio, int channel, int pausable);

typedef struct foley_channel_gain {
    int32_t channel;
    float factor;
} foley_channel_gain;

/* Sets the mix state for a mode of the game, such as playing or being in a menu. Each call replaces the last.
 *
 * `gains` lists `count` channels with an extra factor on the gain of each, and all other channels get 1. The
 * channels' own gains are untouched, so a player's volume settings are kept.
 *
 * `paused` pauses the game's world. A paused world holds one-shots and loops where they are, postpones their
 * scheduled starts, and drops new one-shots. Streams play on unless they set `hold`. */
foley_result foley_set_state(foley *audio, int paused, const foley_channel_gain *gains, size_t count,
                             double fade);

/* Which playing voice is ended to make room when a limit is reached. FOLEY_STEAL_NONE refuses the new voice
 * instead. */
typedef enum foley_steal { FOLEY_STEAL_NONE, FOLEY_STEAL_OLDEST, FOLEY_STEAL_QUIETEST } foley_steal;

/* Limits a clip or variation set to `instances` voices at once, with at least `interval` seconds between
 * starts. `instances` may be up to 1,024, and 0 allows any number. A voice that has `at` or `after` counts
 * from when it starts. For a stale handle it returns FOLEY_ERROR_NOT_FOUND. */
foley_result foley_limit_clip(foley *audio, foley_clip clip, int instances, foley_steal steal,
                              double interval);

/* Does the same as foley_limit_clip for the voices of a channel and of the channels within it. */
foley_result foley_limit_channel(foley *audio, int channel, int instances, foley_steal steal,
                                 double interval);

/* Sets a ducking rule: while the channel `by` sounds, `channel` is lowered by the factor `gain`. It takes
 * `attack` seconds to go down and `release` seconds to come back. A gain of 1 removes the rule. A game may
 * have 16 rules, and one more gives FOLEY_ERROR_QUOTA. */
foley_result foley_duck(foley *audio, int channel, int by, float gain, float attack, float release);

/* ---- Meters ----
 *
 * The daemon measures only what a game reads. So the first call for a meter or a level gives silence, and
 * turns it on. From then on the daemon sends 60 readings a second, which foley_update receives, and each call
 * gives the newest. What has not been read for 5 to 10 seconds is turned off again. A reading is of sound
 * that has just been mixed, which is heard foley_status.latency later.
 *
 * On a daemon of release 0.1.0, these give silence and return FOLEY_ERROR_UNSUPPORTED. */

/* The level of all the game's sound as it reaches the speakers, after the operator's volumes. */
typedef struct foley_meter {
    uint32_t size;
    float peak;     /* the largest recent sample, where 1 is full scale; it falls by 29 dB a second */
    float rms;      /* the root mean square of the last sixtieth of a second */
    float max_peak; /* the largest sample since the meter started */
    /* The loudness by EBU R 128, in LUFS: of the last 0.4 s, of the last 3 s, and since the meter started.
     * Each is -INFINITY in silence, and until there is enough sound to measure. */
    float momentary, short_term, integrated;
    float seconds; /* how long the meter has run; it starts afresh when the daemon restarts */
} foley_meter;

/* Fills in the caller's `meter`. */
foley_result foley_get_meter(foley *audio, foley_meter *meter);

/* Writes an estimate of the present peak of a channel and the channels within it, for a level display. It
 * counts each voice's gains and distance, but not filters, effects, or the operator's trims and volumes. */
foley_result foley_get_channel_level(foley *audio, int channel, float *level);

/* Writes the present peak of a voice's own sound, from 0 to 1, for lip sync. Gains and distance do not change
 * it, but it is 0 unless the voice is real. The levels of 16 voices can be read at once, and one more gives
 * FOLEY_ERROR_QUOTA. */
foley_result foley_get_voice_level(foley *audio, foley_voice voice, float *level);

/* ---- Sound devices ----
 *
 * All games play on one device, and only the operator may choose it. On a desktop that is the player, whose
 * games run as the same user as the daemon. */

/* One line of a menu of devices. This struct never grows. */
typedef struct foley_device {
    char name[256];     /* UTF-8; the empty name stands for the system's default, whichever device that is */
    int32_t chosen;     /* 1 for the operator's choice, which is exactly one of the list */
    int32_t in_use;     /* 1 if the sound goes to this device; always 0 for the empty name */
    int32_t present;    /* 0 for a chosen device that is unplugged, while the default plays instead */
    int32_t may_choose; /* 1 if this game is allowed to call foley_set_device */
} foley_device;

/* Copies at most `capacity` entries of the list of devices, and returns how many it has, which is at most
 * 258. The first entry has the empty name. The library answers from what it knows, so the first call returns
 * 0 and asks the daemon. FOLEY_EVENT_DEVICES then comes with the answer, and after each change. The list is
 * empty while there is no daemon. A game may call this in every frame. */
size_t foley_list_devices(foley *audio, foley_device *devices, size_t capacity);

/* Moves the sound of all games to the device of this name, or with "" or NULL makes it follow the system's
 * default. The daemon saves the choice. With no daemon, it is made when one appears. A refusal comes as
 * FOLEY_EVENT_ERROR: its result is FOLEY_ERROR_DENIED for a user who is not the operator, and
 * FOLEY_ERROR_NOT_FOUND for a name that is not in the list. */
foley_result foley_set_device(foley *audio, const char *name);

/* ---- Waiting ----
 *
 * Each of these does the work of foley_update until what it waits for has happened, and then returns
 * FOLEY_OK. After `timeout` seconds it returns FOLEY_ERROR_TIMEOUT. A negative timeout waits for ever. */

/* Waits until the library is connected to a daemon. */
foley_result foley_wait_connected(foley *audio, double timeout);

/* Waits until the daemon has accepted every change so far, and each clip has loaded or failed. */
foley_result foley_wait_loaded(foley *audio, double timeout);

/* Waits until the voice has ended. */
foley_result foley_wait_voice(foley *audio, foley_voice voice, double timeout);

/* For tests: makes a daemon that runs with --clock manual mix `frames` more frames, and waits until they are
 * in its output. On the real clock it returns FOLEY_ERROR_STATE. */
foley_result foley_wait_advance(foley *audio, uint64_t frames, double timeout);

/* ---- Defaults ---- */

/* Each macro is the initialiser of the struct of the same name, as in `foley_sound s = FOLEY_SOUND_INIT;`. */
/* clang-format off */
#define FOLEY_OPTIONS_INIT {sizeof(foley_options), 0, NULL}
#define FOLEY_STATUS_INIT {sizeof(foley_status), 0, 0, 0, 0, 0, 0, 0, "", 0}
#define FOLEY_EVENT_INIT {sizeof(foley_event), 0, {0}, {0}, 0, 0, 0, 0, 0, {0}, 0, 0, 0}
#define FOLEY_DATA_INIT {sizeof(foley_data), FOLEY_ENCODED, NULL, NULL, 0, 0, 0, 0, -1, -1, NULL}
#define FOLEY_GENERATOR_INIT {sizeof(foley_generator), 48000, 2, 0.19f, NULL, NULL, NULL}
#define FOLEY_VARIATIONS_INIT {sizeof(foley_variations), 0, NULL, 1, 1, 1, 1, 0}
#define FOLEY_CLIP_INFO_INIT {sizeof(foley_clip_info), 0, 0, 0, 0, 0, 0, 0}
#define FOLEY_SEND_INIT {-1, 1, 1, 1, 1, 1}
#define FOLEY_SOUND_INIT \
    {sizeof(foley_sound), 0, {0}, 1, 1, 0, 0, 0, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 2, 60, 1, 0, {0}, 360, \
     360, 0, 0, 0, 1, 0, FOLEY_VIRTUAL_RUN, 0, 0, 1, FOLEY_FADE_LINEAR, 0, 0, -1, {0}, -1, -1, \
     FOLEY_MODEL_INVERSE_CLAMPED, 0, 1e9f, 1, 1, 1, 0, 0, \
     1, 1, 1, 1, {FOLEY_SEND_INIT, FOLEY_SEND_INIT, FOLEY_SEND_INIT, FOLEY_SEND_INIT}, \
     0, 0, 0, 0, 0, 0, 4, FOLEY_ON_BEAT, {0}}
#define FOLEY_EMITTER_INIT {0, {0}, {0, 0, 0}, {0, 0, 0}, 1, 1, 0, 0, NULL}
#define FOLEY_METER_INIT {sizeof(foley_meter), 0, 0, 0, 0, 0, 0, 0}
#define FOLEY_VOICE_INFO_INIT {sizeof(foley_voice_info), 0, 0, 0, 0}
#define FOLEY_LISTENER_INIT {sizeof(foley_listener), {0, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}, 1, 1, 1, 0}
#define FOLEY_EFFECT_INIT {sizeof(foley_effect), FOLEY_EFFECT_NONE, NULL, NULL, 0, 1, 1, 0}
#define FOLEY_AREA_INIT {sizeof(foley_area), {0, 0, 0}, 0, {0, 0, 0}, 2}
#define FOLEY_REVERB_INIT {sizeof(foley_reverb), -1, NULL, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}
/* clang-format on */

/* For languages that cannot use C macros, these write the same defaults into the caller's struct. `size` is
 * the size of the caller's own definition of that struct. */
void foley_options_init(foley_options *options, size_t size);
void foley_status_init(foley_status *status, size_t size);
void foley_event_init(foley_event *event, size_t size);
void foley_data_init(foley_data *data, size_t size);
void foley_generator_init(foley_generator *generator, size_t size);
void foley_variations_init(foley_variations *variations, size_t size);
void foley_clip_info_init(foley_clip_info *info, size_t size);
void foley_sound_init(foley_sound *sound, size_t size);
void foley_emitter_init(foley_emitter *emitter);
void foley_meter_init(foley_meter *meter, size_t size);
void foley_voice_info_init(foley_voice_info *info, size_t size);
void foley_listener_init(foley_listener *listener, size_t size);
void foley_send_init(foley_send *send);
void foley_effect_init(foley_effect *effect, size_t size);
void foley_area_init(foley_area *area, size_t size);
void foley_reverb_init(foley_reverb *reverb, size_t size);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
