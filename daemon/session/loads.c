#include "daemon/session/loads.h"

#include "daemon/base/closer.h"
#include "daemon/decode/loop.h"
#include "protocol/base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_SYNC_BYTES = 16384,
    /* A load that no voice waits for starts only while fewer than this many are running. */
    MAX_BACKGROUND = 12,
    /* Any other starts while fewer than this many are being opened. A long clip no longer counts once it has
     * opened, up to MAX_DECODING of them. */
    MAX_OPENING = 24,
    MAX_DECODING = 128,
};

/* A load moves down this list, and may skip steps. Only set_state moves it. */
enum load_state {
    LOAD_NEW,
    LOAD_QUEUED,
    LOAD_URGENT,   /* It is queued, and a voice is waiting for it. */
    LOAD_OPENING,  /* For a stream or a short clip, this is all that there is to do. */
    LOAD_DECODING, /* It is a long clip, which is decoded one piece at a time. */
    LOAD_OVER,
    LOAD_STATES,
};

struct load {
    struct loads *loads;
    enum load_state state;
    struct load_spec spec;
    name_text name;
    struct call call;
    uint64_t serial;
    struct list unfinished_link, queue_link;
    struct remote_file *file;
    int64_t data_bytes;   /* Taken from the quota for bytes that came inside the message. */
    int64_t sample_bytes; /* Taken from the quota for a clip's samples. */
    struct format format;
    char warning[FAULT_MESSAGE_BYTES];

    /* LOAD_DECODING */
    struct memory_reservation reservation;
    int memfd;
    struct piece piece;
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
    int unfinished_count, counts[LOAD_STATES];
    struct remote_files *files;
    uint64_t last_serial;
    struct buffer syncs;
};

static const char *const kind_names[] = {[LOAD_CLIP] = "clip", [LOAD_STREAM] = "stream"};

/* A socket to a decoder is kept for as long as a stream plays, so it counts as a stream's descriptor. */
static void count_decoder_sockets(void *quota, int change)
{
    descriptor_quota_count(quota, DESCRIPTOR_STREAM, change);
}

struct loads *loads_open(const struct loads_config *config)
{
    struct remote_files_config files = {
        .pool = config->decoders, .count_descriptors = count_decoder_sockets, .owner = config->descriptors};
    struct loads *loads = malloc(sizeof *loads);
    if (!loads)
        return NULL;
    *loads = (struct loads){.config = *config, .files = remote_files_open(&files)};
    list_init(&loads->unfinished);
    list_init(&loads->queued);
    list_init(&loads->urgent);
    if (loads->files)
        return loads;
    free(loads);
    return NULL;
}

void loads_destroy(struct loads *loads)
{
    if (!loads)
        return;
    remote_files_close(loads->files);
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

/* Puts the load in the lists that go with its new state. A long clip has a second descriptor, its memfd. */
static void set_state(struct load *load, enum load_state state)
{
    struct loads *loads = load->loads;
    int change = (state == LOAD_QUEUED) - (state == LOAD_OVER);
    loads->unfinished_count += change;
    descriptor_quota_count(loads->config.descriptors, DESCRIPTOR_LOAD,
                           change + (state == LOAD_DECODING) - (load->state == LOAD_DECODING));
    loads->counts[load->state] -= load->state != LOAD_NEW;
    loads->counts[state] += state != LOAD_OVER;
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

/* Takes the request's descriptor or copies its data. Returns NULL if memory has run out. */
static struct remote_file *make_file(struct loads *loads, struct request *request,
                                     const struct source_args *source, const char *name)
{
    enum encoding raw = source->format == SAMPLES_S16 ? ENCODING_S16 : ENCODING_F32;
    struct media_input input = {.name = name,
                                .fd = request->fd,
                                .start = source->start,
                                .length = HAS(source, SOURCE_length) ? source->length : -1,
                                .encoding = HAS(source, SOURCE_format) ? raw : ENCODING_FILE,
                                .rate = source->rate,
                                .channels = source->channels};
    void *data = NULL;
    if (!source->fd) {
        if (!(data = malloc(source->data.size + 1)))
            return NULL;
        input.data = memcpy(data, source->data.data, source->data.size);
        input.start = 0;
        input.length = (int64_t)source->data.size;
    }
    struct remote_file *file = remote_file_make(loads->files, &input);
    if (file)
        request->fd = -1;
    else
        free(data);
    return file;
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
    struct load *load = malloc(sizeof *load);
    struct remote_file *file = load ? make_file(loads, request, source, spec->name) : NULL;
    if (!file) {
        free(load);
        memory_quota_give_back(loads->config.memory, size);
        fault_no_memory(&request->fault);
        return NULL;
    }
    *load = (struct load){.loads = loads, .spec = *spec, .file = file, .data_bytes = size, .memfd = -1};
    list_init(&load->unfinished_link);
    list_init(&load->queue_link);
    list_init(&load->reservation.link);
    snprintf(load->name, sizeof load->name, "%s", spec->name);
    load->spec.name = load->name;
    return load;
}

static void release_resources(struct load *load)
{
    remote_file_close(load->file);
    if (load->memfd >= 0)
        close(load->memfd);
    memory_reservation_end(&load->reservation);
    memory_quota_give_back(load->loads->config.memory, load->data_bytes + load->sample_bytes);
}

void load_discard(struct load *load)
{
    release_resources(load);
    free(load);
}

void load_queue(struct load *load, struct request *request)
{
    load->call = request->call;
    load->serial = ++load->loads->last_serial;
    request->answered = true;
    set_state(load, LOAD_QUEUED);
}

void load_hurry(struct load *load, bool is_restored)
{
    if (is_restored)
        remote_files_give_head_start(load->loads->files);
    if (load->state == LOAD_QUEUED)
        set_state(load, LOAD_URGENT);
}

/* Puts the game's own loop points in the format, and adds to the warning if they do not fit the sound. */
static void override_loop(struct load *load)
{
    const struct load_spec *spec = &load->spec;
    char flaw[128];
    struct loop loop = {
        .named = true, .start = spec->loop_start, .end = spec->loop_end ? spec->loop_end : LOOP_TO_THE_END};
    loop_fit(&loop, &load->format, flaw, sizeof flaw);
    size_t used = strlen(load->warning);
    if (*flaw)
        snprintf(load->warning + used, sizeof load->warning - used, "%s%s%s", used ? "" : load->name,
                 used ? "; " : ": ", flaw);
}

static void report_failure(const struct load *load, const struct fault *fault)
{
    const struct loads_config *config = &load->loads->config;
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
    const struct format *format = &load->format;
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

/* The memfd is closed before the owner is told. The owner may unmap it on another thread, and whichever comes
 * last has the slow work of freeing its pages. */
static void finish(struct load *load, const struct load_result *result)
{
    struct loads *loads = load->loads;
    set_state(load, LOAD_OVER);
    release_resources(load);
    load->spec.finished(load->spec.owner, result);
    free(load);
    answer_syncs(loads);
    loads->config.hooks->request_service(loads->config.hooks->client);
}

static void fail(struct load *load, const struct fault *fault)
{
    report_failure(load, fault);
    finish(load, &(struct load_result){.outcome = LOAD_FAILED, .fault = *fault});
}

static void fail_because(struct load *load, const struct fault *cause)
{
    struct fault fault;
    fault_set(&fault, cause->code, "%s: %s", load->name, cause->message);
    fail(load, &fault);
}

static void fail_for_memory(struct load *load)
{
    struct fault cause;
    fault_no_memory(&cause);
    fail_because(load, &cause);
}

/* The owner takes over `kept_bytes` of the quota. */
static void succeed(struct load *load, int64_t *taken_bytes, int64_t kept_bytes)
{
    *taken_bytes -= kept_bytes;
    report_success(load);
    finish(load, &(struct load_result){
                     .outcome = LOAD_SUCCEEDED, .memory_bytes = kept_bytes, .format = load->format});
}

void load_cancel(struct load *load)
{
    struct load_result result = {.outcome = LOAD_CANCELLED};
    fault_set(&result.fault, FAULT_STATE, "%s: it was %s before it had loaded", load->name,
              load->spec.kind == LOAD_CLIP ? "unloaded" : "stopped");
    outbox_refuse(load->loads->config.outbox, load->call, &result.fault);
    finish(load, &result);
}

void loads_cancel_all(struct loads *loads)
{
    LIST_EACH (link, &loads->unfinished)
        load_cancel(CONTAINER(link, struct load, unfinished_link));
}

/* The decoder's answers. */

static void take_stream(struct load *load)
{
    if (!load->spec.opened(load->spec.owner, load->file, &load->format)) {
        fail_for_memory(load);
        return;
    }
    load->file = NULL;
    succeed(load, &load->data_bytes, load->data_bytes);
}

static int64_t clip_bytes(const struct pcm *pcm, int64_t frames)
{
    return frames * pcm->channels * pcm->sample_bytes;
}

static void revoke_memory(struct memory_reservation *reservation, const struct fault *cause)
{
    fail_because(CONTAINER(reservation, struct load, reservation), cause);
}

/* The memory for the whole clip is taken before any of a long one is decoded, so one that is too long is
 * refused at once. Returns false if the load has failed. */
static bool take_clip_memory(struct load *load, int sample_bytes)
{
    struct pcm pcm = {.channels = load->format.channels, .sample_bytes = sample_bytes};
    struct fault refusal;
    load->reservation.bytes = clip_bytes(&pcm, load->format.frames);
    load->reservation.revoke = revoke_memory;
    if (!memory_quota_reserve(load->loads->config.memory, &load->reservation, &refusal)) {
        fail_because(load, &refusal);
        return false;
    }
    load->sample_bytes = load->reservation.bytes;
    pcm.bytes = (size_t)load->sample_bytes;
    load->spec.samples->pcm = pcm;
    return true;
}

static void take_short_clip(struct load *load, const struct decoder_reply *reply)
{
    if (!take_clip_memory(load, reply->sample_bytes))
        return;
    if (pcm_copy(&load->spec.samples->pcm, reply->samples))
        succeed(load, &load->sample_bytes, load->sample_bytes);
    else
        fail_for_memory(load);
}

static void decode_next_piece(struct load *load)
{
    struct clip_samples *samples = load->spec.samples;
    if (clip_progress_next(samples->progress, &load->piece))
        remote_file_write(load->file, load->piece.first_frame, load->piece.frames, load->memfd);
    else if (load->memfd < 0 || pcm_seal(&samples->pcm, load->memfd, load->format.frames))
        succeed(load, &load->sample_bytes, clip_bytes(&samples->pcm, load->format.frames));
    else
        fail_because(load, &(struct fault){FAULT_SYSTEM, "its decoder would not let go of the samples"});
}

static void start_long_clip(struct load *load, const struct decoder_reply *reply)
{
    struct clip_samples *samples = load->spec.samples;
    if (!take_clip_memory(load, reply->sample_bytes))
        return;
    samples->pcm.is_unchecked = reply->sample_bytes == sizeof(float) && remote_file_is_encoded(load->file);
    if (!pcm_map(&samples->pcm, &load->memfd) ||
        !(samples->progress = clip_progress_open(&load->format, reply->sample_bytes)) ||
        !load->spec.opened(load->spec.owner, load->file, &load->format)) {
        fail_for_memory(load);
    } else {
        set_state(load, LOAD_DECODING);
        decode_next_piece(load);
    }
}

static void take_piece(struct load *load, const struct decoder_reply *reply)
{
    const struct pcm *pcm = &load->spec.samples->pcm;
    if (load->memfd < 0)
        pcm_write(pcm, load->piece.first_frame, reply->samples, reply->bytes);
    else
        pcm_prefault(pcm, load->piece.first_frame, reply->piece_frames);
    clip_progress_finish_piece(load->spec.samples->progress, load->format.frames);
    decode_next_piece(load);
}

/* Damage can lower the length as the pieces are decoded. It never rises again, although a decoder that has
 * been replaced may not know of the damage. */
static void take_description(struct load *load, const struct decoder_reply *reply)
{
    if (load->state == LOAD_DECODING && reply->format.frames > load->format.frames)
        return;
    load->format = reply->format;
    memcpy(load->warning, reply->note.message, sizeof load->warning);
    if (load->spec.speaker_count == load->format.channels)
        memcpy(load->format.speakers, load->spec.speakers, sizeof load->format.speakers);
    if (load->spec.overrides_loop)
        override_loop(load);
}

static void on_reply(void *owner, const struct decoder_reply *reply)
{
    struct load *load = owner;
    struct loads *loads = load->loads;
    if (reply->kind != REPLY_FAILED)
        take_description(load, reply);
    if (reply->kind == REPLY_FAILED)
        fail(load, &reply->note);
    else if (load->spec.kind == LOAD_STREAM)
        take_stream(load);
    else if (reply->kind == REPLY_WHOLE_CLIP)
        take_short_clip(load, reply);
    else if (reply->kind == REPLY_OPENED)
        start_long_clip(load, reply);
    else
        take_piece(load, reply);
    loads_start_queued(loads);
}

static void start_first(struct list *queue)
{
    struct load *load = CONTAINER(queue->next, struct load, queue_link);
    set_state(load, LOAD_OPENING);
    remote_file_set_callback(load->file, on_reply, load);
    remote_file_open(load->file, load->spec.kind == LOAD_CLIP);
}

void loads_start_queued(struct loads *loads)
{
    const int *counts = loads->counts;
    while (!list_is_empty(&loads->urgent) && counts[LOAD_OPENING] < MAX_OPENING &&
           counts[LOAD_DECODING] < MAX_DECODING)
        start_first(&loads->urgent);
    while (!list_is_empty(&loads->queued) && counts[LOAD_OPENING] + counts[LOAD_DECODING] < MAX_BACKGROUND)
        start_first(&loads->queued);
}
