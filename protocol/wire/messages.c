#include "protocol/wire/messages.h"

#include <sys/param.h>

#define X(constant, word) word,
const char *const hrtf_words[] = {HRTF_MODES(X) NULL};
const char *const sample_format_words[] = {SAMPLE_FORMATS(X) NULL};
const char *const virtual_words[] = {VIRTUAL_POLICIES(X) NULL};
const char *const fade_shape_words[] = {FADE_SHAPES(X) NULL};
const char *const distance_model_words[] = {DISTANCE_MODELS(X) NULL};
const char *const quantize_words[] = {QUANTIZE_UNITS(X) NULL};
const char *const fade_property_words[] = {FADE_PROPERTIES(X) NULL};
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

TABLE_DEFINE(voice, VOICE, VOICE_FIELDS)
TABLE_DEFINE(channel, CHANNEL, CHANNEL_FIELDS)
TABLE_DEFINE(listener, LISTENER, LISTENER_FIELDS)
TABLE_DEFINE(send, SEND, SEND_FIELDS)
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

bool channel_args_check(const struct channel_tree *tree, const struct channel_args *args, struct fault *fault)
{
    if (HAS(args, CHANNEL_parent) && (channel_ancestry(tree, args->parent) & BIT(args->channel)))
        return fault_set(fault, FAULT_INVALID, "parent: channel %d cannot be part of %d, which is part of it",
                         (int)args->channel, (int)args->parent);
    return true;
}

void channel_args_apply(struct channel_tree *tree, const struct channel_args *args)
{
    if (HAS(args, CHANNEL_parent))
        tree->parents[args->channel] = (int8_t)args->parent;
    if (HAS(args, CHANNEL_paused))
        tree->paused = mask_with(tree->paused, args->channel, args->paused);
    if (HAS(args, CHANNEL_pausable))
        tree->unpausable = mask_with(tree->unpausable, args->channel, !args->pausable);
}

int fade_property_field(enum fade_property property)
{
    static const int fields[] = {
        [PROPERTY_GAIN] = VOICE_gain, [PROPERTY_PITCH] = VOICE_pitch, [PROPERTY_PAN] = VOICE_pan};
    return fields[property];
}

bool schedule_check(const struct schedule_args *args, struct fault *fault)
{
    struct voice_args voice = {0};
    int field = fade_property_field((enum fade_property)args->property);
    table_set_float(&voice_table, &voice, field, args->value);
    return table_check(&voice_table, &voice, BIT(field), fault);
}

bool scheduled_fades_fault(struct fault *fault)
{
    return fault_set(fault, FAULT_QUOTA, "voice: it may have at most %d scheduled fades",
                     LIMIT_SCHEDULED_FADES);
}

bool start_moment_check(const struct voice_args *args, struct fault *fault)
{
    return !HAS(args, VOICE_sync) || (!HAS(args, VOICE_at) && !args->after) ||
           fault_set(fault, FAULT_INVALID, "sync: a start cannot also wait for %s",
                     args->after ? "after" : "at");
}

bool queued_clip_check(int rate, int channels, int queue_rate, int queue_channels, struct fault *fault)
{
    return (rate == queue_rate && channels == queue_channels) ||
           fault_set(fault, FAULT_INVALID,
                     "clip: it has a rate of %d and %d channels, but its queue has %d and %d", rate, channels,
                     queue_rate, queue_channels);
}

bool duck_check(const struct duck_args *duck, struct fault *fault)
{
    return duck->channel != duck->by || fault_set(fault, FAULT_INVALID, "by: a channel cannot duck itself");
}

bool variations_read(struct variation *variation, const struct variations_args *args, size_t count,
                     struct fault *fault)
{
    if (count < 1 || count > LIMIT_VARIATIONS)
        return fault_set(fault, FAULT_INVALID, "clips: a set has 1 to %d, not %zu", LIMIT_VARIATIONS, count);
    if (args->gain_max < args->gain_min)
        return fault_set(fault, FAULT_INVALID, "gain_max: it is below gain_min");
    if (args->pitch_max < args->pitch_min)
        return fault_set(fault, FAULT_INVALID, "pitch_max: it is below pitch_min");
    *variation = (struct variation){.random = (uint64_t)args->seed,
                                    .count = (int)count,
                                    .last = -1,
                                    .gain_min = args->gain_min,
                                    .gain_max = args->gain_max,
                                    .pitch_min = args->pitch_min,
                                    .pitch_max = args->pitch_max};
    return true;
}

static float within_range(int voice_field, float value)
{
    const struct field *field = &voice_table.fields[voice_field];
    return MIN(MAX(value, (float)field->min), (float)field->max);
}

int variations_draw(struct variation *variation, struct voice_args *voice)
{
    struct draw draw = variation_draw(variation);
    PUT(voice, VOICE, gain_scale, within_range(VOICE_gain_scale, voice->gain_scale * draw.gain));
    PUT(voice, VOICE, pitch_scale, within_range(VOICE_pitch_scale, voice->pitch_scale * draw.pitch));
    return draw.clip;
}

size_t frame_bytes(enum sample_format format, int channels)
{
    return (size_t)channels * (format == SAMPLES_S16 ? 2 : 4);
}
