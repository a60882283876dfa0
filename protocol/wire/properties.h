/* The properties of voices, channels, the listener and the reverb. table.h explains the form of a row. The
 * order of the rows means nothing.
 *
 * A new voice property is a row in SOUND_FIELDS, a field at the end of foley_sound, and its use in the
 * daemon. */
#pragma once

#include "protocol/rules/channel_tree.h"
#include "protocol/wire/choices.h"
#include "protocol/wire/table.h"

#define ANY_TIME RANGE(-1e12, 1e12)
#define ANY_FRAME RANGE(0, 1e15)
#define ANY_PLACE RANGE(-1e9, 1e9)
#define ANY_DISTANCE RANGE(0, 1e9)
#define ANY_CHANNEL RANGE(0, LIMIT_CHANNELS - 1)
#define ANY_GAIN RANGE(0, 100)
#define ANY_PITCH RANGE(0.001, 100)
#define ANY_LENGTH RANGE(0, 1e6)

/* clang-format off */
/* Each of these is also a field of foley_sound, with the same name and meaning. The library reads them from there by
 * this list. */
#define SOUND_FIELDS(X, P) \
    X(P, gain, FLOAT, LIVE | FADES, "Linear gain", ANY_GAIN, INITIAL(1)) \
    X(P, pitch, FLOAT, LIVE | FADES, "Speed of play; 2 is an octave up", ANY_PITCH, INITIAL(1)) \
    X(P, pan, FLOAT, LIVE | FADES, "2D only: -1 is left, 1 is right", RANGE(-1, 1)) \
    X(P, occlusion, FLOAT, LIVE | FADES | SMOOTHED, \
      "A wall between: muffles the direct sound and its reverb", RANGE(0, 1)) \
    X(P, obstruction, FLOAT, LIVE | FADES | SMOOTHED, \
      "An object between: muffles the direct sound only", RANGE(0, 1)) \
    X(P, velocity, VEC3, LIVE, "Units a second, for doppler only", ANY_PLACE) \
    X(P, direction, VEC3, LIVE, "Where its cone points; zero for no cone", ANY_PLACE) \
    X(P, relative, BOOL, LIVE, "Position, velocity and direction are in the listener's frame") \
    X(P, reference, FLOAT, LIVE | OPEN_ENDED, \
      "The distance within which it is at full gain", RANGE(1e-6, 1e9), INITIAL(2)) \
    X(P, max, FLOAT, LIVE | OPEN_ENDED, \
      "The distance beyond which it gets no quieter or duller; infinity for none", ANY_DISTANCE, INITIAL(60)) \
    X(P, rolloff, FLOAT, LIVE, "How fast it falls off between those two", RANGE(0, 1000), INITIAL(1)) \
    X(P, cull, FLOAT, LIVE | OPEN_ENDED, "The distance at which it has faded to silence; 0 for none", ANY_DISTANCE) \
    X(P, cone_inner, FLOAT, LIVE, "Degrees across the cone of full gain", RANGE(0, 360), INITIAL(360)) \
    X(P, cone_outer, FLOAT, LIVE, \
      "Degrees across the cone outside which `cone_gain` holds", RANGE(0, 360), INITIAL(360)) \
    X(P, cone_gain, FLOAT, LIVE, "Direct gain outside the outer cone", RANGE(0, 1)) \
    X(P, send, FLOAT, LIVE, "How much of it feeds the reverb", RANGE(0, 1), INITIAL(1)) \
    X(P, priority, INT, LIVE, "Higher wins a source", RANGE(-1e6, 1e6)) \
    X(P, when_virtual, CHOICE, LIVE, \
      "With no source it keeps time, waits where it is, or ends", CHOICES(virtual_words)) \
    X(P, paused, BOOL, LIVE, "Holds it where it is") \
    X(P, hold, BOOL, LIVE, "A paused world holds this stream, and holds this new one-shot instead of dropping it") \
    X(P, channel, INT, 0, "Its channel", ANY_CHANNEL) \
    X(P, repeat, INT, 0, \
      "Times through the loop; 0 is without end, which is the default for `loop`", RANGE(0, 1e6), INITIAL(1))

/* These are in foley_sound in another form, or not at all. */
#define OTHER_VOICE_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "Its id") \
    X(P, clip, ID, OPTIONAL, "The clip or variation set to play") \
    X(P, position, PLACE, LIVE, "Where it is; nil for a 2D sound", ANY_PLACE) \
    X(P, curve, ID, LIVE, "A curve that replaces `reference`, `max` and `rolloff`; 0 for none") \
    X(P, fade_shape, CHOICE, LIVE, \
      "Of its fade in and out; `power` keeps a crossfade level", CHOICES(fade_shape_words)) \
    X(P, loop, BOOL, OPTIONAL | LIVE, "True repeats without end; false leaves the loop to play the ending") \
    X(P, offset, TIME, LIVE, "Seconds into the sound, counting through repeats; in `set`, a seek", RANGE(0, 1e9)) \
    X(P, at, TIME, OPTIONAL | LIVE, "The time on the mix clock at which it is at `offset`", ANY_TIME) \
    X(P, fade, TIME, LIVE, "Seconds: in `play`, of the fade in; in `set`, for each property that fades", ANY_LENGTH) \
    X(P, fade_at, TIME, OPTIONAL | LIVE, "When that fade starts, if not now", ANY_TIME) \
    X(P, fade_in, TIME, OPTIONAL | LIVE | LEVEL_2, \
      "In `set` only: it fades in afresh over so many seconds, from its start if that is still to come", ANY_LENGTH) \
    X(P, loop_start, COUNT, OPTIONAL, "First frame of the loop, if not the clip's own", ANY_FRAME) \
    X(P, loop_end, COUNT, OPTIONAL, "The frame after the loop's last; 0 is the end of the sound", ANY_FRAME) \
    X(P, after, ID, OPTIONAL, "It starts when this voice ends") \
    X(P, group, ID, OPTIONAL, "The clip or set whose `limit` it counts against, if not `clip`") \
    X(P, gain_scale, FLOAT, 0, "A fixed factor on `gain`, as a variation set draws", ANY_GAIN, INITIAL(1)) \
    X(P, pitch_scale, FLOAT, 0, "A fixed factor on `pitch`", ANY_PITCH, INITIAL(1)) \
    X(P, restored, BOOL, OPTIONAL, "It is no new trigger: limits and a paused world let it in")

#define VOICE_FIELDS(X, P) SOUND_FIELDS(X, P) OTHER_VOICE_FIELDS(X, P)

#define CHANNEL_FIELDS(X, P) \
    X(P, gain, FLOAT, LIVE | FADES, "Linear gain", ANY_GAIN, INITIAL(1)) \
    X(P, pitch, FLOAT, LIVE | FADES, "A factor on the pitch of its voices", ANY_PITCH, INITIAL(1)) \
    X(P, lowpass, FLOAT, LIVE | FADES, "Gain at 5 kHz of a low-pass filter; 1 is open", RANGE(0, 1), INITIAL(1)) \
    X(P, name, NAME, LIVE, "For the operator's tools") \
    X(P, parent, INT, LIVE, \
      "The channel that it is part of; -1 for none", RANGE(-1, LIMIT_CHANNELS - 1), INITIAL(-1)) \
    X(P, pausable, BOOL, LIVE, "False lets it, and the channels within it, go on in a paused world", INITIAL(1)) \
    X(P, paused, BOOL, LIVE, "Holds all its voices, streams too") \
    X(P, channel, INT, REQUIRED, "Its number", ANY_CHANNEL) \
    FADE_FIELDS(X, P)

#define FADE_FIELDS(X, P) \
    X(P, fade, TIME, 0, "Seconds that the change takes", ANY_LENGTH) \
    X(P, fade_at, TIME, OPTIONAL, "When it starts on the mix clock, if not now", ANY_TIME)

#define LISTENER_FIELDS(X, P) \
    X(P, position, VEC3, LIVE, "Where the listener is", ANY_PLACE) \
    X(P, forward, VEC3, LIVE, "Where it looks; any length but zero", ANY_PLACE, INITIAL(0, 0, -1)) \
    X(P, up, VEC3, LIVE, "The top of its head; not parallel to `forward`", ANY_PLACE, INITIAL(0, 1, 0)) \
    X(P, velocity, VEC3, LIVE, "Units a second, for doppler only", ANY_PLACE) \
    X(P, metres_per_unit, FLOAT, LIVE, "Affects only air, reverb and doppler", RANGE(1e-6, 1e6), INITIAL(1)) \
    X(P, air, FLOAT, LIVE, "Strength of air absorption; 0 for none", RANGE(0, 10), INITIAL(1)) \
    X(P, doppler, FLOAT, LIVE, "Strength of the doppler effect; 0 for none", RANGE(0, 10), INITIAL(1))

/* The ranges are EFX's. Whatever is left out comes from the preset. */
#define REVERB_NUMBERS(X, P) \
    X(P, density, FLOAT, OPTIONAL | LIVE, "Colour of the late reverb", RANGE(0, 1)) \
    X(P, diffusion, FLOAT, OPTIONAL | LIVE, "Density of echoes", RANGE(0, 1)) \
    X(P, gain, FLOAT, OPTIONAL | LIVE, "Level of all the reverb", RANGE(0, 1)) \
    X(P, gain_hf, FLOAT, OPTIONAL | LIVE, "Level of its high frequencies", RANGE(0, 1)) \
    X(P, decay_time, FLOAT, OPTIONAL | LIVE, "Seconds to fall by 60 dB", RANGE(0.1, 20)) \
    X(P, decay_hf_ratio, FLOAT, OPTIONAL | LIVE, "Decay time of high frequencies, as a factor", RANGE(0.1, 2)) \
    X(P, reflections_gain, FLOAT, OPTIONAL | LIVE, "Level of the early reflections", RANGE(0, 3.16)) \
    X(P, reflections_delay, FLOAT, OPTIONAL | LIVE, "Seconds before them", RANGE(0, 0.3)) \
    X(P, late_reverb_gain, FLOAT, OPTIONAL | LIVE, "Level of the late reverb", RANGE(0, 10)) \
    X(P, late_reverb_delay, FLOAT, OPTIONAL | LIVE, "Seconds from the reflections to it", RANGE(0, 0.1)) \
    X(P, air_absorption_gain_hf, FLOAT, OPTIONAL | LIVE, \
      "High-frequency gain a metre, within the reverb", RANGE(0.892, 1)) \
    X(P, room_rolloff_factor, FLOAT, OPTIONAL | LIVE, "Extra falloff of the reverb with distance", RANGE(0, 10))

#define REVERB_FIELDS(X, P) \
    REVERB_NUMBERS(X, P) \
    X(P, decay_hf_limit, BOOL, OPTIONAL | LIVE, "Air limits the decay time of high frequencies") \
    X(P, preset, CHOICE, OPTIONAL | LIVE, \
      "Sets all 13 parameters; without it, those left out stay as they are", CHOICES(preset_words)) \
    FADE_FIELDS(X, P)
/* clang-format on */

TABLE_DECLARE(voice, VOICE, VOICE_FIELDS)
TABLE_DECLARE(channel, CHANNEL, CHANNEL_FIELDS)
TABLE_DECLARE(listener, LISTENER, LISTENER_FIELDS)
TABLE_DECLARE(reverb, REVERB, REVERB_FIELDS)

/* Masks of the properties that can fade. */
#define VOICE_FADING FIELDS_WITH(VOICE_FIELDS, VOICE, FADES)
#define CHANNEL_FADING FIELDS_WITH(CHANNEL_FIELDS, CHANNEL, FADES)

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

static inline struct pause_traits pause_traits_of(enum voice_kind kind, const struct voice_args *args)
{
    return (struct pause_traits){kind, args->paused, args->hold, args->restored};
}

/* These check what a table cannot, because it takes more than one field. */
bool listener_check(const struct listener_args *listener, struct fault *fault);
bool loop_points_check(int64_t loop_start, int64_t loop_end, struct fault *fault);
/* Refuses a parent that would put the channel inside itself. */
bool channel_args_check(const struct channel_tree *tree, const struct channel_args *args,
                        struct fault *fault);

/* Applies those of the present fields that the tree keeps. */
void channel_args_apply(struct channel_tree *tree, const struct channel_args *args);
