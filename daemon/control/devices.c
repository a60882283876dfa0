/* The operator's methods for the output: choosing the device and the HRTF mode, and listing the devices. */
#include "daemon/control/state_writer.h"
#include "protocol/base/text.h"

#include <stdlib.h>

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
    return saving_answer(request, args.present, &(struct volume_args){0});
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
    client_wait_in(request->client, request->call, &hub->listing.waiting);
    request->answered = true;
    if (!hub->listing.running) {
        hub->listing.running = true;
        hub->listing.chore = (struct chore){.run = list_devices, .done = devices_listed};
        hub_start_chore(hub, &hub->listing.chore);
    }
    return true;
}
