/* The properties of voices, channels, the listener and the reverb. A new property costs a row here, a public
 * field in the library, and its use. */
#pragma once

#include "protocol/wire/choices.h"
#include "protocol/wire/table.h"

#define ANY_TIME RANGE(-1e12, 1e12)
#define ANY_FRAME RANGE(0, 1e15)
#define ANY_PLACE RANGE(-1e9, 1e9)
/* Programs say "no limit" with FLT_MAX, which is OpenAL's default, or with infinity. */
#define ANY_DISTANCE RANGE(0, 1e9), OPEN_ENDED
#define ANY_CHANNEL RANGE(0, LIMIT_CHANNELS - 1)
#define ANY_GAIN RANGE(0, 100)
#define ANY_PITCH RANGE(0.001, 100)
#define ANY_LENGTH RANGE(0, 1e6)

/* clang-format off */
#define VOICE_FIELDS(X, P) \
    X(P, gain, FLOAT, "Linear gain", ANY_GAIN, INITIAL(1), FADES) \
    X(P, pitch, FLOAT, "Speed of play; 2 is an octave up", ANY_PITCH, INITIAL(1), FADES) \
    X(P, pan, FLOAT, "2D only: -1 is left, 1 is right", RANGE(-1, 1), FADES) \
    X(P, occlusion, FLOAT, "A wall between: muffles the direct sound and its reverb", RANGE(0, 1), FADES) \
    X(P, obstruction, FLOAT, "An object between: muffles the direct sound only", RANGE(0, 1), FADES) \
    X(P, position, PLACE, "Where it is; nil for a 2D sound", ANY_PLACE, LIVE) \
    X(P, velocity, VEC3, "Units a second, for doppler only", ANY_PLACE, LIVE) \
    X(P, direction, VEC3, "Where its cone points; zero for no cone", ANY_PLACE, LIVE) \
    X(P, relative, BOOL, "Position, velocity and direction are in the listener's frame", LIVE) \
    X(P, reference, FLOAT, "The distance within which it is at full gain", RANGE(1e-6, 1e9), OPEN_ENDED, \
      INITIAL(2), LIVE) \
    X(P, max, FLOAT, "The distance beyond which it gets no quieter or duller; infinity for none", ANY_DISTANCE, \
      INITIAL(60), LIVE) \
    X(P, rolloff, FLOAT, "How fast it falls off between those two", RANGE(0, 1000), INITIAL(1), LIVE) \
    X(P, curve, ID, "A curve that replaces `reference`, `max` and `rolloff`; 0 for none", LIVE) \
    X(P, cull, FLOAT, "The distance at which it has faded to silence; 0 for none", ANY_DISTANCE, LIVE) \
    X(P, cone_inner, FLOAT, "Degrees across the cone of full gain", RANGE(0, 360), INITIAL(360), LIVE) \
    X(P, cone_outer, FLOAT, "Degrees across the cone outside which `cone_gain` holds", RANGE(0, 360), \
      INITIAL(360), LIVE) \
    X(P, cone_gain, FLOAT, "Direct gain outside the outer cone", RANGE(0, 1), LIVE) \
    X(P, send, FLOAT, "How much of it feeds the reverb", RANGE(0, 1), INITIAL(1), LIVE) \
    X(P, priority, INT, "Higher wins a source", RANGE(-1e6, 1e6), LIVE) \
    X(P, when_virtual, CHOICE, "With no source it keeps time, waits where it is, or ends", \
      CHOICES(virtual_words), LIVE) \
    X(P, paused, BOOL, "Holds it where it is", LIVE) \
    X(P, hold, BOOL, "A paused world holds this stream, and holds this new one-shot instead of dropping it", LIVE) \
    X(P, fade_shape, CHOICE, "Of its fade in and out; `power` keeps a crossfade level", \
      CHOICES(fade_shape_words), LIVE) \
    X(P, loop, BOOL, "True repeats without end; false leaves the loop to play the ending", OPTIONAL, LIVE) \
    X(P, offset, TIME, "Seconds into the sound, counting through repeats; in `set`, a seek", RANGE(0, 1e9), LIVE) \
    X(P, at, TIME, "The time on the mix clock at which it is at `offset`", ANY_TIME, OPTIONAL, LIVE) \
    X(P, fade, TIME, "Seconds: in `play`, of the fade in; in `set`, for each property that fades", ANY_LENGTH, \
      LIVE) \
    X(P, fade_at, TIME, "When that fade starts, if not now", ANY_TIME, OPTIONAL, LIVE) \
    X(P, fade_in, TIME, "Level 2, in `set` only: it fades in afresh over so many seconds, from its start if that " \
      "is still to come", ANY_LENGTH, OPTIONAL, LIVE) \
    X(P, voice, ID, "Its id", REQUIRED) \
    X(P, clip, ID, "The clip or variation set to play", OPTIONAL) \
    X(P, channel, INT, "Its channel", ANY_CHANNEL) \
    X(P, repeat, INT, "Times through the loop; 0 is without end, which is the default for `loop`", \
      RANGE(0, 1e6), INITIAL(1)) \
    X(P, loop_start, COUNT, "First frame of the loop, if not the clip's own", ANY_FRAME, OPTIONAL) \
    X(P, loop_end, COUNT, "The frame after the loop's last; 0 is the end of the sound", ANY_FRAME, OPTIONAL) \
    X(P, after, ID, "It starts when this voice ends", OPTIONAL) \
    X(P, group, ID, "The clip or set whose `limit` it counts against, if not `clip`", OPTIONAL) \
    X(P, gain_scale, FLOAT, "A fixed factor on `gain`, as a variation set draws", ANY_GAIN, INITIAL(1)) \
    X(P, pitch_scale, FLOAT, "A fixed factor on `pitch`", ANY_PITCH, INITIAL(1)) \
    X(P, restored, BOOL, "It is no new trigger: limits and a paused world let it in", OPTIONAL)

#define CHANNEL_FIELDS(X, P) \
    X(P, gain, FLOAT, "Linear gain", ANY_GAIN, INITIAL(1), FADES) \
    X(P, pitch, FLOAT, "A factor on the pitch of its voices", ANY_PITCH, INITIAL(1), FADES) \
    X(P, lowpass, FLOAT, "Gain at 5 kHz of a low-pass filter; 1 is open", RANGE(0, 1), INITIAL(1), FADES) \
    X(P, name, NAME, "For the operator's tools", LIVE) \
    X(P, parent, INT, "The channel that it is part of; -1 for none", RANGE(-1, LIMIT_CHANNELS - 1), \
      INITIAL(-1), LIVE) \
    X(P, pausable, BOOL, "False lets it, and the channels within it, go on in a paused world", INITIAL(1), LIVE) \
    X(P, paused, BOOL, "Holds all its voices, streams too", LIVE) \
    X(P, channel, INT, "Its number", ANY_CHANNEL, REQUIRED) \
    FADE_FIELDS(X, P)

#define FADE_FIELDS(X, P) \
    X(P, fade, TIME, "Seconds that the change takes", ANY_LENGTH) \
    X(P, fade_at, TIME, "When it starts on the mix clock, if not now", ANY_TIME, OPTIONAL)

#define LISTENER_FIELDS(X, P) \
    X(P, position, VEC3, "Where the listener is", ANY_PLACE, LIVE) \
    X(P, forward, VEC3, "Where it looks; any length but zero", ANY_PLACE, INITIAL(0, 0, -1), LIVE) \
    X(P, up, VEC3, "The top of its head; not parallel to `forward`", ANY_PLACE, INITIAL(0, 1, 0), LIVE) \
    X(P, velocity, VEC3, "Units a second, for doppler only", ANY_PLACE, LIVE) \
    X(P, metres_per_unit, FLOAT, "Affects only air, reverb and doppler", RANGE(1e-6, 1e6), INITIAL(1), LIVE) \
    X(P, air, FLOAT, "Strength of air absorption; 0 for none", RANGE(0, 10), INITIAL(1), LIVE) \
    X(P, doppler, FLOAT, "Strength of the doppler effect; 0 for none", RANGE(0, 10), INITIAL(1), LIVE)

/* The ranges are EFX's. Whatever is left out comes from the preset. */
#define REVERB_NUMBERS(X, P) \
    X(P, density, FLOAT, "Colour of the late reverb", RANGE(0, 1), OPTIONAL, LIVE) \
    X(P, diffusion, FLOAT, "Density of echoes", RANGE(0, 1), OPTIONAL, LIVE) \
    X(P, gain, FLOAT, "Level of all the reverb", RANGE(0, 1), OPTIONAL, LIVE) \
    X(P, gain_hf, FLOAT, "Level of its high frequencies", RANGE(0, 1), OPTIONAL, LIVE) \
    X(P, decay_time, FLOAT, "Seconds to fall by 60 dB", RANGE(0.1, 20), OPTIONAL, LIVE) \
    X(P, decay_hf_ratio, FLOAT, "Decay time of high frequencies, as a factor", RANGE(0.1, 2), OPTIONAL, LIVE) \
    X(P, reflections_gain, FLOAT, "Level of the early reflections", RANGE(0, 3.16), OPTIONAL, LIVE) \
    X(P, reflections_delay, FLOAT, "Seconds before them", RANGE(0, 0.3), OPTIONAL, LIVE) \
    X(P, late_reverb_gain, FLOAT, "Level of the late reverb", RANGE(0, 10), OPTIONAL, LIVE) \
    X(P, late_reverb_delay, FLOAT, "Seconds from the reflections to it", RANGE(0, 0.1), OPTIONAL, LIVE) \
    X(P, air_absorption_gain_hf, FLOAT, "High-frequency gain a metre, within the reverb", RANGE(0.892, 1), \
      OPTIONAL, LIVE) \
    X(P, room_rolloff_factor, FLOAT, "Extra falloff of the reverb with distance", RANGE(0, 10), OPTIONAL, LIVE)

#define REVERB_FIELDS(X, P) \
    REVERB_NUMBERS(X, P) \
    X(P, decay_hf_limit, BOOL, "Air limits the decay time of high frequencies", OPTIONAL, LIVE) \
    X(P, preset, CHOICE, "Sets all 13 parameters; without it, those left out stay as they are", \
      CHOICES(preset_words), OPTIONAL, LIVE) \
    FADE_FIELDS(X, P)
/* clang-format on */

TABLE_DECLARE(voice, VOICE, VOICE_FIELDS)
TABLE_DECLARE(channel, CHANNEL, CHANNEL_FIELDS)
TABLE_DECLARE(listener, LISTENER, LISTENER_FIELDS)
TABLE_DECLARE(reverb, REVERB, REVERB_FIELDS)

enum { VOICE_FADES = VOICE_obstruction + 1, CHANNEL_FADES = CHANNEL_lowpass + 1 };

/* What the tables cannot check, because it takes two fields. */
bool listener_check(const struct listener_args *listener, struct fault *fault);
bool loop_points_check(int64_t loop_start, int64_t loop_end, struct fault *fault);
