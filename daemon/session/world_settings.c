#include "daemon/session/world_settings.h"

#include "daemon/base/reverb_presets.h"

#include <stdlib.h>

/* Changing the mix state or a channel's parent makes the audio thread visit every channel. */
enum { STATE_COST = 16, NESTING_COST = 4 };
enum { EFFECT_COST = 2 };

struct world_settings {
    struct command_batches *batches;
    struct listener_args listeners[LIMIT_LISTENERS];
    uint64_t duck_rules[LIMIT_CHANNELS]; /* For each channel, one bit for each channel that lowers it. */
    int duck_count;
    struct world_summary summary;
};

struct world_settings *world_settings_open(struct command_batches *batches)
{
    struct world_settings *settings = calloc(1, sizeof *settings);
    if (settings) {
        settings->batches = batches;
        for (int index = 0; index < LIMIT_LISTENERS; index++)
            table_init(&listener_table, &settings->listeners[index]);
        channel_tree_init(&settings->summary.channels);
        for (int slot = 0; slot < LIMIT_EFFECTS; slot++)
            effect_init(&settings->summary.effects[slot], slot, EFFECT_NONE);
    }
    return settings;
}

void world_settings_free(struct world_settings *settings)
{
    free(settings);
}

const struct world_summary *world_settings_summary(const struct world_settings *settings)
{
    return &settings->summary;
}

bool world_settings_listener(struct world_settings *settings, struct request *request)
{
    struct listener_args change;
    if (!UNPACK(request, listener, &change))
        return false;
    struct listener_args listener = settings->listeners[change.index];
    table_copy(&listener_table, &listener, &change, change.present);
    if (!listener_check(&listener, &request->fault) ||
        !command_batch_reserve(settings->batches, sizeof listener, &request->fault))
        return false;
    settings->listeners[change.index] = listener;
    COMMAND_BATCH_ADD(settings->batches, listener, NULL, listener, 2);
    return true;
}

/* A new type, or a reverb's preset, first resets the parameters. */
static void apply_parameters(struct effect *effect, const struct effect *change)
{
    const struct eax_reverb_args *reverb = &change->parameters.reverb;
    bool is_reverb = change->args.type == EFFECT_REVERB, has_type = HAS(&change->args, EFFECT_type);
    bool has_preset = is_reverb && HAS(reverb, EAX_REVERB_preset);
    if (has_preset && reverb->preset == PRESET_OFF) {
        effect->args.type = EFFECT_NONE;
        return;
    }
    effect->args.type = change->args.type;
    if (is_reverb && (has_type || has_preset))
        reverb_preset_expand(&effect->parameters.reverb, has_preset ? reverb->preset : PRESET_GENERIC);
    else if (has_type)
        table_init(effect_parameter_table(effect), &effect->parameters);
    table_copy(effect_parameter_table(effect), &effect->parameters, &change->parameters,
               change->parameters.present);
}

void world_settings_apply_effect(struct effect *effect, const struct effect *change)
{
    apply_parameters(effect, change);
    effect->args.present = 0;
    effect->args.fade = change->args.fade;
    table_copy(&effect_table, &effect->args, &change->args, change->args.present & ~BIT(EFFECT_type));
}

static bool change_effect(struct world_settings *settings, struct request *request,
                          const struct effect *change)
{
    struct effect *effect = &settings->summary.effects[change->args.effect];
    if (!command_batch_reserve(settings->batches, sizeof *effect, &request->fault))
        return false;
    world_settings_apply_effect(effect, change);
    COMMAND_BATCH_ADD(settings->batches, effect, NULL, *effect, EFFECT_COST);
    return true;
}

bool world_settings_effect(struct world_settings *settings, struct request *request)
{
    struct effect change;
    if (!UNPACK(request, effect, &change.args))
        return false;
    if (!HAS(&change.args, EFFECT_type))
        change.args.type = settings->summary.effects[change.args.effect].args.type;
    return unpack_record(effect_parameter_table(&change), request->args, &change.parameters,
                         &request->fault) &&
           change_effect(settings, request, &change);
}

/* A message that gives a parameter or a preset turns the reverb on, if slot 0 has none. */
bool world_settings_reverb(struct world_settings *settings, struct request *request)
{
    struct reverb_args reverb;
    struct effect change;
    if (!UNPACK(request, reverb, &reverb))
        return false;
    effect_from_reverb(&change, &reverb);
    int32_t type = settings->summary.effects[0].args.type;
    if (type == EFFECT_REVERB || !change.parameters.present) {
        change.args.type = type;
        change.args.present &= ~BIT(EFFECT_type);
    }
    return change_effect(settings, request, &change);
}

bool world_settings_hrtf(struct world_settings *settings, struct request *request)
{
    struct wish_args wish;
    if (!UNPACK(request, wish, &wish) ||
        !command_batch_reserve(settings->batches, sizeof wish, &request->fault))
        return false;
    COMMAND_BATCH_ADD(settings->batches, hrtf, NULL, wish, 1);
    return true;
}

bool world_settings_channel(struct world_settings *settings, struct request *request)
{
    struct world_summary *summary = &settings->summary;
    struct channel_args args;
    if (!UNPACK(request, channel, &args) || !channel_args_check(&summary->channels, &args, &request->fault) ||
        !command_batch_reserve(settings->batches, sizeof args, &request->fault))
        return false;
    if (HAS(&args, CHANNEL_name))
        memcpy(summary->channel_names[args.channel], args.name, sizeof args.name);
    channel_args_apply(&summary->channels, &args);
    BACKDATE_FADE(request, &args, CHANNEL);
    COMMAND_BATCH_ADD(settings->batches, channel, NULL, args, HAS(&args, CHANNEL_parent) ? NESTING_COST : 2);
    return true;
}

static bool read_gains(struct request *request, const msgpack_object_array *list, float *gains)
{
    const struct field *range = &channel_table.fields[CHANNEL_gain];
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        gains[number] = 1;
    for (uint32_t i = 0; i < list->size; i++) {
        double pair[2];
        if (!unpack_numbers(&list->ptr[i], pair, 2))
            return REFUSE(request, INVALID, "gains: each must be [channel, factor]");
        if (!(pair[0] >= 0 && pair[0] < LIMIT_CHANNELS) || pair[0] != floor(pair[0]))
            return REFUSE(request, INVALID, "gains: %g is not a channel from 0 to %d", pair[0],
                          LIMIT_CHANNELS - 1);
        if (!(pair[1] >= range->min && pair[1] <= range->max))
            return REFUSE(request, INVALID, "gains: %g is not between %g and %g", pair[1], range->min,
                          range->max);
        gains[(int)pair[0]] = (float)pair[1];
    }
    return true;
}

bool world_settings_state(struct world_settings *settings, struct request *request)
{
    struct state_command state = {0};
    struct state_args *args = &state.args;
    if (!UNPACK(request, state, args) ||
        (args->gains && !read_gains(request, &args->gains->via.array, state.gains)) ||
        !command_batch_reserve(settings->batches, sizeof state, &request->fault))
        return false;
    BACKDATE_FADE(request, args, STATE);
    COMMAND_BATCH_ADD(settings->batches, state, NULL, state, STATE_COST);
    return true;
}

bool world_settings_duck(struct world_settings *settings, struct request *request)
{
    struct duck_args args;
    if (!UNPACK(request, duck, &args) || !duck_check(&args, &request->fault) ||
        !command_batch_reserve(settings->batches, sizeof args, &request->fault))
        return false;
    /* A gain of 1 removes the rule, so the count can go up, go down or stay. */
    uint64_t *rules = &settings->duck_rules[args.channel];
    int change = (args.gain < 1) - ((*rules & BIT(args.by)) != 0);
    if (settings->duck_count + change > LIMIT_DUCKS)
        return REFUSE(request, QUOTA, "channel: a client may have at most %d ducking rules", LIMIT_DUCKS);
    settings->duck_count += change;
    *rules ^= change ? BIT(args.by) : 0;
    COMMAND_BATCH_ADD(settings->batches, duck, NULL, args, 2);
    return true;
}
