#include "daemon/scene/snapshot.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/hearing/zone_mix.h"
#include "daemon/scene/space.h"
#include "daemon/scene/trims.h"
#include "daemon/scene/voice_clock.h"

#include <string.h>

/* This is the work of finding one voice's peak. */
enum { WORK_PEAK = 24 };

/* Unrelated sounds add up by their power, so a channel's level is the root of a sum of squares. */
static void add_power(float *powers, uint64_t channels, float level)
{
    while (channels)
        powers[mask_take(&channels)] += level * level;
}

void snapshot_of_world(const struct scene *scene, const struct world *world,
                       float (*peak_of)(const struct voice *voice, double place),
                       struct world_snapshot *snapshot)
{
    *snapshot = (struct world_snapshot){.id = world->id,
                                        .voices = world->columns.count,
                                        .real = world->real_count,
                                        .audible = world->audible_count,
                                        .share = world->quota,
                                        .paused = world->paused,
                                        .duck = world->duck,
                                        .totals = world->totals};
    float powers[LIMIT_CHANNELS] = {0};
    LIST_EACH (link, &world->real) {
        const struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        float level = voice->sound.level * peak_of(voice, voice_place(voice, scene->now));
        snapshot->level += level * level;
        add_power(powers, world->channels[voice->args.channel].ancestry, level);
    }
    snapshot->level = sqrtf(snapshot->level);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const struct channel *channel = &world->channels[number];
        snapshot->channels[number] =
            (struct channel_snapshot){.voices = channel->group.count,
                                      .gain = channel->gain,
                                      .own_gain = channel_gain_fade(channel, scene->time_s)->to,
                                      .duck = channel->duck,
                                      .level = sqrtf(powers[number])};
    }
}

static int find_metered(const struct meter_request *request, uint64_t id)
{
    for (int i = 0; i < request->voice_count; i++)
        if (request->voices[i] == id)
            return i;
    return -1;
}

void snapshot_of_levels(struct scene *scene, const struct world *world,
                        float (*peak_of)(const struct voice *voice, double place),
                        struct meter_levels *levels)
{
    const struct meter_request *request = &world->meter;
    *levels = (struct meter_levels){0};
    memcpy(levels->voice_ids, request->voices, sizeof levels->voice_ids);
    if (!request->channels && !request->voice_count)
        return;
    budget_charge(scene, world->real_count);
    LIST_EACH (link, &world->real) {
        const struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        uint64_t channels = world->channels[voice->args.channel].ancestry & request->channels;
        int index = find_metered(request, voice->args.voice);
        if (!channels && index < 0)
            continue;
        budget_charge(scene, WORK_PEAK);
        float peak = peak_of(voice, voice_place(voice, scene->now));
        add_power(levels->channels, channels, voice->sound.own_level * peak);
        if (index >= 0)
            levels->voices[index] = peak;
    }
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        levels->channels[number] = sqrtf(levels->channels[number]);
}

static const char *why_paused(const struct world *world, const struct voice *voice)
{
    if (voice->args.paused)
        return "the voice is paused";
    bool by_channel = world->tree.paused & world->channels[voice->args.channel].ancestry;
    return by_channel ? "its channel is paused" : "the world is paused";
}

static const char *why_quiet(const struct channel *channel, const struct levels *levels)
{
    const struct {
        float factor;
        const char *why;
    } causes[] = {
        {levels->client, "the operator has turned its client down"},
        {levels->trim, "the operator has trimmed its channel down"},
        {levels->voice, "its own gain is too low"},
        {levels->channel, "its channel or the mix state is turned down"},
        {levels->cull, "it is beyond its cull distance"},
        {levels->distance, "it is too far away"},
        {levels->fade, "it has faded out, or not yet in"},
        {levels->direct, "its direct sound is turned down, and it feeds no effect"},
        {levels->clamp, "its max_gain is too low"},
        {levels->duck, "it is ducked"},
        {levels->cone, "it faces away"},
        {greater(levels->dry, channel->treatment.wet), "its channel's dry and wet are both turned down"}};
    size_t worst = 0;
    for (size_t i = 1; i < sizeof causes / sizeof *causes; i++)
        worst = causes[i].factor < causes[worst].factor ? i : worst;
    return causes[worst].why;
}

static const char *why_unheard(const struct world *world, const struct voice *voice,
                               const struct voice_snapshot *snapshot, float level)
{
    static const char *const holds[] = {[HOLD_LOADING] = "its sound is still loading",
                                        [HOLD_FOLLOWING] = "it waits for another voice to end",
                                        [HOLD_CUED] = "it waits for another voice's beat",
                                        [HOLD_SCHEDULED] = "its start time has not come",
                                        [HOLD_STARVED] = "its stream has run out of data"};
    if (voice->hold == HOLD_PAUSED)
        return why_paused(world, voice);
    if (!list_is_empty(&voice->work_link) && !voice_has_started(voice) && voice->media.format &&
        voice->hold == HOLD_LOADING)
        return "it starts with the next block";
    if (voice->hold != HOLD_NONE)
        return holds[voice->hold];
    const char *silenced = trims_why_silent(world, voice->args.channel);
    if (silenced)
        return silenced;
    if (level < AUDIBLE_FLOOR && !(voice->source && snapshot->send_count))
        return why_quiet(&world->channels[voice->args.channel], &snapshot->levels);
    return voice->source ? NULL : "other voices matter more, and its client's share of sources is used up";
}

static double next_channel_fade_s(const struct scene *scene, const struct voice *voice)
{
    const struct channel *channels = voice->world->channels;
    double next_s = INFINITY;
    for (uint64_t ancestry = channels[voice->args.channel].ancestry; ancestry;) {
        double start_s = channels[mask_take(&ancestry)].fades[channel_fade_index(CHANNEL_gain)].start_s;
        next_s = start_s > scene_block_end_s(scene) ? fmin(next_s, start_s) : next_s;
    }
    return next_s;
}

static void describe_music(const struct scene *scene, const struct voice *voice, struct music_snapshot *music)
{
    const struct schedule *schedule = voice->schedule;
    *music = (struct music_snapshot){.tempo = voice->args.tempo, .beats = voice->args.beats, .beat = -1};
    if (music->tempo > 0 && voice->media.format) {
        struct beat_grid grid = voice_beat_grid(voice);
        music->beat = beat_number_at(&grid, voice_offset_s(scene, voice) * voice->media.format->rate);
    }
    if (HAS(&voice->args, VOICE_at) && voice->start_frame > (double)scene->now)
        music->cues[CUE_START] = (struct cue_plan){.serial = 1, .at_s = voice_start_s(scene, voice)};
    music->channel_fade_s = next_channel_fade_s(scene, voice);
    for (uint64_t slots = schedule ? schedule->pending : 0; slots;) {
        int slot = mask_take(&slots);
        struct cue_plan *shown = &music->cues[MIN(slot, FIRST_FADE_CUE)];
        music->fade_count += slot >= FIRST_FADE_CUE;
        if (!shown->serial || schedule->cues[slot].plan.serial < shown->serial) {
            *shown = schedule->cues[slot].plan;
            shown->at_s += schedule->lag_s;
        }
    }
}

static void describe(const struct scene *scene, const struct voice *voice, struct voice_snapshot *snapshot)
{
    const struct world *world = voice->world;
    const struct format *format = voice->media.format;
    *snapshot = (struct voice_snapshot){
        .world = world->id,
        .id = voice->args.voice,
        .state = voice_state(voice),
        .positioned = voice->args.position.set,
        .priority = voice->args.priority,
        .listener = world->listeners.is_split ? space_listener(world, voice) : -1,
        .distance = space_distance(world, voice),
        .speed = format ? (float)(voice->step * scene->config.rate / format->rate) : 0,
        .offset_s = voice_offset_s(scene, voice)};
    struct sound sound;
    if (voice->source)
        space_compute_sound(world, voice, scene->time_s, &snapshot->levels, &sound);
    else
        space_estimate_sound(world, voice, scene->time_s, &snapshot->levels, &sound);
    float cut = voice->schedule ? cut_gain(&voice->schedule->cut, (double)scene->now) : 1;
    snapshot->levels.fade *= cut;
    snapshot->loudness = sound.dry * cut;
    describe_music(scene, voice, &snapshot->music);
    snapshot->spread = sound.spread;
    snapshot->width = sound.width;
    snapshot->lowpass_hz = sound.lowpass_hz;
    snapshot->highpass_hz = sound.highpass_hz;
    snapshot->dropped_slot = sound_first_slot(sound.dropped_effects);
    snapshot->denied_slot = sound_first_slot(sound.fed_effects & world->denied_effects);
    for (int i = 0; i < sound.send_count; i++)
        if (world->effects[sound.sends[i].effect].is_on)
            snapshot->sends[snapshot->send_count++] = sound.sends[i];
    for (int i = 0; i < snapshot->send_count; i++) {
        int effect = snapshot->sends[i].effect;
        snapshot->zones[i].id = effect < LIMIT_EFFECTS ? 0 : zone_mix_source(world, voice, effect);
        snapshot->zones[i].preset = effect_preset(&world->effects[effect].effect);
    }
    snapshot->why = why_unheard(world, voice, snapshot, sound.level * cut);
}

int snapshot_of_voices(const struct scene *scene, uint64_t only, struct voice_snapshot *voices)
{
    int count = 0;
    for (int round = 0; round < 3; round++)
        LIST_EACH (link, &scene->worlds) {
            const struct world *world = CONTAINER(link, struct world, link);
            if (only && world->id != only)
                continue;
            if (round == 0)
                LIST_EACH (real, &world->real)
                    if (count < SNAPSHOT_VOICES)
                        describe(scene, CONTAINER(real, struct voice, ranking_link), &voices[count++]);
            for (int row = 0; round > 0 && row < world->columns.count && count < SNAPSHOT_VOICES; row++)
                if ((world->columns.loudness[row] >= AUDIBLE_FLOOR) == (round == 1) &&
                    !world->columns.voice[row]->source)
                    describe(scene, world->columns.voice[row], &voices[count++]);
        }
    return count;
}
