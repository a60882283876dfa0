#include "daemon/session/loads.h"

#include "daemon/base/closer.h"
#include "daemon/decode/loop.h"
#include "protocol/base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_SYNC_BYTES = 16384 };

/* A load moves down this list, and may skip steps. Only set_state moves it. */
enum load_state {
    LOAD_NEW,
    LOAD_QUEUED,
    LOAD_URGENT, /* It is queued, and a voice is waiting for it. */
    LOAD_RUNNING,
    LOAD_OVER, /* Its owner has been told. If it was cancelled, its task may still be running. */
};

struct load {
    struct loads *loads;
    enum load_state state;
    struct load_spec spec;
    name_text name;
    struct call call;
    uint64_t serial;
    struct list unfinished_link, queue_link;

    /* While the task runs, the loop thread touches only `cancelled` of these. */
    struct task task;
    atomic_bool cancelled;
    struct media_input input;
    int64_t data_bytes; /* Taken from the quota for bytes that came inside the message. */
    struct load_result result;
    char warning[FAULT_MESSAGE_BYTES];
};

/* A `sync` request that waits for the loads up to a serial number. */
struct pending_sync {
    uint64_t serial;
    struct call call;
};

struct loads {
    struct loads_config config;
    struct list unfinished; /* Oldest first. */
    struct list queued, urgent;
    int unfinished_count, running_tasks;
    uint64_t last_serial;
    struct buffer syncs;
};

static const char *const kind_names[] = {[LOAD_CLIP] = "clip", [LOAD_STREAM] = "stream"};

struct loads *loads_open(const struct loads_config *config)
{
    struct loads *loads = malloc(sizeof *loads);
    if (loads) {
        *loads = (struct loads){.config = *config};
        list_init(&loads->unfinished);
        list_init(&loads->queued);
        list_init(&loads->urgent);
    }
    return loads;
}

void loads_destroy(struct loads *loads)
{
    if (loads)
        buffer_finish(&loads->syncs);
    free(loads);
}

int loads_count(const struct loads *loads)
{
    return loads->unfinished_count;
}

bool loads_are_backed_up(const struct loads *loads)
{
    return loads->unfinished_count > MAX_LOADS_AT_ONCE || buffer_size(&loads->syncs) >= MAX_SYNC_BYTES;
}

bool loads_are_idle(const struct loads *loads)
{
    return !loads->running_tasks;
}

/* Puts the load in the lists that go with its new state. */
static void set_state(struct load *load, enum load_state state)
{
    struct loads *loads = load->loads;
    int change = (state == LOAD_QUEUED) - (state == LOAD_OVER);
    loads->unfinished_count += change;
    descriptor_quota_count(loads->config.descriptors, DESCRIPTOR_LOAD, change);
    list_remove(&load->queue_link);
    load->state = state;
    if (state == LOAD_QUEUED) {
        list_append(&loads->unfinished, &load->unfinished_link);
        list_append(&loads->queued, &load->queue_link);
    } else if (state == LOAD_URGENT) {
        list_append(&loads->urgent, &load->queue_link);
    } else if (state == LOAD_OVER) {
        list_remove(&load->unfinished_link);
    }
}

/* Asks the kernel for the name of a descriptor's file. This opens nothing. */
static void name_descriptor(int fd, name_text name)
{
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, sizeof path);
    const char *slash = length > 0 && path[0] == '/' ? memrchr(path, '/', (size_t)length) : NULL;
    if (slash)
        text_copy(name, NAME_SIZE, slash + 1, (size_t)(path + length - slash - 1));
}

bool load_check_source(struct request *request, const struct source_args *source, enum load_kind kind,
                       uint64_t id, name_text name)
{
    snprintf(name, NAME_SIZE, "%s %" PRIu64, kind_names[kind], id);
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

struct load *load_make(struct loads *loads, struct request *request, const struct source_args *source,
                       const struct load_spec *spec)
{
    struct fault refusal;
    int64_t size = source->fd ? 0 : (int64_t)source->data.size;
    if (!memory_quota_take(loads->config.memory, size, &refusal)) {
        fault_set(&request->fault, refusal.code, "%s: %s", spec->name, refusal.message);
        return NULL;
    }
    struct load *load = calloc(1, sizeof *load);
    void *data = source->fd ? NULL : malloc((size_t)size + 1);
    if (!load || (!source->fd && !data)) {
        free(load);
        free(data);
        memory_quota_give_back(loads->config.memory, size);
        fault_no_memory(&request->fault);
        return NULL;
    }
    load->loads = loads;
    load->spec = *spec;
    load->data_bytes = size;
    list_init(&load->unfinished_link);
    list_init(&load->queue_link);
    snprintf(load->name, sizeof load->name, "%s", spec->name);
    load->spec.name = load->name;
    enum encoding raw = source->format == SAMPLES_S16 ? ENCODING_S16 : ENCODING_F32;
    int64_t file_length = HAS(source, SOURCE_length) ? source->length : -1;
    load->input = (struct media_input){.name = load->name,
                                       .fd = request->fd,
                                       .data = data ? memcpy(data, source->data.data, (size_t)size) : NULL,
                                       .start = source->fd ? source->start : 0,
                                       .length = source->fd ? file_length : size,
                                       .encoding = HAS(source, SOURCE_format) ? raw : ENCODING_FILE,
                                       .rate = source->rate,
                                       .channels = source->channels};
    request->fd = -1;
    return load;
}

void load_discard(struct load *load)
{
    struct load_result *result = &load->result;
    if (load->input.fd >= 0)
        closer_close(load->input.fd);
    if (result->file_stream)
        file_stream_close(result->file_stream);
    memory_quota_give_back(load->loads->config.memory, load->data_bytes + result->memory_bytes);
    pcm_finish(&result->pcm);
    free((void *)load->input.data);
    free(load);
}

void load_queue(struct load *load, struct request *request)
{
    load->call = request->call;
    load->serial = ++load->loads->last_serial;
    request->answered = true;
    set_state(load, LOAD_QUEUED);
}

void load_hurry(struct load *load)
{
    if (load->state == LOAD_QUEUED)
        set_state(load, LOAD_URGENT);
}

static bool take_memory(void *quota, int64_t bytes, struct fault *fault)
{
    return memory_quota_take(quota, bytes, fault);
}

/* Runs on a task thread. */
static bool decode_clip(struct load *load, struct load_result *result)
{
    struct pcm_budget budget = {
        .take = take_memory, .owner = load->loads->config.memory, .cancelled = &load->cancelled};
    struct decoder *decoder = decoder_open(&load->input, &result->fault);
    bool succeeded = decoder && pcm_load(&result->pcm, decoder, &budget, &result->fault);
    if (succeeded) {
        snprintf(load->warning, sizeof load->warning, "%s", decoder_warning(decoder));
        result->format = result->pcm.format;
        result->memory_bytes = (int64_t)result->pcm.bytes;
    }
    decoder_close(decoder);
    return succeeded;
}

/* Runs on a task thread. The file stream takes over the descriptor, or the data and its share of the quota.
 */
static bool open_stream(struct load *load, struct load_result *result)
{
    if (!(result->file_stream = file_stream_open(&load->input, &result->fault)))
        return false;
    snprintf(load->warning, sizeof load->warning, "%s",
             decoder_warning(file_stream_decoder(result->file_stream)));
    result->format = *file_stream_format(result->file_stream);
    result->memory_bytes = load->data_bytes;
    load->data_bytes = 0;
    load->input.data = NULL;
    load->input.fd = -1;
    return true;
}

static void run_task(struct task *task)
{
    struct load *load = CONTAINER(task, struct load, task);
    struct load_result *result = &load->result;
    bool succeeded = load->spec.kind == LOAD_CLIP ? decode_clip(load, result) : open_stream(load, result);
    result->outcome = succeeded ? LOAD_SUCCEEDED : LOAD_FAILED;
    if (!succeeded && result->fault.code == FAULT_NO_MEMORY) {
        /* This wording names the limit on address space, if there is one. */
        struct fault shortage;
        fault_no_memory(&shortage);
        fault_set(&result->fault, shortage.code, "%s: %s", load->name, shortage.message);
    }
    if (load->input.fd >= 0)
        closer_close(load->input.fd);
    load->input.fd = -1;
}

/* Puts the game's own loop points in the format, and adds to the warning if they do not fit the sound. */
static void override_loop(struct load *load)
{
    const struct load_spec *spec = &load->spec;
    char flaw[128];
    struct loop loop = {
        .named = true, .start = spec->loop_start, .end = spec->loop_end ? spec->loop_end : LOOP_TO_THE_END};
    loop_fit(&loop, &load->result.format, flaw, sizeof flaw);
    size_t used = strlen(load->warning);
    if (*flaw)
        snprintf(load->warning + used, sizeof load->warning - used, "%s%s%s", used ? "" : load->name,
                 used ? "; " : ": ", flaw);
}

static void report_failure(const struct load *load)
{
    const struct loads_config *config = &load->loads->config;
    const struct fault *fault = &load->result.fault;
    struct error_ids ids = {0};
    *(load->spec.kind == LOAD_CLIP ? &ids.clip : &ids.voice) = load->spec.id;
    struct error_args error = error_event_of(fault, span_of(kind_names[load->spec.kind]), -1, ids);
    log_limited(config->log, "%s: %s", config->identity->name, fault->message);
    outbox_optional_event(config->outbox, EVENT_error, &error_table, &error);
    outbox_refuse(config->outbox, load->call, fault);
}

static void report_success(const struct load *load)
{
    const struct loads_config *config = &load->loads->config;
    const struct format *format = &load->result.format;
    struct loaded_args loaded = {0};
    if (load->spec.kind == LOAD_CLIP)
        PUT(&loaded, LOADED, clip, load->spec.id);
    else
        PUT(&loaded, LOADED, voice, load->spec.id);
    PUT(&loaded, LOADED, frames, format->frames);
    PUT(&loaded, LOADED, rate, format->rate);
    PUT(&loaded, LOADED, channels, format->channels);
    PUT(&loaded, LOADED, loop_start, format->loop_start);
    PUT(&loaded, LOADED, loop_end, format->loop_end);
    if (*load->warning) {
        PUT(&loaded, LOADED, warning, span_of(load->warning));
        log_limited(config->log, "%s: warning: %s", config->identity->name, load->warning);
    }
    outbox_optional_event(config->outbox, EVENT_loaded, &loaded_table, &loaded);
    outbox_reply(config->outbox, load->call, &loaded_table, &loaded);
}

static void answer_syncs(struct loads *loads)
{
    struct buffer *syncs = &loads->syncs;
    uint64_t oldest = list_is_empty(&loads->unfinished)
                          ? UINT64_MAX
                          : CONTAINER(loads->unfinished.next, struct load, unfinished_link)->serial;
    for (struct pending_sync sync; buffer_size(syncs); buffer_consume(syncs, sizeof sync)) {
        memcpy(&sync, syncs->data + syncs->start, sizeof sync);
        if (sync.serial >= oldest)
            return;
        outbox_reply(loads->config.outbox, sync.call, NULL, NULL);
    }
}

bool loads_sync(struct loads *loads, struct request *request)
{
    struct pending_sync sync = {.serial = loads->last_serial, .call = request->call};
    if (!loads->unfinished_count)
        return true;
    if (!buffer_reserve(&loads->syncs, sizeof sync))
        return fault_no_memory(&request->fault);
    buffer_append(&loads->syncs, &sync, sizeof sync);
    request->answered = true;
    return true;
}

static void finish(struct load *load, const struct load_result *result)
{
    struct loads *loads = load->loads;
    set_state(load, LOAD_OVER);
    load->spec.finished(load->spec.owner, result);
    answer_syncs(loads);
    loads->config.hooks->request_service(loads->config.hooks->client);
}

static void deliver(struct load *load)
{
    bool succeeded = load->result.outcome == LOAD_SUCCEEDED;
    if (succeeded && load->spec.overrides_loop)
        override_loop(load);
    succeeded ? report_success(load) : report_failure(load);
    finish(load, &load->result);
    if (succeeded)
        load->result = (struct load_result){0}; /* The owner has taken the samples or the file stream. */
}

static void task_done(struct task *task)
{
    struct load *load = CONTAINER(task, struct load, task);
    struct loads *loads = load->loads;
    if (load->state == LOAD_RUNNING)
        deliver(load);
    load_discard(load);
    loads->running_tasks--;
    loads_start_queued(loads);
    loads->config.hooks->work_returned(loads->config.hooks->client);
}

void load_cancel(struct load *load)
{
    bool has_task = load->state == LOAD_RUNNING;
    struct load_result result = {.outcome = LOAD_CANCELLED};
    fault_set(&result.fault, FAULT_STATE, "%s: it was %s before it had loaded", load->name,
              load->spec.kind == LOAD_CLIP ? "unloaded" : "stopped");
    load->cancelled = true;
    outbox_refuse(load->loads->config.outbox, load->call, &result.fault);
    finish(load, &result);
    if (!has_task)
        load_discard(load);
}

void loads_cancel_all(struct loads *loads)
{
    LIST_EACH (link, &loads->unfinished)
        load_cancel(CONTAINER(link, struct load, unfinished_link));
}

static void start_first(struct loads *loads, struct list *queue)
{
    struct load *load = CONTAINER(queue->next, struct load, queue_link);
    set_state(load, LOAD_RUNNING);
    load->task = (struct task){.run = run_task, .done = task_done};
    loads->running_tasks++;
    task_start(loads->config.tasks, &load->task);
}

void loads_start_queued(struct loads *loads)
{
    while (loads->running_tasks < 2 && !list_is_empty(&loads->urgent))
        start_first(loads, &loads->urgent);
    if (!loads->running_tasks && !list_is_empty(&loads->queued))
        start_first(loads, &loads->queued);
}
