/* The tables of the properties of voices, channels and the listener. table.h explains the form of
 * a row. The order of the rows means nothing. Any thread may call the functions.
 *
 * A new voice property is a row in SOUND_FIELDS, a field at the end of foley_sound, and its use in the
 * daemon. */
#pragma once

#include "protocol/rules/channel_tree.h"
#include "protocol/rules/cutoff.h"
#include "protocol/wire/choices.h"
#include "protocol/wire/table.h"

#define ANY_TIME RANGE(-1e12, 1e12)
#define ANY_FRAME RANGE(0, 1e15)
#define ANY_PLACE RANGE(-1e9, 1e9)
#define ANY_DISTANCE RANGE(0, 1e9)
#define ANY_CHANNEL RANGE(0, LIMIT_CHANNELS - 1)
#define ANY_EFFECT RANGE(0, LIMIT_EFFECTS - 1)
#define ANY_GAIN RANGE(0, 100)
#define ANY_PITCH RANGE(0.001, 100)
#define ANY_CUTOFF RANGE(0, 96000)
#define ANY_LENGTH RANGE(0, 1e6)

/* clang-format off */
/* Each of these is also a field of foley_sound, with the same name and meaning. The library uses this list to
 * copy them out of a foley_sound. */
#define SOUND_FIELDS(X, P) \
    X(P, gain, FLOAT, LIVE | FADES, "The voice's linear gain", ANY_GAIN, INITIAL(1)) \
    X(P, pitch, FLOAT, LIVE | FADES, \
      "The speed of play; 2 is twice as fast and an octave up", ANY_PITCH, INITIAL(1)) \
    X(P, pan, FLOAT, LIVE | FADES, \
      "The place of a 2D sound between the speakers: -1 is left and 1 is right", RANGE(-1, 1)) \
    X(P, occlusion, FLOAT, LIVE | FADES | SMOOTHED, \
      "How much a wall is in the way. It muffles both the direct sound and its reverb", RANGE(0, 1)) \
    X(P, obstruction, FLOAT, LIVE | FADES | SMOOTHED, \
      "How much an object in the same room is in the way. It muffles only the direct sound", RANGE(0, 1)) \
    X(P, velocity, VEC3, LIVE, \
      "The voice's velocity in units a second. It is used only for doppler", ANY_PLACE) \
    X(P, direction, VEC3, LIVE, \
      "Where the voice's cone points. A zero vector means that it has no cone", ANY_PLACE) \
    X(P, relative, BOOL, LIVE, \
      "True means that position, velocity and direction are relative to the listener") \
    X(P, reference, FLOAT, LIVE | OPEN_ENDED, \
      "The distance within which the voice is at full gain", RANGE(1e-6, 1e9), INITIAL(2)) \
    X(P, max, FLOAT, LIVE | OPEN_ENDED, \
      "The distance beyond which the voice gets no quieter or duller; infinity means no such distance", \
      ANY_DISTANCE, INITIAL(60)) \
    X(P, rolloff, FLOAT, LIVE, \
      "How fast the gain falls between `reference` and `max`", RANGE(0, 1000), INITIAL(1)) \
    X(P, cull, FLOAT, LIVE | OPEN_ENDED, \
      "The distance at which the voice has faded to silence; 0 means no such distance", ANY_DISTANCE) \
    X(P, cone_inner, FLOAT, LIVE, \
      "The full angle, in degrees, of the cone inside which the voice has full gain", \
      RANGE(0, 360), INITIAL(360)) \
    X(P, cone_outer, FLOAT, LIVE, \
      "The full angle, in degrees, of the cone outside which the voice has `cone_gain`", \
      RANGE(0, 360), INITIAL(360)) \
    X(P, cone_gain, FLOAT, LIVE, "The gain of the direct sound outside the outer cone", RANGE(0, 1)) \
    X(P, cone_gain_hf, FLOAT, LIVE | LEVEL_2, \
      "A further gain at 5 kHz on the direct sound outside the outer cone", RANGE(0, 1), INITIAL(1)) \
    X(P, model, CHOICE, LIVE | LEVEL_2, \
      "The law by which the gain falls with distance. These are OpenAL's distance models", \
      CHOICES(distance_model_words)) \
    X(P, min_gain, FLOAT, LIVE | LEVEL_2, \
      "The least that `gain`, distance and the cone together may come to", ANY_GAIN) \
    X(P, max_gain, FLOAT, LIVE | OPEN_ENDED | LEVEL_2, \
      "The most that `gain`, distance and the cone together may come to. It wins over `min_gain`", \
      RANGE(0, 1e9), INITIAL(1e9)) \
    X(P, air, FLOAT, LIVE | LEVEL_2, "A factor on the listener's `air`", RANGE(0, 10), INITIAL(1)) \
    X(P, doppler, FLOAT, LIVE | LEVEL_2, "A factor on the listener's `doppler`", RANGE(0, 10), INITIAL(1)) \
    X(P, room_rolloff, FLOAT, LIVE | LEVEL_2, \
      "How fast the voice's reverb falls with distance. It adds to the reverb's `room_rolloff_factor`", \
      RANGE(0, 10)) \
    X(P, virtual_speakers, BOOL, LIVE | LEVEL_2, \
      "True plays each of the sound's channels from a speaker that OpenAL simulates. False sends a 2D " \
      "sound's channels straight to the output") \
    X(P, spread, FLOAT, LIVE | FADES | LEVEL_2, \
      "How much of the space around the listener a positioned voice fills: 0 is a point and 1 is all around", \
      RANGE(0, 1)) \
    X(P, radius, FLOAT, LIVE | LEVEL_2, \
      "The distance within which the spread opens by itself, to reach 1 at the voice's position", ANY_DISTANCE) \
    X(P, width, FLOAT, LIVE | LEVEL_2, \
      "How much of its width a positioned stereo sound keeps; 0 mixes it down to mono", RANGE(0, 1)) \
    X(P, send, FLOAT, LIVE, "How much of the voice goes into the reverb", RANGE(0, 1), INITIAL(1)) \
    X(P, direct_gain, FLOAT, LIVE | LEVEL_2, \
      "A gain on the direct sound, which leaves the effects alone. With 0, only the effects are heard", \
      RANGE(0, 4), INITIAL(1)) \
    X(P, direct_gain_hf, FLOAT, LIVE | LEVEL_2, \
      "A further gain on the direct sound at 5 kHz and above", RANGE(0, 1), INITIAL(1)) \
    X(P, direct_gain_lf, FLOAT, LIVE | LEVEL_2, \
      "A further gain on the direct sound at 250 Hz and below", RANGE(0, 1), INITIAL(1)) \
    X(P, direct_auto_gain_hf, BOOL, LIVE | LEVEL_2, \
      "True lets `cone_gain_hf` dull the direct sound", INITIAL(1)) \
    X(P, priority, INT, LIVE, \
      "When sources are scarce, a voice of higher priority gets one first", RANGE(-1e6, 1e6)) \
    X(P, when_virtual, CHOICE, LIVE, \
      "What the voice does while it has no source: it keeps time, waits where it is, or ends", \
      CHOICES(virtual_words)) \
    X(P, paused, BOOL, LIVE, "True holds the voice where it is") \
    X(P, hold, BOOL, LIVE, \
      "True makes a paused world hold this voice. Otherwise a stream would play on, and a new one-shot " \
      "would be dropped") \
    X(P, tempo, TIME, LIVE | LEVEL_2, \
      "The beats a minute of the sound at pitch 1; 0 means that it has no beats", RANGE(0, 1000)) \
    X(P, beats, INT, LIVE | LEVEL_2, "The beats in a bar", RANGE(1, 1024), INITIAL(4)) \
    X(P, first_beat, TIME, LIVE | LEVEL_2, \
      "How many seconds into the sound the first beat of the first bar lies", RANGE(-1e9, 1e9)) \
    X(P, channel, INT, 0, "The channel that the voice plays on", ANY_CHANNEL) \
    X(P, repeat, INT, 0, \
      "How many times the voice plays its loop. 0 means without end, and is the default for `loop`", \
      RANGE(0, 1e6), INITIAL(1))

/* These voice properties have another form in foley_sound, or are not in it at all. */
#define OTHER_VOICE_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice's id, which the client chooses") \
    X(P, clip, ID, OPTIONAL, "The clip or variation set to play") \
    X(P, position, PLACE, LIVE, "Where the voice is; nil makes it a 2D sound", ANY_PLACE) \
    X(P, curve, ID, LIVE, "A falloff curve that replaces `reference`, `max` and `rolloff`; 0 means none") \
    X(P, fade_shape, CHOICE, LIVE, \
      "The shape of the voice's fade-in and fade-out. `power` keeps the loudness of a crossfade constant", \
      CHOICES(fade_shape_words)) \
    X(P, loop, BOOL, OPTIONAL | LIVE, \
      "True repeats without end. False leaves the loop after this round, and plays the ending") \
    X(P, offset, TIME, LIVE, \
      "How many seconds into the sound to start, counting every repeat. In `set`, it seeks", RANGE(0, 1e9)) \
    X(P, at, TIME, OPTIONAL | LIVE, "The time on the mix clock at which the voice is at `offset`", ANY_TIME) \
    X(P, fade, TIME, LIVE, \
      "In `play`, the seconds of the fade-in. In `set`, the seconds that each property that fades takes to " \
      "change", ANY_LENGTH) \
    X(P, fade_at, TIME, OPTIONAL | LIVE, \
      "The time on the mix clock at which that fade starts. Without it, the fade starts now", ANY_TIME) \
    X(P, fade_in, TIME, OPTIONAL | LIVE | LEVEL_2, \
      "Only in `set`: the voice fades in afresh over this many seconds. If it has not started yet, the " \
      "fade begins when it does. With `at` or `sync`, it begins then", ANY_LENGTH) \
    X(P, loop_start, COUNT, OPTIONAL, \
      "The first frame of the loop. It replaces the clip's own loop point", ANY_FRAME) \
    X(P, loop_end, COUNT, OPTIONAL, \
      "The frame after the last frame of the loop; 0 means the end of the sound", ANY_FRAME) \
    X(P, after, ID, OPTIONAL, "Another voice. This voice starts when that one ends") \
    X(P, sync, ID, OPTIONAL | LIVE | LEVEL_2, \
      "Another voice. This voice starts on that one's next beat or bar, instead of by `at` or `after`. In " \
      "`set`, it is held until then") \
    X(P, quantize, CHOICE, LIVE | LEVEL_2, "What `sync` waits for", CHOICES(quantize_words)) \
    X(P, group, ID, OPTIONAL, \
      "The clip or set whose `limit` the voice counts against, if that is not `clip`") \
    X(P, gain_scale, FLOAT, 0, \
      "A fixed factor on `gain`, such as the one that a variation set chooses", ANY_GAIN, INITIAL(1)) \
    X(P, pitch_scale, FLOAT, 0, \
      "A fixed factor on `pitch`, such as the one that a variation set chooses", ANY_PITCH, INITIAL(1)) \
    X(P, restored, BOOL, OPTIONAL, \
      "True means that the voice is being restored after a restart, so neither a limit nor a paused world " \
      "refuses it. A voice that has this field, even as false, is sure to get an `anchor`") \
    X(P, skipped, COUNT, LEVEL_2, \
      "For a fed stream or a queue that is being restored: how many of its frames came before the first that " \
      "this daemon gets. In a handover, the two daemons compare its place by this", ANY_FRAME) \
    X(P, sends, SENDS, LIVE | LEVEL_2, \
      "The effect slots that the voice feeds, as up to 4 maps with the fields of `send`, below. An entry for " \
      "slot 0 replaces the property `send`", ITEMS(&send_table))

#define VOICE_FIELDS(X, P) SOUND_FIELDS(X, P) OTHER_VOICE_FIELDS(X, P)

#define CHANNEL_FIELDS(X, P) \
    X(P, gain, FLOAT, LIVE | FADES, "A linear gain on the channel's voices", ANY_GAIN, INITIAL(1)) \
    X(P, pitch, FLOAT, LIVE | FADES, "A factor on the pitch of the channel's voices", ANY_PITCH, INITIAL(1)) \
    X(P, lowpass, FLOAT, LIVE | FADES, \
      "The gain at 5 kHz of a low-pass filter on the channel's voices; 1 means no filtering", \
      RANGE(0, 1), INITIAL(1)) \
    X(P, lowpass_hz, FLOAT, LIVE | FADES | LEVEL_2, \
      "The cut-off in hertz of a low-pass filter of 12 dB an octave on the channel's voices; 0 means none", \
      ANY_CUTOFF) \
    X(P, highpass_hz, FLOAT, LIVE | FADES | LEVEL_2, "The same for a high-pass filter", ANY_CUTOFF) \
    X(P, effect, INT, LIVE | LEVEL_2, \
      "The effect slot that the channel's voices feed; -1 means none. It changes at once, whatever `fade` is", \
      RANGE(-1, LIMIT_EFFECTS - 1), INITIAL(-1)) \
    X(P, wet, FLOAT, LIVE | FADES | LEVEL_2, "The linear gain on the way to that slot", RANGE(0, 4), INITIAL(1)) \
    X(P, dry, FLOAT, LIVE | FADES | LEVEL_2, \
      "The linear gain of the voices' direct sound, while that slot has an effect. 0 makes the effect an insert", \
      RANGE(0, 1), INITIAL(1)) \
    X(P, name, NAME, LIVE, "A name for the channel, shown in `foleyctl`") \
    X(P, parent, INT, LIVE, \
      "The channel that this one lies within; -1 means none", RANGE(-1, LIMIT_CHANNELS - 1), INITIAL(-1)) \
    X(P, pausable, BOOL, LIVE, \
      "False lets this channel, and the channels within it, play on in a paused world", INITIAL(1)) \
    X(P, paused, BOOL, LIVE, "True holds all the channel's voices, streams included") \
    X(P, channel, INT, REQUIRED, "The number of the channel to change", ANY_CHANNEL) \
    FADE_FIELDS(X, P)

#define FADE_FIELDS(X, P) \
    X(P, fade, TIME, 0, "The seconds that the change takes", ANY_LENGTH) \
    X(P, fade_at, TIME, OPTIONAL, \
      "The time on the mix clock at which the change starts. Without it, the change starts now", ANY_TIME)

#define LISTENER_FIELDS(X, P) \
    X(P, position, VEC3, LIVE, "Where the listener is", ANY_PLACE) \
    X(P, forward, VEC3, LIVE, \
      "The direction in which the listener looks. It may have any length but zero", \
      ANY_PLACE, INITIAL(0, 0, -1)) \
    X(P, up, VEC3, LIVE, \
      "The direction of the top of the listener's head. It must not be parallel to `forward`", \
      ANY_PLACE, INITIAL(0, 1, 0)) \
    X(P, velocity, VEC3, LIVE, \
      "The listener's velocity in units a second. It is used only for doppler", ANY_PLACE) \
    X(P, metres_per_unit, FLOAT, LIVE, \
      "The length of the game's unit. It affects only air absorption, reverb and doppler", \
      RANGE(1e-6, 1e6), INITIAL(1)) \
    X(P, air, FLOAT, LIVE, "The strength of air absorption; 0 turns it off", RANGE(0, 10), INITIAL(1)) \
    X(P, doppler, FLOAT, LIVE, \
      "The strength of the doppler effect; 0 turns it off", RANGE(0, 10), INITIAL(1)) \
    X(P, speed_of_sound, FLOAT, LIVE | LEVEL_2, \
      "The speed of sound in metres a second, for OpenAL's doppler formula, which has no limit. 0 means " \
      "343.3, and a shift of at most two octaves", RANGE(0, 1e12)) \
    X(P, index, INT, LEVEL_2, \
      "Which listener to change, for a split screen. Each has its own copy of the other fields", \
      RANGE(0, LIMIT_LISTENERS - 1)) \
    X(P, active, BOOL, LIVE | LEVEL_2, \
      "False stops the listener from hearing. Listeners 1 to 3 do not hear until a message names them. " \
      "While none is active, listener 0 hears", INITIAL(1))

/* These are the members of struct send_args. */
#define SEND_FIELDS(X, P) \
    X(P, effect, INT, REQUIRED, "The slot that the voice feeds", ANY_EFFECT) \
    X(P, gain, FLOAT, 0, "The linear gain on the way there", ANY_GAIN, INITIAL(1)) \
    X(P, gain_hf, FLOAT, 0, "A further gain at 5 kHz and above", RANGE(0, 1), INITIAL(1)) \
    X(P, gain_lf, FLOAT, 0, "A further gain at 250 Hz and below", RANGE(0, 1), INITIAL(1)) \
    X(P, auto_gain, BOOL, 0, \
      "True lets the voice's cone, and a reverb's decay over the distance, lower the send", INITIAL(1)) \
    X(P, auto_gain_hf, BOOL, 0, "True lets the voice's `cone_gain_hf` dull the send", INITIAL(1))
/* clang-format on */

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the rows are in the order of the reference. */
TABLE_DECLARE(voice, VOICE, VOICE_FIELDS)
TABLE_DECLARE(channel, CHANNEL, CHANNEL_FIELDS)
TABLE_DECLARE(listener, LISTENER, LISTENER_FIELDS)

enum { SEND_FIELDS(TABLE_NUMBER, SEND) SEND_FIELD_COUNT };
extern const struct table send_table;

/* Masks of the properties that can fade. */
#define VOICE_FADING FIELDS_WITH(VOICE_FIELDS, VOICE, FADES)
#define CHANNEL_FADING FIELDS_WITH(CHANNEL_FIELDS, CHANNEL, FADES)

/* The properties that say where a voice's beats lie. */
#define TEMPO_FIELDS (BIT(VOICE_tempo) | BIT(VOICE_beats) | BIT(VOICE_first_beat))

/* A voice or a channel keeps an array of fades, one for each property that can fade. These give its length,
 * and a property's place in it, as in: voice->fades[voice_fade_index(VOICE_gain)]. */
enum {
    VOICE_FADES = COUNT_WITH(VOICE_FIELDS, VOICE, FADES),
    CHANNEL_FADES = COUNT_WITH(CHANNEL_FIELDS, CHANNEL, FADES),
};

static inline size_t voice_fade_index(int field)
{
    return mask_count(VOICE_FADING & (BIT(field) - 1));
}

static inline size_t channel_fade_index(int field)
{
    return mask_count(CHANNEL_FADING & (BIT(field) - 1));
}

/* A channel's cut-offs do not fade in a straight line, so its array of fades is used through these two. */
static inline float channel_fade_value(const struct fade *fades, int field, double time_s)
{
    const struct fade *fade = &fades[channel_fade_index(field)];
    return field == CHANNEL_lowpass_hz    ? cutoff_fade_value(fade, LOWPASS_OPEN_HZ, time_s)
           : field == CHANNEL_highpass_hz ? cutoff_fade_value(fade, HIGHPASS_OPEN_HZ, time_s)
                                          : fade_value(fade, time_s);
}

static inline void channel_fade_retarget(struct fade *fades, int field, float to, double start_s,
                                         double length_s)
{
    fades[channel_fade_index(field)] =
        (struct fade){channel_fade_value(fades, field, start_s), to, start_s, length_s};
}

/* Returns whether the voices that wait to crossfade to one that ends for this reason play on instead. */
static inline bool end_calls_off_crossfade(enum end_reason reason)
{
    return reason == END_CANCELLED || reason == END_FAILED || reason == END_REFUSED || reason == END_OPERATOR;
}

static inline struct pause_traits pause_traits_of(enum voice_kind kind, const struct voice_args *args)
{
    return (struct pause_traits){kind, args->paused, args->hold, args->restored};
}

/* These check the rules that a table cannot express, because they involve more than one field. */
bool listener_check(const struct listener_args *listener, struct fault *fault);
bool loop_points_check(int64_t loop_start, int64_t loop_end, struct fault *fault);
/* Refuses a parent that would put the channel inside itself. */
bool channel_args_check(const struct channel_tree *tree, const struct channel_args *args,
                        struct fault *fault);

/* Copies `parent`, `paused` and `pausable` into the tree, if the message has them. */
void channel_args_apply(struct channel_tree *tree, const struct channel_args *args);
