#include "daemon/control/volumes.h"

#include "protocol/base/text.h"
#include "protocol/rules/volume.h"

#include <stdlib.h>

/* Throughout this file, a NULL name means the master volume. */

struct volumes {
    const struct options *options;
    struct settings *settings;
    struct state_writer *writer;
    struct engine *engine;
    struct list *clients;
};

struct volumes *volumes_open(const struct options *options, struct settings *settings,
                             struct state_writer *writer, struct engine *engine, struct list *clients)
{
    struct volumes *volumes = malloc(sizeof *volumes);
    if (volumes)
        *volumes = (struct volumes){
            .options = options, .settings = settings, .writer = writer, .engine = engine, .clients = clients};
    return volumes;
}

void volumes_free(struct volumes *volumes)
{
    free(volumes);
}

static void apply(struct volumes *volumes, const char *name)
{
    float gain = settings_gain(volumes->settings, name);
    if (!name) {
        engine_set_volume(volumes->engine, gain);
        return;
    }
    LIST_EACH (link, volumes->clients) {
        struct client *client = client_of_link(link);
        if (client_session(client) && strcmp(client_identity(client)->name, name) == 0)
            session_set_volume(client_session(client), gain);
    }
}

static struct volume_args describe(const char *name, struct volume volume)
{
    struct volume_args args = {.present = name ? BIT(VOLUME_client) : 0};
    if (name) /* A name from the state file may hold any bytes, so it is cleaned. */
        text_copy(args.client, sizeof args.client, name, strlen(name));
    PUT(&args, VOLUME, gain, volume.gain);
    PUT(&args, VOLUME, muted, volume.muted);
    return args;
}

static bool answer(struct volumes *volumes, struct client *client, struct request *request, const char *name,
                   bool changed)
{
    struct volume_args reply = describe(name, settings_volume(volumes->settings, name));
    if (changed)
        apply(volumes, name);
    state_writer_answer(volumes->writer, client, request, changed, &reply);
    return true;
}

bool volumes_set(struct volumes *volumes, struct client *client, struct request *request)
{
    struct volume_args args;
    if (!UNPACK(request, volume, &args))
        return false;
    const char *name = *args.client ? args.client : NULL;
    struct volume volume = settings_volume(volumes->settings, name);
    bool changed = HAS(&args, VOLUME_gain) || HAS(&args, VOLUME_muted);
    volume.gain = HAS(&args, VOLUME_gain) ? args.gain : volume.gain;
    volume.muted = HAS(&args, VOLUME_muted) ? args.muted : volume.muted;
    if (changed && !settings_set_volume(volumes->settings, name, volume, &request->fault))
        return false;
    return answer(volumes, client, request, name, changed);
}

bool volumes_step(struct volumes *volumes, struct client *client, struct request *request)
{
    struct step_args args;
    if (!UNPACK(request, step, &args))
        return false;
    if (HAS(&args, STEP_gain) == HAS(&args, STEP_decibels))
        return REFUSE(request, INVALID, "gain: give either it or decibels");
    const char *name = *args.client ? args.client : NULL;
    struct volume volume = settings_volume(volumes->settings, name);
    volume.gain = volume_after_step(
        volume.gain, (struct volume_step){.gain = (double)args.gain, .decibels = (double)args.decibels});
    return settings_set_volume(volumes->settings, name, volume, &request->fault) &&
           answer(volumes, client, request, name, true);
}

bool volumes_forget(struct volumes *volumes, struct client *client, struct request *request)
{
    struct forget_args args;
    if (!UNPACK(request, forget, &args))
        return false;
    const char *name = *args.client ? args.client : NULL;
    return settings_forget_volume(volumes->settings, name, volumes->options, &request->fault) &&
           answer(volumes, client, request, name, true);
}

static void pack_volume(struct buffer *out, const char *name, struct volume volume)
{
    struct volume_args args = describe(name, volume);
    pack_record(out, &volume_table, &args);
}

bool volumes_list(const struct volumes *volumes, struct request *request)
{
    if (!request->call.wants_reply)
        return true;
    const struct state *saved = settings_saved(volumes->settings);
    bool has_master = saved->has_gain || saved->master.muted;
    struct volume master = saved->has_gain ? saved->master : settings_volume(volumes->settings, NULL);
    struct buffer *out = outbox_begin_reply(request->outbox, request->call);
    pack_array(out, (size_t)saved->client_count + has_master);
    if (has_master)
        pack_volume(out, NULL, master);
    for (int i = 0; i < saved->client_count; i++)
        pack_volume(out, saved->clients[i].name, saved->clients[i].volume);
    outbox_end(request->outbox);
    request->answered = true;
    return true;
}
