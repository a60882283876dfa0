/* libfoley: sound for games, played by the foleyd daemon.
 *
 * No call waits for the daemon, except those named foley_wait_*. None raises a signal, prints, exits or
 * aborts. Any thread may call, data is copied, and a NULL connection or a stale handle is harmless. The
 * library keeps the game's sound state, so when the daemon restarts, everything comes back by itself.
 *
 * Times are seconds, gains are linear, and distances are the game's own units: +x right, +y up, -z ahead.
 * A struct that starts with `size` may grow in later releases: start from its INIT macro or _init function.
 */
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

typedef struct foley foley;

/* Handles. An id of 0 is none, and an id is never given out twice in one process, so a handle from
 * another connection is merely stale. */
typedef struct foley_clip {
    uint64_t id;
} foley_clip;

typedef struct foley_voice {
    uint64_t id;
} foley_voice;

typedef struct foley_curve {
    uint64_t id;
} foley_curve;

typedef struct foley_vec3 {
    float x, y, z;
} foley_vec3;

/* ---- Errors ---- */

/* Every enum may gain values at its end. Struct fields hold them as int32_t. */
typedef enum foley_result {
    FOLEY_OK,
    FOLEY_ERROR_INVALID,     /* an argument is NULL, NaN or out of range */
    FOLEY_ERROR_UNSUPPORTED, /* the daemon is too old for it */
    FOLEY_ERROR_NOT_FOUND,
    FOLEY_ERROR_EXISTS,
    FOLEY_ERROR_QUOTA,
    FOLEY_ERROR_NO_MEMORY,
    FOLEY_ERROR_BAD_FILE,
    FOLEY_ERROR_DENIED,
    FOLEY_ERROR_STATE,
    FOLEY_ERROR_SYSTEM,
    FOLEY_ERROR_PROTOCOL,
    FOLEY_ERROR_TIMEOUT
} foley_result;

/* A call that fails changes nothing, and returns an error, NULL or the handle 0. These say why the calling
 * thread's last one failed. The text names the argument or file, and lasts until the next one fails. */
const char *foley_last_error(void);
foley_result foley_last_result(void);

/* The library's release, such as "1.2.0". */
const char *foley_version(void);

/* ---- The connection ---- */

typedef struct foley_options {
    uint32_t size;
    /* Not 0: the library gets a thread, which reconnects and runs generators while the game is busy. If the
     * game never calls foley_update, the thread sends each change within 2 ms. It blocks the signals that are
     * meant for the whole process, such as SIGINT, and takes those of a garbage collector. */
    int32_t thread;
    const char *socket; /* NULL: $FOLEY_SOCKET, else the user's daemon, else the system's */
} foley_options;

#define FOLEY_OPTIONS_INIT             \
    {                                  \
        sizeof(foley_options), 0, NULL \
    }
void foley_options_init(foley_options *options, size_t size);

/* Succeeds whether or not a daemon is running. The operator sees `name`, and sets a volume by it. `options`
 * may be NULL. A child of fork can only close the connection that it inherits. */
foley *foley_open(const char *name, const foley_options *options);

/* The game's sounds fade out. No other thread may be in a call, and no callback may call this. */
void foley_close(foley *audio);

/* Call it once a frame. It sends what has changed, in one write and to be heard from the same moment; reads
 * events; reconnects; and runs generators, unless the library has a thread. */
void foley_update(foley *audio);

/* For a poll loop: call foley_update when this descriptor is readable, or after so many milliseconds, where
 * -1 is never. The descriptor stays the same across restarts. */
int foley_fd(foley *audio);
int foley_timeout_ms(foley *audio);

/* The mix clock, which `at` refers to. It is continuous across restarts. With foleyd --clock manual it
 * starts at 0, unless the game read it before that daemon had answered. */
double foley_clock(foley *audio);

typedef struct foley_status {
    uint32_t size;
    int32_t connected;
    int32_t rate; /* of the mix; 0 until a daemon has answered */
    int32_t voices;
    int32_t loading; /* clips and file streams, for a progress bar */
    int32_t loaded;  /* or failed */
    double latency;  /* from the mix clock to the speaker */
    uint64_t dropped_events;
    char problem[512]; /* no daemon, no device, or no descriptor for a load. Empty when all is well. */
} foley_status;

#define FOLEY_STATUS_INIT                             \
    {                                                 \
        sizeof(foley_status), 0, 0, 0, 0, 0, 0, 0, "" \
    }
void foley_status_init(foley_status *status, size_t size);
foley_result foley_get_status(foley *audio, foley_status *status);

/* ---- Events ---- */

typedef enum foley_event_type {
    FOLEY_EVENT_NONE,
    FOLEY_EVENT_ENDED,  /* voice, reason, and perhaps a message. Exactly once for each voice. */
    FOLEY_EVENT_LOADED, /* clip or voice, duration, rate, channels, and perhaps a warning as the message */
    FOLEY_EVENT_ERROR,  /* result, message, and the clip or voice concerned */
    FOLEY_EVENT_CONNECTED,
    FOLEY_EVENT_DISCONNECTED /* message */
} foley_event_type;

typedef enum foley_end_reason {
    FOLEY_END_FINISHED,
    FOLEY_END_STOPPED,
    FOLEY_END_STOLEN,     /* another voice took its place */
    FOLEY_END_REFUSED,    /* by a limit or a paused world */
    FOLEY_END_FAILED,     /* its sound cannot be played */
    FOLEY_END_CULLED,     /* FOLEY_VIRTUAL_END, and it fell silent */
    FOLEY_END_INTERRUPTED /* FOLEY_VIRTUAL_END, and the daemon went away */
} foley_end_reason;

typedef struct foley_event {
    uint32_t size;
    int32_t type;
    foley_voice voice;
    foley_clip clip;
    int32_t reason, result;
    double duration;
    int32_t rate, channels;
    char message[512];
} foley_event;

#define FOLEY_EVENT_INIT                                 \
    {                                                    \
        sizeof(foley_event), 0, {0}, {0}, 0, 0, 0, 0, 0, \
        {                                                \
            0                                            \
        }                                                \
    }
void foley_event_init(foley_event *event, size_t size);

/* Takes the oldest event and returns 1, or returns 0. A game need not poll: past 32,768, the oldest are
 * dropped and counted. */
int foley_poll_event(foley *audio, foley_event *event);

/* ---- Clips ---- */

typedef enum foley_format {
    FOLEY_ENCODED, /* a sound file's bytes: WAV, AIFF, FLAC, Ogg Vorbis, Opus or MP3 */
    FOLEY_S16,     /* interleaved PCM, channels in WAV order */
    FOLEY_F32
} foley_format;

/* Where a sound is: in a file or in memory. */
typedef struct foley_data {
    uint32_t size;
    int32_t format;
    const char *path;
    const void *bytes;
    uint64_t start, length;       /* in bytes. For a file, a length of 0 is all the rest. */
    int32_t rate, channels;       /* of PCM */
    int64_t loop_start, loop_end; /* frames, end exclusive, 0 for the sound's end. Both -1: the file's own. */
    const char *name;             /* for messages and the operator's tools; NULL for the file's name */
} foley_data;

#define FOLEY_DATA_INIT                                                         \
    {                                                                           \
        sizeof(foley_data), FOLEY_ENCODED, NULL, NULL, 0, 0, 0, 0, -1, -1, NULL \
    }
void foley_data_init(foley_data *data, size_t size);

/* A clip is decoded into the daemon's memory, in the background. It can be played at once: its voices wait
 * for it. One that cannot be loaded still has a handle; it gives FOLEY_EVENT_ERROR, and its voices end as
 * failed. A file is read again after a restart, so it must stay where it is. If it has changed, it plays
 * as it is now, and a second FOLEY_EVENT_LOADED says so. */
foley_clip foley_load(foley *audio, const foley_data *data);
foley_clip foley_load_file(foley *audio, const char *path);
foley_clip foley_load_memory(foley *audio, const void *bytes, size_t length);
foley_clip foley_load_pcm(foley *audio, const void *samples, size_t frames, foley_format format, int rate,
                          int channels);

/* Sound that the game computes. The callbacks run inside foley_update or on the library's thread, one at a
 * time and with no lock held, so they may call the library, except to wait or close. */
typedef struct foley_generator {
    uint32_t size;
    int32_t rate, channels;
    float seconds; /* the length of a clip, or of a stream's queue */
    /* Writes up to so many interleaved frames, and returns how many. */
    size_t (*generate)(void *user, float *samples, size_t frames);
    /* Called once, when `user` is no longer needed, even if the call that took it failed. May be NULL. */
    void (*release)(void *user);
    void *user;
} foley_generator;

#define FOLEY_GENERATOR_INIT                                       \
    {                                                              \
        sizeof(foley_generator), 48000, 2, 0.19f, NULL, NULL, NULL \
    }
void foley_generator_init(foley_generator *generator, size_t size);

/* The clip with this key. The first time, it is made by one call of the generator. */
foley_clip foley_load_keyed(foley *audio, uint64_t key, const foley_generator *generator);

typedef struct foley_variations {
    uint32_t size;
    uint32_t count; /* 1 to 64 */
    const foley_clip *clips;
    float gain_min, gain_max, pitch_min, pitch_max; /* factors */
    uint64_t seed;
} foley_variations;

#define FOLEY_VARIATIONS_INIT                            \
    {                                                    \
        sizeof(foley_variations), 0, NULL, 1, 1, 1, 1, 0 \
    }
void foley_variations_init(foley_variations *variations, size_t size);

/* A set that is played like a clip: one of its clips at random, never the same twice running. */
foley_clip foley_make_variations(foley *audio, const foley_variations *variations);

/* The handle is stale at once. The memory goes when the clip's voices have ended. */
void foley_unload(foley *audio, foley_clip clip);

typedef enum foley_clip_state { FOLEY_CLIP_LOADING, FOLEY_CLIP_LOADED, FOLEY_CLIP_FAILED } foley_clip_state;

typedef struct foley_clip_info {
    uint32_t size;
    int32_t state;
    int32_t rate, channels;
    int64_t frames, loop_start, loop_end;
    double duration;
} foley_clip_info;

#define FOLEY_CLIP_INFO_INIT                         \
    {                                                \
        sizeof(foley_clip_info), 0, 0, 0, 0, 0, 0, 0 \
    }
void foley_clip_info_init(foley_clip_info *info, size_t size);

/* For a clip that has failed, it fills in the state and returns the clip's error. */
foley_result foley_get_clip(foley *audio, foley_clip clip, foley_clip_info *info);

/* ---- Falloff curves ---- */

typedef struct foley_point {
    float distance, gain;
} foley_point;

/* 1 to 256 points with distances that never fall, joined by straight lines, level beyond the ends. */
foley_curve foley_make_curve(foley *audio, const foley_point *points, size_t count);

/* Samples a function from distance 0 to `reach`, most closely near the listener. It is not kept. */
foley_curve foley_sample_curve(foley *audio, float (*falloff)(void *user, float distance), void *user,
                               float reach);

/* Changes it under the voices that use it. */
foley_result foley_set_curve(foley *audio, foley_curve curve, const foley_point *points, size_t count);
void foley_free_curve(foley *audio, foley_curve curve);

/* ---- Starting voices ---- */

typedef enum foley_virtual {
    FOLEY_VIRTUAL_RUN,  /* with no source, it keeps time */
    FOLEY_VIRTUAL_WAIT, /* it waits where it is, as dialogue should */
    FOLEY_VIRTUAL_END
} foley_virtual;

typedef enum foley_fade_shape { FOLEY_FADE_LINEAR, FOLEY_FADE_POWER } foley_fade_shape;

/* How to play. Flags are 0 or 1. */
typedef struct foley_sound {
    uint32_t size;
    int32_t channel; /* 0 to 63 */
    foley_clip clip; /* ignored by streams */
    float gain, pitch;
    float pan; /* 2D only: -1 is left, 1 is right */

    int32_t positioned; /* otherwise it is 2D, with no falloff, doppler, air or reverb */
    int32_t relative;   /* its vectors are in the listener's frame */
    foley_vec3 position;
    foley_vec3 velocity;  /* units a second, for doppler only */
    foley_vec3 direction; /* of its cone */
    /* Gain is reference / (reference + rolloff * (distance - reference)), with the distance clamped to
     * [reference, max]. `max` may be FLT_MAX or infinity. A curve replaces all three. */
    float reference, max, rolloff;
    float cull; /* the distance at which it has faded to silence; 0 for none */
    foley_curve curve;
    float cone_inner, cone_outer, cone_gain; /* degrees across, and the gain outside */
    float occlusion, obstruction;            /* 0 to 1: muffle it with its reverb, and without */
    float send;                              /* 0 to 1: how much of it feeds the reverb */

    int32_t priority; /* higher wins a source */
    int32_t when_virtual;
    int32_t paused;
    int32_t hold; /* a paused world holds this stream, and holds this new one-shot instead of dropping it */

    int32_t repeat; /* times through its loop; 0 is without end */
    int32_t fade_shape;
    double fade;                  /* seconds of fade in */
    double offset;                /* seconds into the sound, counting through repeats */
    double at;                    /* the exact start, on foley_clock; negative for now */
    foley_voice after;            /* it starts, without a gap, when this voice ends */
    int64_t loop_start, loop_end; /* as in foley_data; both -1: the clip's own */
} foley_sound;

#define FOLEY_SOUND_INIT                                                                                    \
    {                                                                                                       \
        sizeof(foley_sound), 0, {0}, 1, 1, 0, 0, 0, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 2, 60, 1, 0, {0}, 360, \
            360, 0, 0, 0, 1, 0, FOLEY_VIRTUAL_RUN, 0, 0, 1, FOLEY_FADE_LINEAR, 0, 0, -1, {0}, -1, -1        \
    }
void foley_sound_init(foley_sound *sound, size_t size);

/* A game may hold 16,384 voices. Those that matter most are heard, and the rest keep time. */
foley_voice foley_play(foley *audio, const foley_sound *sound);
foley_voice foley_play_at(foley *audio, const foley_sound *sound, foley_vec3 position);
/* Repeats until it is stopped, unless `repeat` is above 1. */
foley_voice foley_loop(foley *audio, const foley_sound *sound);

/* One of the set of loops. This struct never grows: `sound` has the rest. */
typedef struct foley_emitter {
    uint64_t key;
    foley_clip clip;
    foley_vec3 position, velocity;
    float gain, pitch;
    int32_t channel;
    int32_t flat;             /* not 0: it is 2D */
    const foley_sound *sound; /* falloff, priority and so on, read when it starts; may be NULL */
} foley_emitter;

#define FOLEY_EMITTER_INIT                             \
    {                                                  \
        0, {0}, {0, 0, 0}, {0, 0, 0}, 1, 1, 0, 0, NULL \
    }
void foley_emitter_init(foley_emitter *emitter);

/* Replaces the whole set: new keys start, missing keys stop, and the others follow. A key whose clip or
 * channel changes restarts, and of duplicates the last wins. The set stays until it is replaced. A bad
 * emitter is left as it was and gives the result; the others apply. A key whose voice is stolen,
 * refused or culled starts again when there is room. The second form takes emitters `stride` bytes apart. */
foley_result foley_set_loops(foley *audio, const foley_emitter *emitters, size_t count);
foley_result foley_set_loops_strided(foley *audio, const foley_emitter *emitters, size_t count,
                                     size_t stride);
/* The voice that plays a key now, or 0. */
foley_voice foley_loop_voice(foley *audio, uint64_t key);

/* ---- Streams ---- `sound` may be NULL for the defaults. */

/* The daemon reads the file as it plays, so it goes on even while the game is frozen. */
foley_voice foley_stream(foley *audio, const foley_sound *sound, const foley_data *data);
foley_voice foley_stream_file(foley *audio, const foley_sound *sound, const char *path);

/* The library keeps the queue full from the generator, which may give fewer frames for now. */
foley_voice foley_stream_generator(foley *audio, const foley_sound *sound, const foley_generator *generator);

/* The game pushes. `queue` is 0.05 to 10 seconds, or 0 for 0.19; it is made longer if the daemon's block
 * needs that. A stream that runs short fades out, and goes on when more comes. With no daemon for a second,
 * it drains in real time. */
foley_voice foley_stream_pcm(foley *audio, const foley_sound *sound, int rate, int channels, double queue);
/* The frames that a push would take now. */
size_t foley_stream_room(foley *audio, foley_voice stream);
/* Returns how many frames it took. */
size_t foley_stream_push(foley *audio, foley_voice stream, const void *samples, size_t frames,
                         foley_format format);
/* No more will come: it finishes when its queue has played. */
foley_result foley_stream_end(foley *audio, foley_voice stream);

/* ---- Changing voices ---- For one that has ended, these do nothing and succeed. `fade` is in seconds. */

foley_result foley_set_gain(foley *audio, foley_voice voice, float gain, double fade);
foley_result foley_set_pitch(foley *audio, foley_voice voice, float pitch, double fade);
foley_result foley_set_pan(foley *audio, foley_voice voice, float pan, double fade);
/* With no fade, a change is smoothed over 0.1 s. */
foley_result foley_set_occlusion(foley *audio, foley_voice voice, float occlusion, float obstruction,
                                 double fade);
foley_result foley_set_position(foley *audio, foley_voice voice, foley_vec3 position, foley_vec3 velocity);
foley_result foley_set_direction(foley *audio, foley_voice voice, foley_vec3 direction);
foley_result foley_set_paused(foley *audio, foley_voice voice, int paused);
/* Everything from `gain` to `hold` at once. */
foley_result foley_set_sound(foley *audio, foley_voice voice, const foley_sound *sound, double fade);
/* 0 leaves the loop at the end of this round, to play the ending. */
foley_result foley_set_looping(foley *audio, foley_voice voice, int looping);
foley_result foley_seek(foley *audio, foley_voice voice, double offset);

/* No stop clicks, even with no fade. */
foley_result foley_stop(foley *audio, foley_voice voice, double fade);
/* Stops one voice and fades in another, at constant power. The crossfade begins when `to` starts, so `from`
 * plays on while `to` waits for its `at`, its leader, its file or the end of a pause. */
foley_result foley_crossfade(foley *audio, foley_voice from, foley_voice to, double fade);
/* The one-shots of a channel and of the channels within it. Loops and streams go on. */
foley_result foley_stop_one_shots(foley *audio, int channel, double fade);
/* Loops and streams too. */
foley_result foley_stop_channel(foley *audio, int channel, double fade);
foley_result foley_stop_all(foley *audio, double fade);

typedef enum foley_voice_state {
    FOLEY_VOICE_ENDED,
    FOLEY_VOICE_REAL,
    FOLEY_VOICE_VIRTUAL, /* unheard, but keeping time */
    FOLEY_VOICE_PAUSED,
    FOLEY_VOICE_WAITING /* for its data, its turn or a source */
} foley_voice_state;

typedef struct foley_voice_info {
    uint32_t size;
    int32_t state;
    double position; /* seconds into the sound */
    double offset;   /* the same, counting through repeats */
    double duration; /* of the sound, once through; 0 while unknown */
} foley_voice_info;

#define FOLEY_VOICE_INFO_INIT                \
    {                                        \
        sizeof(foley_voice_info), 0, 0, 0, 0 \
    }
void foley_voice_info_init(foley_voice_info *info, size_t size);

/* With no round trip, and within 5 ms of the daemon's own. `info` may be NULL. */
foley_voice_state foley_get_voice(foley *audio, foley_voice voice, foley_voice_info *info);

/* ---- The listener and the room ---- */

typedef struct foley_listener {
    uint32_t size;
    foley_vec3 position, forward, up, velocity;
    float metres_per_unit; /* affects only air, reverb and doppler */
    float air, doppler;    /* their strengths: 0 to 10 */
} foley_listener;

#define FOLEY_LISTENER_INIT                                                          \
    {                                                                                \
        sizeof(foley_listener), {0, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}, 1, 1, 1 \
    }
void foley_listener_init(foley_listener *listener, size_t size);
foley_result foley_set_listener(foley *audio, const foley_listener *listener);

/* A preset, and any of EFX's 13 parameters in place of its own. -1 keeps the preset's. */
typedef struct foley_reverb {
    uint32_t size;
    int32_t decay_hf_limit;
    const char *preset; /* "forest", "cave", "plain", "room" and so on; NULL is "generic" */
    float density, diffusion, gain, gain_hf, decay_time, decay_hf_ratio, reflections_gain, reflections_delay;
    float late_reverb_gain, late_reverb_delay, air_absorption_gain_hf, room_rolloff_factor;
} foley_reverb;

#define FOLEY_REVERB_INIT                                                              \
    {                                                                                  \
        sizeof(foley_reverb), -1, NULL, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1 \
    }
void foley_reverb_init(foley_reverb *reverb, size_t size);

/* Crossfades, and lets the old tail ring out. NULL, or the preset "off", turns it off. */
foley_result foley_set_reverb(foley *audio, const foley_reverb *reverb, double fade);
foley_result foley_set_reverb_preset(foley *audio, const char *preset, double fade);

typedef enum foley_hrtf { FOLEY_HRTF_AUTO, FOLEY_HRTF_ON, FOLEY_HRTF_OFF } foley_hrtf;

/* A wish. It holds while the operator's setting is auto, and until another client wishes otherwise. */
foley_result foley_set_hrtf(foley *audio, foley_hrtf mode);

/* ---- Channels and the mix ---- Channels 0 to 63 are always there. */

foley_result foley_set_channel_name(foley *audio, int channel, const char *name);
/* Makes it part of another, or with -1 of none. */
foley_result foley_set_channel_parent(foley *audio, int channel, int parent);
foley_result foley_set_channel_gain(foley *audio, int channel, float gain, double fade);
foley_result foley_set_channel_pitch(foley *audio, int channel, float pitch, double fade);
/* The gain at 5 kHz: 1 is open, and 0.05 is under water. */
foley_result foley_set_channel_lowpass(foley *audio, int channel, float gain, double fade);
foley_result foley_set_channel_paused(foley *audio, int channel, int paused);
/* 0 lets it, and the channels within it, go on in a paused world. */
foley_result foley_set_channel_pausable(foley *audio, int channel, int pausable);

typedef struct foley_channel_gain {
    int32_t channel;
    float factor;
} foley_channel_gain;

/* The mix state, such as playing, paused or in a menu: factors on some channels, with 1 for the rest, and
 * whether the world is paused. That holds one-shots and loops, puts off the scheduled starts among them, and
 * drops new one-shots. */
foley_result foley_set_state(foley *audio, int paused, const foley_channel_gain *gains, size_t count,
                             double fade);

typedef enum foley_steal { FOLEY_STEAL_NONE, FOLEY_STEAL_OLDEST, FOLEY_STEAL_QUIETEST } foley_steal;

/* At most so many voices at once (up to 1,024; 0 for any number), and so many seconds between starts.
 * FOLEY_STEAL_NONE refuses the new voice. A voice that is scheduled, or follows another, counts from its
 * start. */
foley_result foley_limit_clip(foley *audio, foley_clip clip, int instances, foley_steal steal,
                              double interval);
foley_result foley_limit_channel(foley *audio, int channel, int instances, foley_steal steal,
                                 double interval);

/* While `by` sounds, `channel` is lowered to `gain`. A gain of 1 removes the rule. There may be 16. */
foley_result foley_duck(foley *audio, int channel, int by, float gain, float attack, float release);

/* ---- Waiting ---- Each calls foley_update until it is done or `timeout` has passed; negative is never. */

foley_result foley_wait_connected(foley *audio, double timeout);
/* Until the daemon has taken everything so far, and each clip has loaded or failed. */
foley_result foley_wait_loaded(foley *audio, double timeout);
/* Until the voice has ended. */
foley_result foley_wait_voice(foley *audio, foley_voice voice, double timeout);
/* For tests, with foleyd --clock manual: until so many more frames are in its output. */
foley_result foley_wait_advance(foley *audio, uint64_t frames, double timeout);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
