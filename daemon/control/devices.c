#include "daemon/control/devices.h"

#include "daemon/base/process_limits.h"
#include "protocol/base/text.h"

#include <stdlib.h>

struct devices {
    const struct options *options;
    struct output *output;
    struct settings *settings;
    struct state_writer *writer;
    struct engine *engine;
    const struct task_runner *tasks;

    struct task listing;
    bool is_listing;
    char *names;         /* The task's result. */
    struct list waiting; /* Suspended `devices` requests. */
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
    }
    return devices;
}

void devices_free(struct devices *devices)
{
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
    }
    if (HAS(&args, OUTPUT_hrtf)) {
        settings_set_hrtf(devices->settings, (enum hrtf_mode)args.hrtf);
        engine_set_hrtf(devices->engine, (enum hrtf_mode)args.hrtf);
    }
    state_writer_answer(devices->writer, client, request, args.present, &(struct volume_args){0});
    return true;
}

static void run_listing(struct task *task)
{
    struct devices *devices = CONTAINER(task, struct devices, listing);
    devices->names = output_list_devices(devices->output);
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

static void listing_done(struct task *task)
{
    struct devices *devices = CONTAINER(task, struct devices, listing);
    LIST_EACH (link, &devices->waiting) {
        struct suspended_request *request = CONTAINER(link, struct suspended_request, link);
        struct outbox *outbox = client_outbox(request->client);
        pack_names(outbox_begin_reply(outbox, request->call), devices->names);
        outbox_end(outbox);
        client_resume(request->client);
    }
    free(devices->names);
    devices->is_listing = false;
}

bool devices_list(struct devices *devices, struct client *client, struct request *request)
{
    if (!request->call.wants_reply)
        return true;
    client_suspend(client, request, &devices->waiting);
    if (!devices->is_listing) {
        devices->is_listing = true;
        devices->listing = (struct task){.run = run_listing, .done = listing_done};
        task_start(devices->tasks, &devices->listing);
    }
    return true;
}
