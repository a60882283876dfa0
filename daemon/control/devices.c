#include "daemon/control/devices.h"

#include "daemon/base/process_limits.h"
#include "protocol/base/text.h"

#include <stdlib.h>

struct device_watcher {
    struct list link;
    struct client *client;
    bool is_owed; /* It is to be sent a `devices` event. */
};

struct devices {
    const struct options *options;
    struct output *output;
    struct settings *settings;
    struct state_writer *writer;
    struct engine *engine;
    const struct task_runner *tasks;

    struct task listing;
    bool is_listing;
    bool must_list_again; /* The devices have changed since this listing began. */
    char *new_names;      /* The task's result. */
    char *names;          /* The result of the last listing, or NULL. */
    struct list waiting;  /* Suspended `devices` requests. */

    struct list watchers;
    struct output_status output_seen;
};

struct devices *devices_open(const struct options *options, struct output *output, struct settings *settings,
                             struct state_writer *writer, struct engine *engine,
                             const struct task_runner *tasks)
{
    struct devices *devices = malloc(sizeof *devices);
    if (devices) {
        *devices = (struct devices){.options = options,
                                    .output = output,
                                    .settings = settings,
                                    .writer = writer,
                                    .engine = engine,
                                    .tasks = tasks};
        list_init(&devices->waiting);
        list_init(&devices->watchers);
    }
    return devices;
}

void devices_free(struct devices *devices)
{
    if (devices)
        free(devices->names);
    free(devices);
}

void devices_status(const struct devices *devices, struct output_status *status)
{
    output_status(devices->output, status);
    /* A device that plays gets the mix later by what the limiters hold back. In a file, each frame is at its
     * own place all the same. */
    int rate = devices->options->rate;
    if (status->latency_s > 0)
        status->latency_s += (double)mixer_lookahead_frames(rate) / rate;
    if (devices->options->output == OUTPUT_DEVICE && status->state == OUTPUT_ABSENT)
        process_limits_explain(status->problem, sizeof status->problem);
}

static void run_listing(struct task *task)
{
    struct devices *devices = CONTAINER(task, struct devices, listing);
    devices->new_names = output_list_devices(devices->output);
}

/* `names` is NULL if memory ran out, and then the reply fails as it would for any other lack of memory. */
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

static struct device_watcher *watcher_at(const struct list *link)
{
    return CONTAINER(link, struct device_watcher, link);
}

static void tell(const struct devices *devices, const struct client *client)
{
    struct devices_args args = {0};
    PUT(&args, DEVICES, device, span_of(devices->output_seen.device));
    PUT(&args, DEVICES, wanted, span_of(settings_device(devices->settings)));
    PUT(&args, DEVICES, may_choose, client_identity(client)->is_operator);
    struct buffer *out = outbox_begin_event(client_outbox(client), EVENT_devices);
    pack_map(out, mask_count(args.present) + 1);
    pack_fields(out, &devices_table, &args, args.present);
    pack_string(out, "names");
    pack_names(out, devices->names);
    outbox_end(client_outbox(client));
}

void devices_tell_watchers(struct devices *devices)
{
    if (devices->is_listing)
        return;
    LIST_EACH (link, &devices->watchers) {
        struct device_watcher *watcher = watcher_at(link);
        if (watcher->is_owed && !outbox_is_full(client_outbox(watcher->client))) {
            watcher->is_owed = false;
            tell(devices, watcher->client);
        }
    }
}

static void announce(struct devices *devices)
{
    LIST_EACH (link, &devices->watchers)
        watcher_at(link)->is_owed = true;
    devices_tell_watchers(devices);
}

static bool are_same_names(const char *one, const char *other)
{
    if (!one || !other)
        return false;
    for (; *one && strcmp(one, other) == 0; other += strlen(other) + 1)
        one += strlen(one) + 1;
    return !*one && !*other;
}

static void start_listing(struct devices *devices);

static void listing_done(struct task *task)
{
    struct devices *devices = CONTAINER(task, struct devices, listing);
    bool has_changed = !are_same_names(devices->names, devices->new_names);
    free(devices->names);
    devices->names = devices->new_names;
    devices->is_listing = false;
    LIST_EACH (link, &devices->waiting) {
        struct suspended_request *request = CONTAINER(link, struct suspended_request, link);
        struct outbox *outbox = client_outbox(request->client);
        pack_names(outbox_begin_reply(outbox, request->call), devices->names);
        outbox_end(outbox);
        client_resume(request->client);
    }
    has_changed ? announce(devices) : devices_tell_watchers(devices);
    if (devices->must_list_again && !list_is_empty(&devices->watchers))
        start_listing(devices);
}

static void start_listing(struct devices *devices)
{
    if (devices->is_listing)
        return;
    devices->is_listing = true;
    devices->must_list_again = false;
    devices->listing = (struct task){.run = run_listing, .done = listing_done};
    task_start(devices->tasks, &devices->listing);
}

bool devices_list(struct devices *devices, struct client *client, struct request *request)
{
    if (!request->call.wants_reply)
        return true;
    client_suspend(client, request, &devices->waiting);
    start_listing(devices);
    return true;
}

bool devices_select(struct devices *devices, struct client *client, struct request *request)
{
    struct output_args args;
    if (!UNPACK(request, output, &args))
        return false;
    if (args.device.size >= DEVICE_NAME_SIZE)
        return REFUSE(request, INVALID, "device: a name has at most %d bytes", DEVICE_NAME_SIZE - 1);
    if (HAS(&args, OUTPUT_device)) {
        char name[DEVICE_NAME_SIZE];
        text_copy(name, sizeof name, args.device.data, args.device.size);
        settings_set_device(devices->settings, name);
        output_select_device(devices->output, name);
        announce(devices);
    }
    if (HAS(&args, OUTPUT_hrtf)) {
        settings_set_hrtf(devices->settings, (enum hrtf_mode)args.hrtf);
        engine_set_hrtf(devices->engine, (enum hrtf_mode)args.hrtf);
    }
    /* A game sends a notification, and its sound must not wait for the disk. */
    if (request->call.wants_reply)
        state_writer_answer(devices->writer, client, request, args.present, &(struct volume_args){0});
    else if (args.present)
        state_writer_save(devices->writer);
    return true;
}

void devices_forget(struct devices *devices, const struct client *client)
{
    LIST_EACH (link, &devices->watchers)
        if (watcher_at(link)->client == client) {
            list_remove(link);
            free(watcher_at(link));
        }
}

bool devices_watch(struct devices *devices, struct client *client, struct request *request)
{
    struct watch_args args;
    if (!UNPACK(request, watch, &args))
        return false;
    struct device_watcher *watcher = args.on ? malloc(sizeof *watcher) : NULL;
    if (args.on && !watcher)
        return fault_no_memory(&request->fault);
    devices_forget(devices, client);
    if (watcher) {
        *watcher = (struct device_watcher){.client = client, .is_owed = true};
        list_init(&watcher->link);
        list_append(&devices->watchers, &watcher->link);
        start_listing(devices);
    }
    return true;
}

void devices_follow_output(struct devices *devices, const struct output_status *status)
{
    const struct output_status *seen = &devices->output_seen;
    bool has_new_list = status->list_stamp != seen->list_stamp || status->backend != seen->backend;
    bool has_new_device = strcmp(status->device, seen->device) != 0;
    devices->output_seen = *status;
    if (has_new_list && !list_is_empty(&devices->watchers)) {
        devices->must_list_again = true;
        start_listing(devices);
    }
    if (has_new_device)
        announce(devices);
}
