#include "daemon/control/status.h"

#include "daemon/base/realtime.h"
#include "daemon/control/desk.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <unistd.h>

struct status {
    struct status_sources sources;
    double started_s;
};

struct status *status_open(const struct status_sources *sources)
{
    struct status *status = malloc(sizeof *status);
    if (status)
        *status = (struct status){.sources = *sources, .started_s = monotonic_s()};
    return status;
}

void status_free(struct status *status)
{
    free(status);
}

/* A MessagePack map or array that is being written. It counts its entries, and close_map fills the count in.
 */
struct map {
    struct buffer *out;
    size_t opened, count;
};

static struct map open_map(struct buffer *out)
{
    return (struct map){out, pack_open_map(out), 0};
}

static struct map open_array(struct buffer *out)
{
    return (struct map){out, pack_open_array(out), 0};
}

static void close_map(const struct map *map)
{
    pack_close(map->out, map->opened, map->count);
}

static struct buffer *item(struct map *array)
{
    array->count++;
    return array->out;
}

static struct buffer *key(struct map *map, const char *name)
{
    pack_string(item(map), name);
    return map->out;
}

static void text_or_nil(struct buffer *out, const char *text)
{
    if (text && *text)
        pack_string(out, text);
    else
        pack_nil(out);
}

static const char *const kind_words[] = {[KIND_ONE_SHOT] = "one-shot",
                                         [KIND_LOOP] = "loop",
                                         [KIND_FILE_STREAM] = "file stream",
                                         [KIND_FED_STREAM] = "fed stream"};

/* Returns NULL if the client has gone since the snapshot, or if the asker may not see it. */
static struct client *find_client(const struct status_sources *sources, const struct identity *asker,
                                  uint64_t id)
{
    if (!asker->is_operator && asker->id != id)
        return NULL;
    LIST_EACH (link, sources->clients)
        if (client_identity(client_of_link(link))->id == id)
            return client_of_link(link);
    return NULL;
}

static void pack_totals(struct map *map, const struct voice_totals *totals)
{
    pack_id(key(map, "started"), totals->started);
    for (int reason = 0; reason < END_REASON_COUNT; reason++)
        if (reason != END_INTERRUPTED) /* Only the library ends voices for this reason. */
            pack_id(key(map, end_reason_words[reason]), totals->ended[reason]);
}

static void pack_volume(struct map *map, struct volume volume)
{
    pack_float(key(map, "volume"), volume.gain);
    pack_bool(key(map, "muted"), volume.muted);
}

static void pack_channels(struct buffer *out, const struct world_summary *settings,
                          const struct world_snapshot *world, const struct trims *trims)
{
    struct map list = open_array(out);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const struct channel_snapshot *channel = &world->channels[number];
        const char *name = settings->channel_names[number];
        bool is_trimmed = trims->trimmed & BIT(number);
        if (!*name && !is_trimmed && !channel->voices && channel->gain == 1 && channel->level == 0)
            continue;
        struct map map = open_map(item(&list));
        pack_int(key(&map, "channel"), number);
        pack_string(key(&map, "name"), name);
        pack_int(key(&map, "parent"), settings->channels.parents[number]);
        pack_int(key(&map, "voices"), channel->voices);
        pack_float(key(&map, "gain"), channel->gain);
        pack_float(key(&map, "own_gain"), channel->own_gain);
        pack_float(key(&map, "trim"), is_trimmed ? trims->gains[number] : 1);
        pack_bool(key(&map, "muted"), trims->muted & BIT(number));
        pack_bool(key(&map, "solo"), trims->soloed & BIT(number));
        pack_float(key(&map, "duck"), channel->duck);
        pack_float(key(&map, "level"), channel->level);
        pack_bool(key(&map, "paused"), settings->channels.paused & BIT(number));
        close_map(&map);
    }
    close_map(&list);
}

static void pack_effects(struct buffer *out, const struct effect *effects)
{
    struct map list = open_array(out);
    for (const struct effect *effect = effects; effect < effects + LIMIT_EFFECTS; effect++) {
        const struct table *table = effect_parameter_table(effect);
        uint64_t settings = BIT(EFFECT_effect) | BIT(EFFECT_type) | BIT(EFFECT_gain) | BIT(EFFECT_auto_send);
        if (effect->args.type == EFFECT_NONE)
            continue;
        pack_map(item(&list), mask_count(settings) + (size_t)table->count);
        pack_fields(out, &effect_table, &effect->args, settings);
        pack_fields(out, table, &effect->parameters, BIT(table->count) - 1);
    }
    close_map(&list);
}

static void pack_client(struct buffer *out, const struct status_sources *sources, const struct client *client,
                        const struct world_snapshot *world, const struct submix_status *submix)
{
    const struct identity *identity = client_identity(client);
    struct session_summary session = session_summarize(client_session(client));
    struct map map = open_map(out);
    pack_id(key(&map, "id"), identity->id);
    pack_string(key(&map, "name"), identity->name);
    pack_int(key(&map, "pid"), identity->pid);
    struct map voices = open_map(key(&map, "voices"));
    pack_int(key(&voices, "real"), world->real);
    pack_int(key(&voices, "virtual"), world->voices - world->real);
    pack_int(key(&voices, "audible"), world->audible);
    pack_totals(&voices, &world->totals);
    close_map(&voices);
    pack_int(key(&map, "clips"), session.clips);
    pack_int(key(&map, "streams"), session.streams);
    pack_int(key(&map, "loading"), session.loads);
    pack_int(key(&map, "memory_bytes"), session.memory_bytes);
    pack_volume(&map, settings_volume(sources->settings, identity->name));
    pack_float(key(&map, "duck"), world->duck);
    pack_float(key(&map, "level"), world->level);
    pack_float(key(&map, "peak"), submix->peak);
    meters_pack(sources->meters, key(&map, "loudness"), client);
    pack_float(key(&map, "limiter"), submix->limiter_gain);
    pack_bool(key(&map, "hrtf"), submix->hrtf);
    pack_bool(key(&map, "shared"), submix->shared);
    pack_bool(key(&map, "paused"), world->paused);
    pack_string(key(&map, "reverb"), preset_words[effect_preset(&session.world->effects[0])]);
    pack_effects(key(&map, "effects"), session.world->effects);
    pack_int(key(&map, "zones"), session.zones);
    struct trims trims = desk_trims_of(sources->settings, identity->name);
    pack_channels(key(&map, "channels"), session.world, world, &trims);
    close_map(&map);
}

static void pack_output(struct buffer *out, const struct status_sources *sources,
                        const struct output_status *status)
{
    static const char *const kinds[] = {
        [OUTPUT_DEVICE] = "device", [OUTPUT_NULL] = "null", [OUTPUT_FILE] = "file"};
    static const char *const states[] = {[OUTPUT_OPENING] = "opening",
                                         [OUTPUT_PLAYING] = "playing",
                                         [OUTPUT_SUSPENDED] = "resting",
                                         [OUTPUT_ABSENT] = "absent"};
    const struct options *options = sources->options;
    struct map map = open_map(out);
    pack_string(key(&map, "kind"), kinds[options->output]);
    pack_string(key(&map, "state"), states[status->state]);
    text_or_nil(key(&map, "device"), status->device);
    text_or_nil(key(&map, "wanted"), settings_device(sources->settings));
    text_or_nil(key(&map, "problem"), status->problem);
    pack_int(key(&map, "rate"), options->rate);
    pack_int(key(&map, "channels"), options->channels);
    pack_int(key(&map, "block"), options->block_frames);
    pack_int(key(&map, "queue"), status->queue_blocks);
    pack_double(key(&map, "latency"), status->latency_s);
    text_or_nil(key(&map, "backend"), status->backend ? status->backend : "");
    pack_int(key(&map, "period"), status->period_frames);
    pack_int(key(&map, "device_channels"), status->device_channels);
    pack_id(key(&map, "xruns"), status->xruns);
    close_map(&map);
}

static void pack_realtime(struct map *map)
{
    struct realtime_status realtime;
    realtime_read_status(&realtime);
    pack_bool(key(map, "realtime"), realtime.way);
    text_or_nil(key(map, "realtime_from"), realtime.way);
    text_or_nil(key(map, "realtime_problem"), realtime.problem);
    pack_int(key(map, "locked_bytes"), realtime.locked_bytes);
}

static void pack_mixer(struct buffer *out, const struct status_sources *sources, const struct job *job)
{
    const struct mixer_status *mixer = &job->mixer;
    struct map map = open_map(out);
    pack_float(key(&map, "load"), job->load);
    pack_int(key(&map, "cap"), job->cap);
    pack_id(key(&map, "sheddings"), job->sheddings);
    pack_id(key(&map, "stalls"), job->skips);
    pack_int(key(&map, "work_budget"), job->work_budget);
    pack_int(key(&map, "work_high_water"), job->work_high_water);
    pack_float(key(&map, "peak"), mixer->peak);
    meters_pack(sources->meters, key(&map, "loudness"), NULL);
    pack_float(key(&map, "limiter"), mixer->limiter_gain);
    pack_id(key(&map, "limited_blocks"), mixer->limited_blocks);
    pack_int(key(&map, "reverbs"), mixer->reverbs);
    pack_int(key(&map, "effects"), mixer->effects);
    pack_int(key(&map, "devices"), mixer->devices);
    pack_bool(key(&map, "efx"), mixer->efx);
    pack_realtime(&map);
    pack_string(key(&map, "resampler"), mixer->resampler);
    pack_bool(key(&map, "tiers"), mixer->tiers);
    pack_int(key(&map, "bed_voices"), mixer->bed_voices);
    pack_string(key(&map, "openal"), mixer->openal);
    close_map(&map);
}

static void pack_pool(struct buffer *out, const struct pool_counts *pool)
{
    struct map map = open_map(out);
    pack_int(key(&map, "created"), pool->created);
    pack_int(key(&map, "in_use"), pool->in_use);
    pack_int(key(&map, "high_water"), pool->high_water);
    pack_id(key(&map, "reuses"), pool->reuses);
    pack_int(key(&map, "limit"), pool->limit);
    pack_id(key(&map, "waits"), pool->waits);
    pack_id(key(&map, "failures"), pool->failures);
    close_map(&map);
}

static void pack_voice_counts(struct buffer *out, const struct status_sources *sources, const struct job *job)
{
    int all = 0, real = 0, audible = 0;
    for (int i = 0; i < job->count; i++) {
        all += job->worlds[i].voices;
        real += job->worlds[i].real;
        audible += job->worlds[i].audible;
    }
    struct map map = open_map(out);
    pack_int(key(&map, "real"), real);
    pack_int(key(&map, "virtual"), all - real);
    pack_int(key(&map, "audible"), audible);
    pack_int(key(&map, "audible_high_water"), job->audible_high_water);
    pack_int(key(&map, "cap"), sources->options->voices);
    pack_totals(&map, &job->totals);
    close_map(&map);
}

static void pack_sandbox(struct buffer *out, struct decoder_pool *decoders)
{
    struct sandbox_status sandbox = decoder_pool_status(decoders);
    struct map map = open_map(out);
    pack_bool(key(&map, "active"), !*sandbox.problem);
    text_or_nil(key(&map, "problem"), sandbox.problem);
    pack_int(key(&map, "processes"), sandbox.processes);
    close_map(&map);
}

static void pack_disconnected(struct buffer *out, const struct state *saved, const struct identity *asker)
{
    struct map list = open_array(out);
    for (const struct ban *ban = saved->bans; ban < saved->bans + saved->ban_count; ban++) {
        if (!asker->is_operator || !desk_ban_holds(ban))
            continue;
        struct map map = open_map(item(&list));
        pack_string(key(&map, "name"), ban->client);
        pack_int(key(&map, "pid"), ban->pid);
        close_map(&map);
    }
    close_map(&list);
}

void status_pack(const struct status *status, struct buffer *out, const struct identity *asker,
                 const struct job *job)
{
    const struct status_sources *sources = &status->sources;
    struct output_status output;
    devices_status(sources->devices, &output);
    struct map map = open_map(out);
    pack_string(key(&map, "version"), FOLEY_RELEASE);
    pack_int(key(&map, "pid"), getpid());
    pack_double(key(&map, "uptime"), monotonic_s() - status->started_s);
    pack_double(key(&map, "clock"), mix_clock_read(sources->clock).clock);
    pack_bool(key(&map, "manual"), sources->options->manual_clock);
    pack_output(key(&map, "output"), sources, &output);
    pack_id(key(&map, "underruns"), output.underruns);
    pack_volume(&map, settings_volume(sources->settings, NULL));
    struct map hrtf = open_map(key(&map, "hrtf"));
    pack_string(key(&hrtf, "setting"), hrtf_words[settings_hrtf(sources->settings)]);
    pack_string(key(&hrtf, "asked"), hrtf_words[job->mixer.hrtf_asked]);
    pack_bool(key(&hrtf, "headphones"), output.headphones);
    pack_bool(key(&hrtf, "active"), job->mixer.hrtf);
    close_map(&hrtf);
    pack_mixer(key(&map, "mixer"), sources, job);
    pack_sandbox(key(&map, "sandbox"), sources->decoders);
    pack_voice_counts(key(&map, "voices"), sources, job);
    pack_pool(key(&map, "pool"), &job->mixer.pool);
    pack_int(key(&map, "memory_bytes"), memory_quota_used(sources->memory));
    pack_id(key(&map, "refused_messages"), *sources->refused_messages);
    struct map clients = open_array(key(&map, "clients"));
    for (int i = 0; i < job->count; i++) {
        const struct client *client = find_client(sources, asker, job->worlds[i].id);
        if (client)
            pack_client(item(&clients), sources, client, &job->worlds[i], &job->submixes[i]);
    }
    close_map(&clients);
    pack_disconnected(key(&map, "disconnected"), settings_saved(sources->settings), asker);
    close_map(&map);
}

static void pack_levels(struct buffer *out, const struct levels *levels)
{
    struct map map = open_map(out);
#define X(name) pack_float(key(&map, #name), levels->name);
    LEVELS(X)
#undef X
    close_map(&map);
}

static void pack_sends(struct buffer *out, const struct voice_snapshot *voice)
{
    pack_array(out, (size_t)voice->send_count);
    for (int i = 0; i < voice->send_count; i++) {
        struct map map = open_map(out);
        if (voice->zones[i].id) {
            pack_id(key(&map, "zone"), voice->zones[i].id);
            pack_string(key(&map, "preset"), preset_words[voice->zones[i].preset]);
        } else {
            pack_int(key(&map, "effect"), voice->sends[i].effect);
        }
        pack_float(key(&map, "gain"), voice->sends[i].gain);
        close_map(&map);
    }
}

static void pack_cue(struct buffer *out, int slot, const struct cue_plan *plan)
{
    struct map map = open_map(out);
    pack_string(key(&map, "what"), slot == CUE_START ? "start" : slot == CUE_STOP ? "stop" : "fade");
    if (slot == FIRST_FADE_CUE)
        pack_string(key(&map, "property"), fade_property_words[plan->property]);
    if (plan->sync) {
        pack_id(key(&map, "sync"), plan->sync);
        pack_string(key(&map, "quantize"), quantize_words[plan->quantize]);
    } else {
        pack_double(key(&map, "at"), plan->at_s);
    }
    close_map(&map);
}

static void pack_channel_fade(struct buffer *out, double at_s)
{
    struct map map = open_map(out);
    pack_string(key(&map, "what"), "channel fade");
    pack_double(key(&map, "at"), at_s);
    close_map(&map);
}

static void pack_music(struct map *map, const struct music_snapshot *music)
{
    if (music->tempo > 0) {
        pack_double(key(map, "tempo"), music->tempo);
        pack_int(key(map, "beats"), music->beats);
    }
    if (music->beat >= 0) {
        pack_int(key(map, "bar"), music->beat / music->beats);
        pack_int(key(map, "beat"), music->beat % music->beats);
    }
    struct map list = open_array(key(map, "scheduled"));
    if (!isinf(music->channel_fade_s))
        pack_channel_fade(item(&list), music->channel_fade_s);
    for (int slot = 0; slot <= FIRST_FADE_CUE; slot++)
        if (music->cues[slot].serial)
            pack_cue(item(&list), slot, &music->cues[slot]);
    close_map(&list);
    pack_int(key(map, "scheduled_fades"), music->fade_count);
}

static void pack_voice(struct buffer *out, const struct identity *client, const struct voice_summary *summary,
                       const struct voice_snapshot *voice)
{
    struct map map = open_map(out);
    pack_string(key(&map, "client"), client->name);
    pack_int(key(&map, "pid"), client->pid);
    pack_id(key(&map, "voice"), summary->id);
    pack_string(key(&map, "name"), summary->input->name);
    pack_int(key(&map, "reloads"), summary->input->reloads);
    pack_string(key(&map, "kind"), kind_words[summary->kind]);
    pack_int(key(&map, "channel"), summary->channel);
    pack_int(key(&map, "priority"), voice->priority);
    pack_string(key(&map, "state"), voice_state_words[voice->state]);
    text_or_nil(key(&map, "why"), voice->why);
    pack_double(key(&map, "offset"), voice->offset_s);
    pack_float(key(&map, "speed"), voice->speed);
    voice->positioned ? pack_float(key(&map, "distance"), voice->distance) : pack_nil(key(&map, "distance"));
    if (voice->positioned && voice->listener >= 0)
        pack_int(key(&map, "listener"), voice->listener);
    pack_float(key(&map, "loudness"), voice->loudness);
    pack_levels(key(&map, "gains"), &voice->levels);
    pack_sends(key(&map, "sends"), voice);
    if (voice->dropped_slot >= 0)
        pack_int(key(&map, "dropped_effect"), voice->dropped_slot);
    if (voice->denied_slot >= 0)
        pack_int(key(&map, "denied_effect"), voice->denied_slot);
    pack_float(key(&map, "lowpass_hz"), voice->lowpass_hz);
    pack_float(key(&map, "highpass_hz"), voice->highpass_hz);
    pack_float(key(&map, "spread"), voice->spread);
    pack_float(key(&map, "width"), voice->width);
    pack_music(&map, &voice->music);
    close_map(&map);
}

void status_pack_voices(const struct status *status, struct buffer *out, const struct identity *asker,
                        const struct job *job)
{
    struct map list = open_array(out);
    struct client *client = NULL;
    for (int i = 0; i < job->count; i++) {
        const struct voice_snapshot *voice = &job->voices[i];
        if (!client || client_identity(client)->id != voice->world)
            client = find_client(&status->sources, asker, voice->world);
        const struct voice_summary *summary =
            client ? session_find_voice(client_session(client), voice->id) : NULL;
        if (summary)
            pack_voice(item(&list), client_identity(client), summary, voice);
    }
    close_map(&list);
}
