#include "daemon/control/status.h"

#include "daemon/session/clips.h"
#include "daemon/session/voices.h"
#include "protocol/base/clock.h"

#include <unistd.h>

/* A map or array that counts its own entries. */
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
    text &&*text ? pack_string(out, text) : pack_nil(out);
}

static const char *const kind_words[] = {"one-shot", "loop", "file stream", "fed stream"};

static struct client *find_client(const struct client *asker, uint64_t id)
{
    LIST_EACH (link, &asker->hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        if (client->id == id && client->connection && (asker->is_operator || client == asker))
            return client;
    }
    return NULL;
}

static void pack_tally(struct map *map, const struct voice_totals *tally)
{
    pack_id(key(map, "started"), tally->started);
    for (int reason = 0; reason < END_INTERRUPTED; reason++)
        pack_id(key(map, end_reason_words[reason]), tally->ended[reason]);
}

static void pack_volume(struct map *map, struct volume volume)
{
    pack_float(key(map, "volume"), volume.gain);
    pack_bool(key(map, "muted"), volume.muted);
}

static void pack_channels(struct buffer *out, const struct client *client, const struct world_snapshot *world)
{
    struct map list = open_array(out);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const struct channel_snapshot *channel = &world->channels[number];
        const char *name = client->channel_names ? client->channel_names[number] : "";
        if (!*name && !channel->voices && channel->gain == 1 && channel->level == 0)
            continue;
        struct map map = open_map(item(&list));
        pack_int(key(&map, "channel"), number);
        pack_string(key(&map, "name"), name);
        pack_int(key(&map, "parent"), client->tree.parents[number]);
        pack_int(key(&map, "voices"), channel->voices);
        pack_float(key(&map, "gain"), channel->gain);
        pack_float(key(&map, "duck"), channel->duck);
        pack_float(key(&map, "level"), channel->level);
        pack_bool(key(&map, "paused"), client->tree.paused & BIT(number));
        close_map(&map);
    }
    close_map(&list);
}

static void pack_client(struct buffer *out, const struct client *client, const struct world_snapshot *world)
{
    struct map map = open_map(out);
    pack_id(key(&map, "id"), client->id);
    pack_string(key(&map, "name"), client->name);
    pack_int(key(&map, "pid"), client->pid);
    struct map voices = open_map(key(&map, "voices"));
    pack_int(key(&voices, "real"), world->real);
    pack_int(key(&voices, "virtual"), world->voices - world->real);
    pack_int(key(&voices, "audible"), world->audible);
    pack_tally(&voices, &world->totals);
    close_map(&voices);
    pack_int(key(&map, "clips"), HASH_COUNT(client->clips));
    pack_int(key(&map, "streams"), client->stream_count);
    pack_int(key(&map, "loading"), client->load_count);
    pack_int(key(&map, "memory_bytes"), client->memory_bytes);
    pack_volume(&map, settings_volume(client->hub->settings, client->name));
    pack_float(key(&map, "duck"), world->duck);
    pack_float(key(&map, "level"), world->level);
    pack_bool(key(&map, "paused"), world->paused);
    pack_string(key(&map, "reverb"), preset_words[client->reverb.preset]);
    pack_channels(key(&map, "channels"), client, world);
    close_map(&map);
}

static void pack_output(struct buffer *out, const struct hub *hub, const struct output_status *status)
{
    static const char *const kinds[] = {"device", "null", "file"};
    static const char *const states[] = {"opening", "playing", "resting", "absent"};
    const struct options *options = hub->options;
    struct map map = open_map(out);
    pack_string(key(&map, "kind"), kinds[options->output]);
    pack_string(key(&map, "state"), states[status->state]);
    text_or_nil(key(&map, "device"), status->device);
    text_or_nil(key(&map, "wanted"), settings_device(hub->settings));
    text_or_nil(key(&map, "problem"), status->problem);
    pack_int(key(&map, "rate"), options->rate);
    pack_int(key(&map, "channels"), options->channels);
    pack_int(key(&map, "block"), options->block_frames);
    pack_int(key(&map, "queue"), status->queue_blocks);
    pack_double(key(&map, "latency"), status->latency_s);
    close_map(&map);
}

static void pack_mixer(struct buffer *out, const struct job *job)
{
    const struct mixer_status *mixer = &job->mixer;
    struct map map = open_map(out);
    pack_float(key(&map, "load"), job->load);
    pack_int(key(&map, "cap"), job->cap);
    pack_id(key(&map, "sheddings"), job->sheddings);
    pack_id(key(&map, "stalls"), job->skips);
    pack_float(key(&map, "peak"), mixer->peak);
    pack_float(key(&map, "limiter"), mixer->limiter_gain);
    pack_id(key(&map, "limited_blocks"), mixer->limited_blocks);
    pack_int(key(&map, "reverbs"), mixer->reverbs);
    pack_bool(key(&map, "efx"), mixer->efx);
    pack_bool(key(&map, "realtime"), job->realtime);
    pack_string(key(&map, "resampler"), mixer->resampler);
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

static void pack_voice_counts(struct buffer *out, const struct hub *hub, const struct job *job)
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
    pack_int(key(&map, "cap"), hub->options->voices);
    pack_tally(&map, &job->totals);
    close_map(&map);
}

void status_pack(struct buffer *out, const struct client *asker, const struct job *job)
{
    const struct hub *hub = asker->hub;
    struct output_status output;
    hub_output_status(hub, &output);
    struct map map = open_map(out);
    pack_string(key(&map, "version"), FOLEY_RELEASE);
    pack_int(key(&map, "pid"), getpid());
    pack_double(key(&map, "uptime"), monotonic_s() - hub->started_s);
    pack_double(key(&map, "clock"), hub_clock_s(hub));
    pack_bool(key(&map, "manual"), hub->options->manual_clock);
    pack_output(key(&map, "output"), hub, &output);
    pack_id(key(&map, "underruns"), output.underruns);
    pack_volume(&map, settings_volume(hub->settings, NULL));
    struct map hrtf = open_map(key(&map, "hrtf"));
    pack_string(key(&hrtf, "setting"), hrtf_words[settings_hrtf(hub->settings)]);
    pack_string(key(&hrtf, "asked"), hrtf_words[hub_hrtf_mode(hub)]);
    pack_bool(key(&hrtf, "headphones"), output.headphones);
    pack_bool(key(&hrtf, "active"), job->mixer.hrtf);
    close_map(&hrtf);
    pack_mixer(key(&map, "mixer"), job);
    pack_voice_counts(key(&map, "voices"), hub, job);
    pack_pool(key(&map, "pool"), &job->mixer.pool);
    pack_int(key(&map, "memory_bytes"), hub->memory_bytes);
    pack_id(key(&map, "refused_messages"), hub->refused_messages);
    struct map clients = open_array(key(&map, "clients"));
    for (int i = 0; i < job->count; i++) {
        const struct client *client = find_client(asker, job->worlds[i].id);
        if (client)
            pack_client(item(&clients), client, &job->worlds[i]);
    }
    close_map(&clients);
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

static void pack_voice(struct buffer *out, const struct held_voice *held, const struct voice_snapshot *voice)
{
    struct map map = open_map(out);
    pack_string(key(&map, "client"), held->client->name);
    pack_id(key(&map, "voice"), held->id);
    pack_string(key(&map, "name"), voices_name(held));
    pack_string(key(&map, "kind"), kind_words[held->kind]);
    pack_int(key(&map, "channel"), held->channel);
    pack_int(key(&map, "priority"), voice->priority);
    pack_string(key(&map, "state"), voice_state_words[voice->state]);
    text_or_nil(key(&map, "why"), voice->why);
    pack_double(key(&map, "offset"), voice->offset_s);
    pack_float(key(&map, "speed"), voice->speed);
    voice->positioned ? pack_float(key(&map, "distance"), voice->distance) : pack_nil(key(&map, "distance"));
    pack_float(key(&map, "loudness"), voice->loudness);
    pack_levels(key(&map, "gains"), &voice->levels);
    close_map(&map);
}

void status_pack_voices(struct buffer *out, const struct client *asker, const struct job *job)
{
    struct map list = open_array(out);
    struct client *client = NULL;
    for (int i = 0; i < job->count; i++) {
        const struct voice_snapshot *voice = &job->voices[i];
        if (!client || client->id != voice->world)
            client = find_client(asker, voice->world);
        const struct held_voice *held = client ? voices_find(client, voice->id) : NULL;
        if (held)
            pack_voice(item(&list), held, voice);
    }
    close_map(&list);
}
