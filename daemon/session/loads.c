#include "daemon/session/loads.h"

#include "daemon/control/jobs.h"
#include "daemon/decode/loop.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/descriptor_quota.h"
#include "protocol/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A `sync` that waits for the loads up to one serial. */
struct sync {
    uint64_t serial;
    struct call call;
};

/* Asks the kernel, and opens nothing. */
static void name_descriptor(int fd, char *name)
{
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, sizeof path);
    const char *slash = length > 0 && path[0] == '/' ? memrchr(path, '/', (size_t)length) : NULL;
    if (slash)
        text_copy(name, NAME_SIZE, slash + 1, (size_t)(path + length - slash - 1));
}

bool loads_check_source(struct request *request, const struct source_args *source, const char *noun,
                        uint64_t id, char *name)
{
    snprintf(name, NAME_SIZE, "%s %" PRIu64, noun, id);
    if (*source->name)
        memcpy(name, source->name, NAME_SIZE);
    else if (request->fd >= 0)
        name_descriptor(request->fd, name);
    if (source->fd && HAS(source, SOURCE_data))
        return REFUSE(request, INVALID, "data: give either it or fd, not both");
    if (source->fd && request->fd < 0)
        return REFUSE(request, INVALID, "fd: no descriptor came with the message");
    if (HAS(source, SOURCE_format) && !(HAS(source, SOURCE_rate) && HAS(source, SOURCE_channels)))
        return REFUSE(request, INVALID, "%s: raw PCM needs it",
                      HAS(source, SOURCE_rate) ? "channels" : "rate");
    return true;
}

static void run(struct chore *chore)
{
    struct load *load = CONTAINER(chore, struct load, chore);
    struct decoder *decoder = NULL;
    if (load->streams) {
        load->file_stream = file_stream_open(&load->input, &load->fault);
        load->succeeded = load->file_stream;
    } else if ((decoder = decoder_open(&load->input, &load->fault))) {
        struct pcm_budget budget = {client_take_memory, load->client, &load->cancelled};
        load->succeeded = pcm_load(&load->pcm, decoder, &budget, &load->fault);
    }
    if (load->succeeded)
        snprintf(load->warning, sizeof load->warning, "%s",
                 decoder_warning(load->file_stream ? file_stream_decoder(load->file_stream) : decoder));
    struct fault shortage; /* which names the limit on address space, if there is one */
    if (!load->succeeded && load->fault.code == FAULT_NO_MEMORY && !fault_no_memory(&shortage))
        fault_set(&load->fault, shortage.code, "%s: %s", load->name, shortage.message);
    decoder_close(decoder);
    if (!load->file_stream && load->input.fd >= 0)
        close(load->input.fd);
    load->input.fd = -1;
    if (load->file_stream)
        load->input.data = NULL;
}

struct load *loads_make(struct request *request, const struct source_args *source, const char *name)
{
    struct client *client = request->client;
    struct fault refusal;
    int64_t size = source->fd ? 0 : (int64_t)source->data.size;
    bool keeps_descriptor = source->fd && request->method == METHOD_stream;
    if ((keeps_descriptor && !room_for_stream(client, &refusal)) ||
        !client_take_memory(client, size, &refusal)) {
        fault_set(&request->fault, refusal.code, "%s: %s", name, refusal.message);
        return NULL;
    }
    struct load *load = calloc(1, sizeof *load);
    void *data = source->fd ? NULL : malloc((size_t)size + 1);
    if (!load || (!source->fd && !data)) {
        free(load);
        free(data);
        client_take_memory(client, -size, NULL);
        fault_no_memory(&request->fault);
        return NULL;
    }
    load->client = client;
    load->data_bytes = size;
    list_init(&load->link);
    list_init(&load->queue_link);
    snprintf(load->name, sizeof load->name, "%s", name);
    enum encoding raw = source->format == SAMPLES_S16 ? ENCODING_S16 : ENCODING_F32;
    load->input = (struct media_input){.name = load->name,
                                       .fd = request->fd,
                                       .data = data ? memcpy(data, source->data.data, (size_t)size) : NULL,
                                       .start = source->fd ? source->start : 0,
                                       .length = !source->fd                  ? size
                                                 : HAS(source, SOURCE_length) ? source->length
                                                                              : -1,
                                       .encoding = HAS(source, SOURCE_format) ? raw : ENCODING_FILE,
                                       .rate = source->rate,
                                       .channels = source->channels};
    request->fd = -1;
    return load;
}

void loads_discard(struct load *load)
{
    if (load->input.fd >= 0)
        close(load->input.fd);
    if (load->file_stream)
        file_stream_close(load->file_stream);
    client_take_memory(load->client, -load->data_bytes - (int64_t)load->pcm.bytes, NULL);
    pcm_finish(&load->pcm);
    free((void *)load->input.data);
    free(load);
}

void loads_queue(struct request *request, struct load *load)
{
    struct client *client = load->client;
    load->call = request->call;
    load->serial = ++client->load_serial;
    request->answered = true;
    list_append(&client->loads, &load->link);
    list_append(&client->queued_loads, &load->queue_link);
    client->load_count++;
}

void loads_hurry(struct load *load)
{
    if (!load->running && !load->urgent)
        list_append(&load->client->urgent_loads, &load->queue_link);
    load->urgent = true;
}

static void answer_syncs(struct client *client)
{
    struct buffer *syncs = &client->syncs;
    uint64_t oldest =
        list_is_empty(&client->loads) ? UINT64_MAX : CONTAINER(client->loads.next, struct load, link)->serial;
    for (struct sync sync; buffer_size(syncs); buffer_consume(syncs, sizeof sync)) {
        memcpy(&sync, syncs->data + syncs->start, sizeof sync);
        if (sync.serial >= oldest)
            return;
        outbox_reply(client, sync.call, NULL, NULL);
    }
}

bool method_sync(struct request *request)
{
    struct client *client = request->client;
    /* So that an `advance` that another client sends after the reply comes after these commands. */
    parcel_send(client);
    if (list_is_empty(&client->loads))
        return true;
    if (!buffer_reserve(&client->syncs, sizeof(struct sync)))
        return fault_no_memory(&request->fault);
    buffer_append(&client->syncs, &(struct sync){client->load_serial, request->call}, sizeof(struct sync));
    request->answered = true;
    return true;
}

static void retire(struct load *load)
{
    struct client *client = load->client;
    list_remove(&load->link);
    list_remove(&load->queue_link);
    client->load_count--;
    answer_syncs(client);
    client_stir(client);
}

static void done(struct chore *chore)
{
    struct load *load = CONTAINER(chore, struct load, chore);
    struct client *client = load->client;
    struct hub *hub = client->hub;
    if (!load->cancelled) {
        load->finish(load);
        retire(load);
    }
    loads_discard(load);
    client->loads_running--;
    loads_start(client);
    client_free_if_done(client);
    jobs_start(hub);
}

void loads_cancel(struct load *load)
{
    load->cancelled = true;
    struct fault fault;
    fault_set(&fault, FAULT_STATE, "%s: it was %s before it had loaded", load->name,
              load->streams ? "stopped" : "unloaded");
    outbox_refuse(load->client, load->call, &fault);
    retire(load);
    if (!load->running)
        loads_discard(load);
}

void loads_cancel_all(struct client *client)
{
    LIST_EACH (link, &client->loads)
        loads_cancel(CONTAINER(link, struct load, link));
}

static void start_first(struct client *client, struct list *queue)
{
    struct load *load = CONTAINER(queue->next, struct load, queue_link);
    list_remove(&load->queue_link);
    load->running = true;
    load->chore.run = run;
    load->chore.done = done;
    client->loads_running++;
    hub_start_chore(client->hub, &load->chore);
}

void loads_start(struct client *client)
{
    while (client->loads_running < 2 && !list_is_empty(&client->urgent_loads))
        start_first(client, &client->urgent_loads);
    if (!client->loads_running && !list_is_empty(&client->queued_loads))
        start_first(client, &client->queued_loads);
}

void loads_announce(struct load *load, const struct format *format)
{
    struct client *client = load->client;
    struct log_limit *limit = &client->hub->journal.files;
    if (!load->succeeded) {
        struct subject subject = {.voice = load->streams ? load->id : 0,
                                  .clip = load->streams ? 0 : load->id};
        struct error_args error =
            outbox_error(&load->fault, span_of(load->streams ? "stream" : "clip"), -1, subject);
        log_limited(limit, "%s: %s", client->name, load->fault.message);
        if (client->wants_events)
            outbox_event(client, EVENT_error, &error_table, &error);
        outbox_refuse(client, load->call, &load->fault);
        return;
    }
    struct loaded_args loaded = {0};
    load->streams ? PUT(&loaded, LOADED, voice, load->id) : PUT(&loaded, LOADED, clip, load->id);
    PUT(&loaded, LOADED, frames, format->frames);
    PUT(&loaded, LOADED, rate, format->rate);
    PUT(&loaded, LOADED, channels, format->channels);
    PUT(&loaded, LOADED, loop_start, format->loop_start);
    PUT(&loaded, LOADED, loop_end, format->loop_end);
    if (*load->warning) {
        PUT(&loaded, LOADED, warning, span_of(load->warning));
        log_limited(limit, "%s: warning: %s", client->name, load->warning);
    }
    if (client->wants_events)
        outbox_event(client, EVENT_loaded, &loaded_table, &loaded);
    outbox_reply(client, load->call, &loaded_table, &loaded);
}

void loads_check_loop(struct load *load, int64_t loop_start, int64_t loop_end, struct format *format)
{
    char flaw[128];
    struct loop loop = {.named = true, .start = loop_start, .end = loop_end ? loop_end : LOOP_TO_THE_END};
    loop_fit(&loop, format, flaw, sizeof flaw);
    size_t used = strlen(load->warning);
    if (*flaw)
        snprintf(load->warning + used, sizeof load->warning - used, "%s%s%s", used ? "" : load->name,
                 used ? "; " : ": ", flaw);
}
