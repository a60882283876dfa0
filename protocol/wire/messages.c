#include "protocol/wire/messages.h"

#include "protocol/base/rounding.h"

#define X(constant, word) word,
const char *const hrtf_words[] = {HRTF_MODES(X) NULL};
const char *const sample_format_words[] = {SAMPLE_FORMATS(X) NULL};
const char *const virtual_words[] = {VIRTUAL_POLICIES(X) NULL};
const char *const fade_shape_words[] = {FADE_SHAPES(X) NULL};
const char *const steal_words[] = {STEAL_POLICIES(X) NULL};
const char *const voice_state_words[] = {VOICE_STATES(X) NULL};
const char *const end_reason_words[] = {END_REASONS(X) NULL};
const char *const preset_words[] = {"off", REVERB_PRESETS(X) NULL};
#undef X

#define X(name, ...) #name,
const char *const method_words[] = {METHODS(X) NULL};
const char *const event_words[] = {EVENTS(X) NULL};
#undef X

#define X(name, traits, ...) traits,
const unsigned method_traits[METHOD_COUNT] = {METHODS(X)};
#undef X

#define TABLE_ROW(record, member, kind, text, ...) \
    {.name = #member,                              \
     .name_length = sizeof #member - 1,            \
     .meaning = text,                              \
     .type = FIELD_##kind,                         \
     .offset = offsetof(struct record, member),    \
     .size = sizeof(CTYPE_##kind),                 \
     __VA_ARGS__},

#define TABLE_DEFINE(name, prefix, list)                                           \
    _Static_assert(prefix##_FIELD_COUNT <= 64, "the presence mask has 64 bits");   \
    static const struct field name##_fields[] = {list(TABLE_ROW, name##_args)};    \
    const struct table name##_table = {#name, name##_fields, prefix##_FIELD_COUNT, \
                                       sizeof(struct name##_args)};

TABLE_DEFINE(voice, VOICE, VOICE_FIELDS)
TABLE_DEFINE(channel, CHANNEL, CHANNEL_FIELDS)
TABLE_DEFINE(listener, LISTENER, LISTENER_FIELDS)
TABLE_DEFINE(reverb, REVERB, REVERB_FIELDS)
MESSAGE_TABLES(TABLE_DEFINE)

bool listener_check(const struct listener_args *listener, struct fault *fault)
{
    struct vec3 forward = vec3_unit(listener->forward), up = vec3_unit(listener->up);
    if (vec3_length(forward) == 0)
        return fault_set(fault, FAULT_INVALID, "forward: a zero vector has no direction");
    if (vec3_length(up) == 0)
        return fault_set(fault, FAULT_INVALID, "up: a zero vector has no direction");
    if (vec3_length(vec3_cross(forward, up)) < 1e-6f)
        return fault_set(fault, FAULT_INVALID,
                         "up: it is parallel to forward, which leaves no left and right");
    return true;
}

bool loop_points_check(int64_t loop_start, int64_t loop_end, struct fault *fault)
{
    if (loop_end == 0 || loop_start < loop_end)
        return true;
    return fault_set(fault, FAULT_INVALID, "loop_end: %lld is not after loop_start, %lld",
                     (long long)loop_end, (long long)loop_start);
}

int64_t queue_frames(double queue_s, int rate)
{
    return round_nearest(queue_s * rate);
}

size_t frame_bytes(enum sample_format format, int channels)
{
    return (size_t)channels * (format == SAMPLES_S16 ? 2 : 4);
}
