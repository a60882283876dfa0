#include "daemon/engine/engine.h"
#include "daemon/mixer/source.h"
#include "daemon/scene/voice_clock.h"
#include "tests/support/embedded.h"

#include <stdlib.h>

static const struct scene *scene(void)
{
    return engine_scene(server_engine(embedded_server()));
}

static const struct client *client_named(const char *name)
{
    const struct client *client = server_find_client(embedded_server(), name);
    if (!client)
        abort();
    return client;
}

static const struct world *world_of(const struct client *client)
{
    LIST_EACH (link, &scene()->worlds)
        if (CONTAINER(link, struct world, link)->id == client_identity(client)->id)
            return CONTAINER(link, struct world, link);
    abort();
}

static const struct voice *find_voice(const struct world *world, uint64_t id)
{
    for (int row = 0; row < world->columns.count; row++)
        if (world->columns.voice[row]->args.voice == id)
            return world->columns.voice[row];
    return NULL;
}

bool embedded_see_voice(const char *client, uint64_t id, struct seen_voice *seen)
{
    const struct voice *voice = find_voice(world_of(client_named(client)), id);
    if (!voice)
        return false;
    bool placed = voice_is_placed(voice);
    *seen = (struct seen_voice){
        .args = voice->args,
        .offset_s = voice_offset_s(scene(), voice),
        .speed = placed ? voice->step * embedded_options()->rate / voice->media.format->rate : 0,
        .paused = voice->hold == HOLD_PAUSED,
        .stopping = voice->phase == VOICE_STOPPING,
        .cues = voice->schedule ? (int)mask_count(voice->schedule->pending & ~BIT(CUE_START)) : 0,
        .is_new = voice->hold == HOLD_LOADING,
        .placed = placed};
    for (uint64_t fading = VOICE_FADING; fading;) {
        int field = mask_take(&fading);
        table_set_float(&voice_table, &seen->args, field, voice->fades[voice_fade_index(field)].to);
    }
    return true;
}

bool embedded_has_zone(const char *client, uint64_t id, struct vec3 position, int32_t preset)
{
    const struct zones *zones = world_of(client_named(client))->zones;
    for (int row = 0; zones && row < zones->count; row++)
        if (zones->rows[row].zone->id == id)
            return vec3_equal(zones->rows[row].shape.centre, position) &&
                   effect_preset(&zones->rows[row].zone->reverb) == preset;
    return false;
}

void embedded_see_world(const char *name, struct seen_world *seen)
{
    const struct client *client = client_named(name);
    const struct world *world = world_of(client);
    struct session_summary session = session_summarize(client_session(client));
    *seen = (struct seen_world){.voices = world->columns.count,
                                .clips = session.clips,
                                .curves = session.curves,
                                .zones = world->zones ? world->zones->count : 0,
                                .real = world->real_count,
                                .ducks = world->duck_count,
                                .is_metered = world->meter.ring != NULL,
                                .metered_channels = world->meter.channels,
                                .paused = world->paused};
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        seen->listeners[index] = world->listeners.all[index].args;
    for (int slot = 0; slot < LIMIT_EFFECTS; slot++)
        if (world->effects[slot].is_on)
            seen->effects[slot] = world->effects[slot].effect;
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const struct channel *channel = &world->channels[number];
        for (int i = 0; i < CHANNEL_FADES; i++)
            seen->channels[number].targets[i] = channel->fades[i].to;
        seen->channels[number].state = channel->state.to;
        seen->channels[number].parent = (int)world->tree.parents[number];
        seen->channels[number].effect = channel->effect;
        seen->channels[number].instances = channel->group.instances;
    }
}

bool embedded_sources_are_sound(void)
{
    const struct source *in_use[256];
    int count = 0;
    LIST_EACH (link, &scene()->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        for (int row = 0; row < world->columns.count; row++) {
            const struct source *source = world->columns.voice[row]->source;
            for (int i = 0; source && i < count; i++)
                if (in_use[i] == source)
                    return false;
            /* A source that is free or fading out is in a list. */
            if (source && !list_is_empty(&source->link))
                return false;
            in_use[count] = source;
            count += source != NULL;
        }
    }
    return count == scene()->real_count && count <= embedded_options()->voices;
}

int embedded_sources_in_use(void)
{
    return engine_sources_in_use(server_engine(embedded_server()));
}

bool embedded_is_up(void)
{
    return embedded_server();
}
