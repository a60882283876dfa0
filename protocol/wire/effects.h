/* The tables of the `effect`, `reverb` and `zone` messages. An effect is one of a client's slots, to which
 * voices send their sound. Each type of effect has a table of its parameters, and that table yields their
 * checks, their defaults, their page in the reference and the calls to OpenAL. Any thread may call the
 * functions.
 *
 * The types and parameters are those of EFX, OpenAL's effects extension. EFX(TYPE, NAME) gives a row the
 * number, the range and the default that AL/efx.h has for AL_TYPE_NAME. */
#pragma once

#include "protocol/wire/properties.h"

/* clang-format off */
#define EFFECT_FIELDS(X, P) \
    X(P, effect, INT, REQUIRED, "The number of the slot to change", ANY_EFFECT) \
    X(P, type, CHOICE, OPTIONAL, \
      "The slot's effect. Giving it sets the parameters that are left out to their defaults. Without it, " \
      "they stay as they are", CHOICES(effect_type_words)) \
    X(P, gain, FLOAT, 0, "The linear gain of the effect's output", RANGE(0, 1), INITIAL(1)) \
    X(P, auto_send, BOOL, 0, \
      "False stops a reverb from turning down the voices that are far away", INITIAL(1)) \
    FADE_FIELDS(X, P)

/* A reverb's parameter that a message leaves out comes from the preset. */
#define REVERB_NUMBERS(X, P) \
    X(P, density, FLOAT, OPTIONAL | LIVE, \
      "The modal density, which colours the late reverb", EFX(EAXREVERB, DENSITY)) \
    X(P, diffusion, FLOAT, OPTIONAL | LIVE, "How dense the echoes are", EFX(EAXREVERB, DIFFUSION)) \
    X(P, gain_hf, FLOAT, OPTIONAL | LIVE, \
      "The level of the reverb's high frequencies", EFX(EAXREVERB, GAINHF)) \
    X(P, decay_time, FLOAT, OPTIONAL | LIVE, \
      "The seconds that the reverb takes to fall by 60 dB", EFX(EAXREVERB, DECAY_TIME)) \
    X(P, decay_hf_ratio, FLOAT, OPTIONAL | LIVE, \
      "The decay time of high frequencies, as a factor on `decay_time`", EFX(EAXREVERB, DECAY_HFRATIO)) \
    X(P, reflections_gain, FLOAT, OPTIONAL | LIVE, \
      "The level of the early reflections", EFX(EAXREVERB, REFLECTIONS_GAIN)) \
    X(P, reflections_delay, FLOAT, OPTIONAL | LIVE, \
      "The seconds from the direct sound to the early reflections", EFX(EAXREVERB, REFLECTIONS_DELAY)) \
    X(P, late_reverb_gain, FLOAT, OPTIONAL | LIVE, \
      "The level of the late reverb", EFX(EAXREVERB, LATE_REVERB_GAIN)) \
    X(P, late_reverb_delay, FLOAT, OPTIONAL | LIVE, \
      "The seconds from the early reflections to the late reverb", EFX(EAXREVERB, LATE_REVERB_DELAY)) \
    X(P, air_absorption_gain_hf, FLOAT, OPTIONAL | LIVE, \
      "The gain of high frequencies for each metre that the reverb travels", \
      EFX(EAXREVERB, AIR_ABSORPTION_GAINHF)) \
    X(P, room_rolloff_factor, FLOAT, OPTIONAL | LIVE, \
      "How much extra the reverb falls off with distance", EFX(EAXREVERB, ROOM_ROLLOFF_FACTOR))

/* The `reverb` message and the effect of type `reverb` both have these. */
#define SHARED_REVERB_FIELDS(X, P) \
    REVERB_NUMBERS(X, P) \
    X(P, decay_hf_limit, BOOL, OPTIONAL | LIVE, \
      "True lets air absorption limit the decay time of high frequencies", \
      EFX_NUMBER(EAXREVERB, DECAY_HFLIMIT), INITIAL(1)) \
    X(P, preset, CHOICE, OPTIONAL | LIVE, \
      "Sets all the parameters, and any others in the message then replace the preset's. Without a preset, " \
      "parameters that are left out stay as they are", CHOICES(preset_words))

#define REVERB_FIELDS(X, P) \
    X(P, gain, FLOAT, OPTIONAL | LIVE, "The level of the whole reverb", EFX(EAXREVERB, GAIN)) \
    SHARED_REVERB_FIELDS(X, P) \
    FADE_FIELDS(X, P)

/* The `zone` message has these, and those of `reverb`. */
#define ZONE_FIELDS(X, P) \
    X(P, zone, ID, REQUIRED, "The id of the zone to define or change") \
    X(P, position, VEC3, LIVE, "The zone's centre", ANY_PLACE) \
    X(P, radius, FLOAT, OPTIONAL | LIVE, "Makes the zone a sphere with this radius", ANY_DISTANCE) \
    X(P, size, VEC3, OPTIONAL | LIVE, \
      "Makes the zone a box with these whole lengths along x, y and z, instead of a sphere", ANY_DISTANCE) \
    X(P, blend, FLOAT, LIVE, \
      "The distance beyond the zone's surface over which its reverb fades out", ANY_DISTANCE, INITIAL(2))

/* At their defaults, the parameters that EAX adds leave the standard reverb as it is. No preset sets them. */
#define EAX_REVERB_FIELDS(X, P) \
    X(P, reverb_gain, FLOAT, OPTIONAL, "The level of the whole reverb", EFX(EAXREVERB, GAIN)) \
    SHARED_REVERB_FIELDS(X, P) \
    X(P, gain_lf, FLOAT, 0, "The level of the reverb's low frequencies", EFX(EAXREVERB, GAINLF)) \
    X(P, decay_lf_ratio, FLOAT, 0, \
      "The decay time of low frequencies, as a factor on `decay_time`", EFX(EAXREVERB, DECAY_LFRATIO)) \
    X(P, reflections_pan, VEC3, 0, \
      "Where the early reflections come from, on the listener's axes but with +z ahead. A length of 0 is " \
      "all around, and 1 or more is one spot", ANY_PLACE, EFX_NUMBER(EAXREVERB, REFLECTIONS_PAN)) \
    X(P, late_reverb_pan, VEC3, 0, \
      "The same for the late reverb", ANY_PLACE, EFX_NUMBER(EAXREVERB, LATE_REVERB_PAN)) \
    X(P, echo_time, FLOAT, 0, "The seconds between echoes within the reverb", EFX(EAXREVERB, ECHO_TIME)) \
    X(P, echo_depth, FLOAT, 0, "The strength of those echoes", EFX(EAXREVERB, ECHO_DEPTH)) \
    X(P, modulation_time, FLOAT, 0, \
      "The seconds of one cycle of the reverb's vibrato", EFX(EAXREVERB, MODULATION_TIME)) \
    X(P, modulation_depth, FLOAT, 0, "The strength of that vibrato", EFX(EAXREVERB, MODULATION_DEPTH)) \
    X(P, hf_reference, FLOAT, HERTZ, "The frequency that counts as high", EFX(EAXREVERB, HFREFERENCE)) \
    X(P, lf_reference, FLOAT, HERTZ, "The frequency that counts as low", EFX(EAXREVERB, LFREFERENCE))

#define ECHO_FIELDS(X, P) \
    X(P, delay, FLOAT, JUMPS, "The seconds from the sound to the first echo", EFX(ECHO, DELAY)) \
    X(P, lrdelay, FLOAT, JUMPS, "The seconds from the first echo to the second", EFX(ECHO, LRDELAY)) \
    X(P, damping, FLOAT, CREEPS, "How much duller each round of echoes is", EFX(ECHO, DAMPING)) \
    X(P, feedback, FLOAT, CREEPS, "The gain from one round of echoes to the next", EFX(ECHO, FEEDBACK)) \
    X(P, spread, FLOAT, 0, \
      "How far to opposite sides the two echoes are. The sign swaps the sides", EFX(ECHO, SPREAD))

/* A flanger is a chorus with a shorter delay. */
#define DELAY_SWEEP_FIELDS(X, P, TYPE) \
    X(P, waveform, INT, JUMPS, "The shape of the sweep: 0 is a sine and 1 a triangle", EFX(TYPE, WAVEFORM)) \
    X(P, phase, INT, JUMPS, "The degrees between the left sweep and the right", EFX(TYPE, PHASE)) \
    X(P, rate, FLOAT, 0, "The number of sweeps a second", EFX(TYPE, RATE)) \
    X(P, depth, FLOAT, JUMPS, "How far the delay sweeps, as a fraction of `delay`", EFX(TYPE, DEPTH)) \
    X(P, feedback, FLOAT, CREEPS, "How much of the output goes in again", EFX(TYPE, FEEDBACK)) \
    X(P, delay, FLOAT, JUMPS, "The mean delay in seconds", EFX(TYPE, DELAY))
#define CHORUS_FIELDS(X, P) DELAY_SWEEP_FIELDS(X, P, CHORUS)
#define FLANGER_FIELDS(X, P) DELAY_SWEEP_FIELDS(X, P, FLANGER)

#define DISTORTION_FIELDS(X, P) \
    X(P, edge, FLOAT, 0, "How hard the sound is clipped", EFX(DISTORTION, EDGE)) \
    X(P, distortion_gain, FLOAT, JUMPS, "The level of the distorted sound", EFX(DISTORTION, GAIN)) \
    X(P, lowpass_cutoff, FLOAT, 0, \
      "The cut-off in hertz of a low-pass filter before the clipping", EFX(DISTORTION, LOWPASS_CUTOFF)) \
    X(P, eqcenter, FLOAT, 0, \
      "The centre in hertz of a band-pass filter after the clipping", EFX(DISTORTION, EQCENTER)) \
    X(P, eqbandwidth, FLOAT, 0, "The width in hertz of that band", EFX(DISTORTION, EQBANDWIDTH))

#define EQUALIZER_FIELDS(X, P) \
    X(P, low_gain, FLOAT, 0, "The gain below `low_cutoff`", EFX(EQUALIZER, LOW_GAIN)) \
    X(P, low_cutoff, FLOAT, HERTZ, "Where the low band ends, in hertz", EFX(EQUALIZER, LOW_CUTOFF)) \
    X(P, mid1_gain, FLOAT, 0, "The gain of the lower middle band", EFX(EQUALIZER, MID1_GAIN)) \
    X(P, mid1_center, FLOAT, HERTZ, "Its centre in hertz", EFX(EQUALIZER, MID1_CENTER)) \
    X(P, mid1_width, FLOAT, 0, "Its width in octaves", EFX(EQUALIZER, MID1_WIDTH)) \
    X(P, mid2_gain, FLOAT, 0, "The gain of the upper middle band", EFX(EQUALIZER, MID2_GAIN)) \
    X(P, mid2_center, FLOAT, HERTZ, "Its centre in hertz", EFX(EQUALIZER, MID2_CENTER)) \
    X(P, mid2_width, FLOAT, 0, "Its width in octaves", EFX(EQUALIZER, MID2_WIDTH)) \
    X(P, high_gain, FLOAT, 0, "The gain above `high_cutoff`", EFX(EQUALIZER, HIGH_GAIN)) \
    X(P, high_cutoff, FLOAT, HERTZ, "Where the high band starts, in hertz", EFX(EQUALIZER, HIGH_CUTOFF))

#define COMPRESSOR_FIELDS(X, P) \
    X(P, onoff, INT, JUMPS, "1 evens out the level, and 0 passes the sound as it is", EFX(COMPRESSOR, ONOFF))

#define RING_MODULATOR_FIELDS(X, P) \
    X(P, frequency, FLOAT, HERTZ, \
      "The frequency in hertz of the wave that multiplies the sound", EFX(RING_MODULATOR, FREQUENCY)) \
    X(P, highpass_cutoff, FLOAT, HERTZ, \
      "The cut-off in hertz of a high-pass filter before that", EFX(RING_MODULATOR, HIGHPASS_CUTOFF)) \
    X(P, waveform, INT, JUMPS, \
      "The wave: 0 is a sine, 1 a sawtooth and 2 a square", EFX(RING_MODULATOR, WAVEFORM))

#define PITCH_SHIFTER_FIELDS(X, P) \
    X(P, coarse_tune, INT, 0, "The shift in semitones", EFX(PITCH_SHIFTER, COARSE_TUNE)) \
    X(P, fine_tune, INT, 0, "A further shift in cents", EFX(PITCH_SHIFTER, FINE_TUNE))

#define AUTOWAH_FIELDS(X, P) \
    X(P, attack_time, FLOAT, 0, \
      "The seconds that the filter takes to follow a rising level", EFX(AUTOWAH, ATTACK_TIME)) \
    X(P, release_time, FLOAT, 0, \
      "The seconds that it takes to follow a falling one", EFX(AUTOWAH, RELEASE_TIME)) \
    X(P, resonance, FLOAT, 0, "The height of the filter's peak", EFX(AUTOWAH, RESONANCE)) \
    X(P, peak_gain, FLOAT, 0, "The level at which the filter is fully open", EFX(AUTOWAH, PEAK_GAIN))

#define FREQUENCY_SHIFTER_FIELDS(X, P) \
    X(P, frequency, FLOAT, HERTZ, \
      "The hertz by which every frequency moves", EFX(FREQUENCY_SHIFTER, FREQUENCY)) \
    X(P, left_direction, INT, JUMPS, \
      "On the left, 0 shifts down, 1 up and 2 not at all", EFX(FREQUENCY_SHIFTER, LEFT_DIRECTION)) \
    X(P, right_direction, INT, JUMPS, "The same on the right", EFX(FREQUENCY_SHIFTER, RIGHT_DIRECTION))

/* Each entry is T(word on the wire, TYPE, name of its table, PREFIX of that table, name in AL/efx.h). A new type
 * goes at the end, because foley_effect_type follows the same order. */
#define EFFECT_TYPES(T) \
    T(reverb, REVERB, eax_reverb, EAX_REVERB, EAXREVERB) \
    T(echo, ECHO, echo, ECHO, ECHO) \
    T(chorus, CHORUS, chorus, CHORUS, CHORUS) \
    T(flanger, FLANGER, flanger, FLANGER, FLANGER) \
    T(distortion, DISTORTION, distortion, DISTORTION, DISTORTION) \
    T(equalizer, EQUALIZER, equalizer, EQUALIZER, EQUALIZER) \
    T(compressor, COMPRESSOR, compressor, COMPRESSOR, COMPRESSOR) \
    T(ring_modulator, RING_MODULATOR, ring_modulator, RING_MODULATOR, RING_MODULATOR) \
    T(pitch_shifter, PITCH_SHIFTER, pitch_shifter, PITCH_SHIFTER, PITCH_SHIFTER) \
    T(autowah, AUTOWAH, autowah, AUTOWAH, AUTOWAH) \
    T(frequency_shifter, FREQUENCY_SHIFTER, frequency_shifter, FREQUENCY_SHIFTER, FREQUENCY_SHIFTER)
/* clang-format on */

TABLE_DECLARE(effect, EFFECT, EFFECT_FIELDS)
TABLE_DECLARE(reverb, REVERB, REVERB_FIELDS)
TABLE_DECLARE(zone, ZONE, ZONE_FIELDS)

#define T(word, TYPE, table, PREFIX, efx) TABLE_DECLARE(table, PREFIX, PREFIX##_FIELDS)
EFFECT_TYPES(T)
#undef T

#define T(word, TYPE, ...) EFFECT_##TYPE,
enum effect_type { EFFECT_NONE, EFFECT_TYPES(T) EFFECT_TYPE_COUNT };
#undef T

/* The words on the wire, indexed by the type. The array ends with NULL. */
extern const char *const effect_type_words[];

struct effect_kind {
    const struct table *table; /* The table of its parameters. That of EFFECT_NONE is empty. */
    int efx;                   /* Its AL_EFFECT_TYPE. */
};
extern const struct effect_kind effect_kinds[EFFECT_TYPE_COUNT];

/* The record of whichever table the effect's type has. */
union effect_parameters {
    uint64_t present;
#define T(word, TYPE, table, ...) struct table##_args word;
    EFFECT_TYPES(T)
#undef T
};

/* An `effect` message, or the state of a slot. */
struct effect {
    struct effect_args args;
    union effect_parameters parameters;
};

static inline const struct table *effect_parameter_table(const struct effect *effect)
{
    return effect_kinds[effect->args.type].table;
}

/* Makes an effect of this type for this slot, with every default. Only `effect` and `type` are present. */
void effect_init(struct effect *effect, int slot, enum effect_type type);
/* Returns a mask of the parameters that differ between two effects of one type. */
uint64_t effect_differences(const struct effect *a, const struct effect *b);

/* The `reverb` message is a short way to set slot 0. These turn it into an `effect` message, and back. Going
 * back loses what only `effect` can say, and an effect that is no reverb becomes the preset `off`. */
void effect_from_reverb(struct effect *effect, const struct reverb_args *reverb);
void effect_to_reverb(const struct effect *effect, struct reverb_args *reverb);

/* Returns the preset of a reverb, or PRESET_OFF for an effect of another type. */
static inline int32_t effect_preset(const struct effect *effect)
{
    return effect->args.type == EFFECT_REVERB ? effect->parameters.reverb.preset : PRESET_OFF;
}
