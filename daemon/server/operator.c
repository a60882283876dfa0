#include "daemon/server/operator.h"

#include "daemon/server/dispatch.h"
#include "daemon/server/parcel.h"
#include "protocol/text.h"

#include <stdlib.h>

float operator_gain(const struct hub *hub, const char *client)
{
    struct volume volume = settings_volume(hub->settings, client);
    return volume.muted ? 0 : volume.gain;
}

static void start_saving(struct hub *hub);

static void write_state(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, saving.chore);
    hub->saving.failed = !settings_write(hub->options->state, hub->saving.text, &hub->saving.fault);
}

static void answer_volume(struct client *client, struct call call, const struct volume_args *volume)
{
    outbox_reply(client, call, volume->present ? &volume_table : NULL, volume);
}

/* A change is answered once it is on the disk, so that a restart right after it cannot lose it. */
static void state_written(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, saving.chore);
    struct saving *saving = &hub->saving;
    free(saving->text);
    saving->text = NULL;
    struct fault fault = {0};
    if (saving->failed) {
        fault_set(&fault, saving->fault.code, "the change holds only until foleyd ends: %s",
                  saving->fault.message);
        log_limited(&hub->journal.files, "%s", fault.message);
    }
    LIST_EACH (link, &saving->writing) {
        struct client *client = CONTAINER(link, struct client, job_link);
        list_remove(link);
        client->is_waiting = false;
        fault.code ? outbox_refuse(client, client->waiting_call, &fault)
                   : answer_volume(client, client->waiting_call, &client->volume_reply);
        client_stir(client);
    }
    if (saving->again)
        start_saving(hub);
}

static void start_saving(struct hub *hub)
{
    struct saving *saving = &hub->saving;
    saving->again = saving->text;
    if (saving->again)
        return;
    list_splice(&saving->writing, &saving->waiting);
    saving->chore = (struct chore){.run = write_state, .done = state_written};
    saving->text = settings_text(hub->settings);
    if (saving->text) {
        hub_start_chore(hub, &saving->chore);
    } else {
        saving->failed = !fault_no_memory(&saving->fault);
        state_written(&saving->chore);
    }
}

static void wait_in(struct request *request, struct list *queue)
{
    struct client *client = request->client;
    client->is_waiting = request->answered = true;
    client->waiting_call = request->call;
    list_append(queue, &client->job_link);
}

static bool save_and_answer(struct request *request, bool changed, const struct volume_args *reply)
{
    struct client *client = request->client;
    client->volume_reply = *reply;
    if (changed && *client->hub->options->state) {
        wait_in(request, &client->hub->saving.waiting);
        start_saving(client->hub);
    } else {
        answer_volume(client, request->call, reply);
        request->answered = true;
    }
    return true;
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
    if (changed)
        apply_volume(hub, name);
    PUT(&args, VOLUME, gain, volume.gain);
    PUT(&args, VOLUME, muted, volume.muted);
    return save_and_answer(request, changed, &args);
}

bool method_output(struct request *request)
{
    struct hub *hub = request->client->hub;
    struct output_args args;
    if (!UNPACK(request, output, &args))
        return false;
    if (args.device.size >= DEVICE_NAME_SIZE)
        return REFUSE(request, INVALID, "device: a name has at most %d bytes", DEVICE_NAME_SIZE - 1);
    if (HAS(&args, OUTPUT_device)) {
        char name[DEVICE_NAME_SIZE];
        text_copy(name, sizeof name, args.device.data, args.device.size);
        settings_set_device(hub->settings, name);
        output_select_device(hub->output, name);
    }
    if (HAS(&args, OUTPUT_hrtf)) {
        settings_set_hrtf(hub->settings, (enum hrtf_mode)args.hrtf);
        hub_apply_hrtf(hub);
    }
    return save_and_answer(request, args.present, &(struct volume_args){0});
}

static void list_devices(struct chore *chore)
{
    struct hub *hub = CONTAINER(chore, struct hub, listing.chore);
    hub->listing.names = output_list_devices(hub->output);
}

static void pack_names(struct buffer *out, const char *names)
{
    size_t opened = pack_open_array(out), count = 0;
    for (const char *name = names; name && *name; name += strlen(name) + 1, count++) {
        char text[DEVICE_NAME_SIZE];
        text_copy(text, sizeof text, name, strlen(name));
        pack_string(out, text);
    }
    pack_close(out, opened, count);
    out->failed |= !names;
}

static void devices_listed(struct chore *chore)
{
    struct listing *listing = CONTAINER(chore, struct listing, chore);
    LIST_EACH (link, &listing->waiting) {
        struct client *client = CONTAINER(link, struct client, job_link);
        list_remove(link);
        client->is_waiting = false;
        pack_names(outbox_begin_reply(client, client->waiting_call), listing->names);
        outbox_end(client);
    }
    free(listing->names);
    listing->running = false;
}

bool method_devices(struct request *request)
{
    struct hub *hub = request->client->hub;
    if (!request->call.wants_reply)
        return true;
    wait_in(request, &hub->listing.waiting);
    if (!hub->listing.running) {
        hub->listing.running = true;
        hub->listing.chore = (struct chore){.run = list_devices, .done = devices_listed};
        hub_start_chore(hub, &hub->listing.chore);
    }
    return true;
}
