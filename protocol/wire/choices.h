/* The choices: fields whose value is one of a few words on the wire, and an enum in C. A new word must go at
 * the end of its list, because the public enums follow the same order. These are constants, for any
 * thread. */
#pragma once

/* Each row is X(constant, word on the wire). */
#define HRTF_MODES(X) X(HRTF_AUTO, "auto") X(HRTF_ON, "on") X(HRTF_OFF, "off")

#define SAMPLE_FORMATS(X) X(SAMPLES_S16, "s16") X(SAMPLES_F32, "f32")

#define VIRTUAL_POLICIES(X) X(VIRTUAL_RUN, "run") X(VIRTUAL_WAIT, "wait") X(VIRTUAL_END, "end")

#define FADE_SHAPES(X) X(SHAPE_LINEAR, "linear") X(SHAPE_POWER, "power")

#define STEAL_POLICIES(X) X(STEAL_NONE, "none") X(STEAL_OLDEST, "oldest") X(STEAL_QUIETEST, "quietest")

#define QUANTIZE_UNITS(X) X(QUANTIZE_BEAT, "beat") X(QUANTIZE_BAR, "bar")

#define FADE_PROPERTIES(X) X(PROPERTY_GAIN, "gain") X(PROPERTY_PITCH, "pitch") X(PROPERTY_PAN, "pan")

#define VOICE_STATES(X) \
    X(STATE_REAL, "real") X(STATE_VIRTUAL, "virtual") X(STATE_PAUSED, "paused") X(STATE_WAITING, "waiting")

/* clang-format off */
#define DISTANCE_MODELS(X) \
    X(MODEL_INVERSE_CLAMPED, "inverse_clamped") X(MODEL_INVERSE, "inverse") X(MODEL_LINEAR, "linear") \
    X(MODEL_LINEAR_CLAMPED, "linear_clamped") X(MODEL_EXPONENT, "exponent") \
    X(MODEL_EXPONENT_CLAMPED, "exponent_clamped") X(MODEL_NONE, "none")

#define END_REASONS(X) \
    X(END_FINISHED, "finished") X(END_STOPPED, "stopped") X(END_STOLEN, "stolen") X(END_REFUSED, "refused") \
    X(END_FAILED, "failed") X(END_CULLED, "culled") X(END_INTERRUPTED, "interrupted") \
    X(END_CANCELLED, "cancelled") X(END_OPERATOR, "operator")

/* Each row is X(name in AL/efx-presets.h, word on the wire). */
#define REVERB_PRESETS(X) \
    X(GENERIC, "generic") X(FOREST, "forest") X(CAVE, "cave") X(PLAIN, "plain") X(ROOM, "room") \
    X(BATHROOM, "bathroom") X(LIVINGROOM, "living_room") X(STONEROOM, "stone_room") \
    X(PADDEDCELL, "padded_cell") X(AUDITORIUM, "auditorium") X(CONCERTHALL, "concert_hall") \
    X(ARENA, "arena") X(HANGAR, "hangar") X(HALLWAY, "hallway") X(CARPETEDHALLWAY, "carpeted_hallway") \
    X(STONECORRIDOR, "stone_corridor") X(ALLEY, "alley") X(CITY, "city") X(MOUNTAINS, "mountains") \
    X(QUARRY, "quarry") X(PARKINGLOT, "parking_lot") X(SEWERPIPE, "sewer_pipe") X(UNDERWATER, "underwater") \
    X(CHAPEL, "chapel")
/* clang-format on */

#define X(constant, word) constant,
enum hrtf_mode { HRTF_MODES(X) };
enum sample_format { SAMPLE_FORMATS(X) };
enum virtual_policy { VIRTUAL_POLICIES(X) };
enum fade_shape { FADE_SHAPES(X) };
enum distance_model { DISTANCE_MODELS(X) };
enum steal_policy { STEAL_POLICIES(X) };
enum quantize { QUANTIZE_UNITS(X) QUANTIZE_COUNT };
enum fade_property { FADE_PROPERTIES(X) };
enum voice_state { VOICE_STATES(X) };
enum end_reason { END_REASONS(X) END_REASON_COUNT };
#undef X

enum { PRESET_OFF, PRESET_GENERIC }; /* the other presets follow in the order of their list */

/* The words, indexed by their enum. Each array ends with NULL. */
extern const char *const hrtf_words[], *const sample_format_words[], *const virtual_words[];
extern const char *const quantize_words[], *const fade_property_words[];
extern const char *const fade_shape_words[], *const steal_words[], *const voice_state_words[];
extern const char *const end_reason_words[], *const preset_words[], *const distance_model_words[];
