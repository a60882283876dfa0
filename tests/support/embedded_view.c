#include "daemon/engine/engine.h"
#include "daemon/mixer/source.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/session/clips.h"
#include "daemon/session/curves.h"
#include "daemon/session/voices.h"
#include "tests/support/embedded.h"

#include <stdlib.h>

static struct client *client_named(const char *name)
{
    LIST_EACH (link, &embedded.hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        if (client->connection && strcmp(client->name, name) == 0)
            return client;
    }
    abort();
}

bool embedded_see_voice(const char *client, uint64_t id, struct seen_voice *seen)
{
    const struct held_voice *held = voices_find(client_named(client), id);
    if (!held)
        return false;
    const struct voice *voice = &held->voice;
    *seen = (struct seen_voice){
        voice->args,
        voice_offset_s(engine_scene(embedded.hub->engine), voice),
        voice_is_placed(voice) ? voice->step * embedded.options.rate / voice->media.format->rate : 0,
        voice->hold == HOLD_PAUSED,
        voice->phase == VOICE_STOPPING,
        voice_is_placed(voice)};
    for (uint64_t fading = VOICE_FADING; fading;) {
        int field = mask_take(&fading);
        table_set_float(&voice_table, &seen->args, field, voice->fades[voice_fade_index(field)].to);
    }
    return true;
}

void embedded_see_world(const char *name, struct seen_world *seen)
{
    const struct client *client = client_named(name);
    const struct world *world = client->world;
    *seen = (struct seen_world){world->columns.count,
                                (int)HASH_COUNT(client->clips),
                                (int)HASH_COUNT(client->curves),
                                world->real_count,
                                world->duck_count,
                                world->paused,
                                world->listener.args,
                                world->reverb.preset,
                                {{{0}, 0, 0, 0}}};
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const struct channel *channel = &world->channels[number];
        for (int i = 0; i < CHANNEL_FADES; i++)
            seen->channels[number].targets[i] = channel->fades[i].to;
        seen->channels[number].state = channel->state.to;
        seen->channels[number].parent = (int)world->tree.parents[number];
        seen->channels[number].instances = channel->group.instances;
    }
}

bool embedded_sources_are_sound(void)
{
    const struct source *held[256];
    int count = 0;
    LIST_EACH (link, &engine_scene(embedded.hub->engine)->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        for (int row = 0; row < world->columns.count; row++) {
            const struct source *source = world->columns.voice[row]->source;
            for (int i = 0; source && i < count; i++)
                if (held[i] == source)
                    return false;
            /* A source that is free or fading out is in a list. */
            if (source && !list_is_empty(&source->link))
                return false;
            held[count] = source;
            count += source != NULL;
        }
    }
    return count == engine_scene(embedded.hub->engine)->real_count && count <= embedded.options.voices;
}

int embedded_sources_in_use(void)
{
    return engine_sources_in_use(embedded.hub->engine);
}

bool embedded_is_up(void)
{
    return embedded.hub;
}
