#include "daemon/control/volumes.h"

#include "daemon/config/state.h"
#include "daemon/control/state_writer.h"
#include "daemon/session/command_batch.h"
#include "protocol/base/text.h"
#include "protocol/rules/volume.h"

float operator_gain(const struct hub *hub, const char *client)
{
    struct volume volume = settings_volume(hub->settings, client);
    return volume.muted ? 0 : volume.gain;
}

static void apply_volume(struct hub *hub, const char *name)
{
    float gain = operator_gain(hub, name);
    if (!name)
        engine_set_volume(hub->engine, gain);
    LIST_EACH (link, &hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        struct fault fault;
        if (!name || !client->connection || !client->world || strcmp(client->name, name) != 0)
            continue;
        if (parcel_reserve(client, sizeof gain, &fault))
            PARCEL_ADD(client, volume, NULL, gain, 1);
        else
            client_expel(client, &fault);
        parcel_send(client);
    }
}

static struct volume_args describe(const char *name, struct volume volume)
{
    struct volume_args args = {.present = name ? BIT(VOLUME_client) : 0};
    if (name) /* a name from the state file may hold anything */
        text_copy(args.client, sizeof args.client, name, strlen(name));
    PUT(&args, VOLUME, gain, volume.gain);
    PUT(&args, VOLUME, muted, volume.muted);
    return args;
}

static bool answer(struct request *request, const char *name, bool changed)
{
    struct hub *hub = request->client->hub;
    struct volume_args reply = describe(name, settings_volume(hub->settings, name));
    if (changed)
        apply_volume(hub, name);
    return saving_answer(request, changed, &reply);
}

bool method_volume(struct request *request)
{
    struct hub *hub = request->client->hub;
    struct volume_args args;
    if (!UNPACK(request, volume, &args))
        return false;
    const char *name = *args.client ? args.client : NULL;
    struct volume volume = settings_volume(hub->settings, name);
    bool changed = HAS(&args, VOLUME_gain) || HAS(&args, VOLUME_muted);
    volume.gain = HAS(&args, VOLUME_gain) ? args.gain : volume.gain;
    volume.muted = HAS(&args, VOLUME_muted) ? args.muted : volume.muted;
    if (changed && !settings_set_volume(hub->settings, name, volume, &request->fault))
        return false;
    return answer(request, name, changed);
}

bool method_step_volume(struct request *request)
{
    struct settings *settings = request->client->hub->settings;
    struct step_args args;
    if (!UNPACK(request, step, &args))
        return false;
    if (HAS(&args, STEP_gain) == HAS(&args, STEP_decibels))
        return REFUSE(request, INVALID, "gain: give either it or decibels");
    const char *name = *args.client ? args.client : NULL;
    struct volume volume = settings_volume(settings, name);
    volume.gain =
        volume_after_step(volume.gain, (struct volume_step){(double)args.gain, (double)args.decibels});
    return settings_set_volume(settings, name, volume, &request->fault) && answer(request, name, true);
}

bool method_forget_volume(struct request *request)
{
    struct hub *hub = request->client->hub;
    struct forget_args args;
    if (!UNPACK(request, forget, &args))
        return false;
    const char *name = *args.client ? args.client : NULL;
    return settings_forget_volume(hub->settings, name, hub->options, &request->fault) &&
           answer(request, name, true);
}

static void pack_volume(struct buffer *out, const char *name, struct volume volume)
{
    struct volume_args args = describe(name, volume);
    pack_record(out, &volume_table, &args);
}

bool method_volumes(struct request *request)
{
    struct client *client = request->client;
    if (!request->call.wants_reply)
        return true;
    const struct state *saved = settings_saved(client->hub->settings);
    bool has_master = saved->has_gain || saved->master.muted;
    struct volume master = saved->has_gain ? saved->master : settings_volume(client->hub->settings, NULL);
    struct buffer *out = outbox_begin_reply(client, request->call);
    pack_array(out, (size_t)saved->client_count + has_master);
    if (has_master)
        pack_volume(out, NULL, master);
    for (int i = 0; i < saved->client_count; i++)
        pack_volume(out, saved->clients[i].name, saved->clients[i].volume);
    outbox_end(client);
    request->answered = true;
    return true;
}
