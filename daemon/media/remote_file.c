#include "daemon/media/remote_file.h"

#include "daemon/base/closer.h"
#include "daemon/decode/byte_range.h"
#include "protocol/base/clock.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HANG_S = 4, /* A request that shows no sign of work for this long has hung. */
    HANG_TICKS = HANG_S * TICKS_A_SECOND,
    CLOSE_TICKS = TICKS_A_SECOND / 2,
    IDLE_TICKS = 2 * TICKS_A_SECOND,
    /* After URGENT_WRITES, a client's long clips take turns, so that they cannot crowd out other clients'
       work. */
    MAX_TURNS = 4,
};

/* After a restart, a game asks for its music and all its clips at once, and the music would have to share the
 * cores with two dozen clips. So for this long after a stream or a restored voice is asked for, its client's
 * clips leave a core free. The first clips then also finish sooner than if all ran at once. */
#define HEAD_START_S 0.04

/* Where a file is decoded. */
enum host_kind { HOST_RAW_THREAD, HOST_SHARED_PROCESS, HOST_OWN_PROCESS };

/* A decoder process or thread, with the files that are open in it. */
struct host {
    struct remote_files *client;
    struct list link, files;
    enum host_kind kind;
    struct pooled_decoder *decoder;
    uint32_t last_id;
    int idle_ticks;
    bool is_full; /* Its socket took no more. The next reply or tick is the time to try again. */
};

/* Only set_state changes a file's state. */
enum file_state {
    FILE_IDLE,
    FILE_QUEUED,    /* Its request waits to be sent. */
    FILE_REOPENING, /* It has lost its host and is being opened in another. Its request is sent after that. */
    FILE_WORKING,
    FILE_CLOSE_QUEUED, /* From here on it has no owner, and it is freed when it leaves its host. */
    FILE_CLOSING,
};

struct remote_file {
    struct remote_files *client;
    enum file_state state;
    struct list queue_link;
    remote_file_callback *callback;
    void *owner;

    struct media_input input;
    struct decoder_request request;
    int memfd, writes;
    struct format format; /* This and `sample_bytes` are as the first open found them. */
    int sample_bytes;

    enum host_kind host_kind;
    struct host *host; /* This is NULL while the file is open nowhere. */
    struct list host_link;
    int silent_ticks;
};

struct remote_files {
    struct remote_files_config config;
    struct decoder_sender sender;
    struct list hosts, queue;
    struct host *common_hosts[HOST_OWN_PROCESS];
    int turns, opening_clips;
    int cores_for_clips; /* This applies only until the head start ends. */
    double head_start_ends_s;
};

static bool takes_turns(const struct remote_file *file)
{
    return file->request.kind == REQUEST_WRITE && file->writes > URGENT_WRITES;
}

static bool has_turn(const struct remote_file *file)
{
    return file->state == FILE_WORKING && takes_turns(file);
}

static bool is_opening_clip(const struct remote_file *file)
{
    return file->state == FILE_WORKING && file->request.kind == REQUEST_OPEN_CLIP;
}

static bool must_wait(const struct remote_file *file)
{
    const struct remote_files *client = file->client;
    if (file->request.kind == REQUEST_OPEN_CLIP)
        return client->opening_clips >= client->cores_for_clips && monotonic_s() < client->head_start_ends_s;
    return takes_turns(file) && client->turns >= MAX_TURNS;
}

static bool is_closed(const struct remote_file *file)
{
    return file->state == FILE_CLOSE_QUEUED || file->state == FILE_CLOSING;
}

static bool awaits_reply(const struct remote_file *file)
{
    return file->state == FILE_REOPENING || file->state == FILE_WORKING;
}

static void set_state(struct remote_file *file, enum file_state state)
{
    struct remote_files *client = file->client;
    client->turns -= has_turn(file);
    client->opening_clips -= is_opening_clip(file);
    file->state = state;
    client->turns += has_turn(file);
    client->opening_clips += is_opening_clip(file);
    file->silent_ticks = 0;
    list_remove(&file->queue_link);
    if (state == FILE_QUEUED || state == FILE_CLOSE_QUEUED) {
        list_append(&client->queue, &file->queue_link);
        decoder_pool_schedule(client->config.pool, &client->sender);
    }
}

static void release_input(struct remote_file *file)
{
    if (file->input.fd >= 0)
        closer_close(file->input.fd);
    free((void *)file->input.data);
    file->input.fd = -1;
    file->input.data = NULL;
}

static void leave_host(struct remote_file *file)
{
    list_remove(&file->host_link);
    file->host = NULL;
}

static void destroy(struct remote_file *file)
{
    leave_host(file);
    set_state(file, FILE_IDLE);
    free(file);
}

static void answer(struct remote_file *file, const struct decoder_reply *reply)
{
    set_state(file, FILE_IDLE);
    file->callback(file->owner, reply);
}

static void fail(struct remote_file *file, enum fault_code code, const char *cause)
{
    struct decoder_reply reply = {.kind = REPLY_FAILED};
    fault_set(&reply.note, code, NAME_PREFIX "%s", file->request.name, cause);
    answer(file, &reply);
}

/* This wording names the limit on address space, if there is one. */
static void fail_for_memory(struct remote_file *file)
{
    struct fault shortage;
    fault_no_memory(&shortage);
    fail(file, shortage.code, shortage.message);
}

/* Hosts. */

/* Queues the file's request again for a process of its own. Returns false if it has had that chance. */
static bool retry_alone(struct remote_file *file)
{
    if (file->host_kind != HOST_SHARED_PROCESS)
        return false;
    file->host_kind = HOST_OWN_PROCESS;
    set_state(file, FILE_QUEUED);
    return true;
}

static void fail_as_hung(struct remote_file *file)
{
    char cause[128];
    snprintf(cause, sizeof cause,
             "reading it has made no progress for %d s; the file or its disk may be faulty", HANG_S);
    fail(file, FAULT_TIMEOUT, cause);
}

enum host_end { HOST_RETIRED, HOST_DIED };

/* A death is blamed on every file that has a request, and a hang only on the files that hung. The others
 * are opened again when they next have a request. */
static void end_host(struct host *host, enum host_end end)
{
    struct remote_files *client = host->client;
    pooled_decoder_end(host->decoder);
    client->config.count_descriptors(client->config.owner, host->kind == HOST_RAW_THREAD ? -2 : -1);
    list_remove(&host->link);
    if (host->kind != HOST_OWN_PROCESS)
        client->common_hosts[host->kind] = NULL;
    while (!list_is_empty(&host->files)) {
        struct remote_file *file = CONTAINER(host->files.next, struct remote_file, host_link);
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a file leaves this list before it is freed. */
        bool has_hung = file->silent_ticks > HANG_TICKS;
        leave_host(file);
        if (is_closed(file))
            destroy(file);
        else if (file->state == FILE_IDLE || ((has_hung || end == HOST_DIED) && retry_alone(file)))
            continue;
        else if (has_hung)
            fail_as_hung(file);
        else if (end == HOST_DIED)
            fail(file, FAULT_BAD_FILE, "the decoder crashed or was killed while it read this file");
        else
            set_state(file, FILE_QUEUED);
    }
    free(host);
}

static void on_lost(void *host)
{
    end_host(host, HOST_DIED);
}

static struct remote_file *find_overdue(const struct host *host)
{
    LIST_EACH (link, &host->files) {
        struct remote_file *file = CONTAINER(link, struct remote_file, host_link);
        if (file->silent_ticks > (is_closed(file) ? CLOSE_TICKS : HANG_TICKS) &&
            !(is_closed(file) && host->kind == HOST_RAW_THREAD))
            return file;
    }
    return NULL;
}

static void on_tick(void *owner)
{
    struct host *host = owner;
    host->is_full = false;
    host->idle_ticks = list_is_empty(&host->files) ? host->idle_ticks + 1 : 0;
    LIST_EACH (link, &host->files) {
        struct remote_file *file = CONTAINER(link, struct remote_file, host_link);
        file->silent_ticks +=
            (awaits_reply(file) || file->state == FILE_CLOSING) && file->silent_ticks <= HANG_TICKS;
    }
    /* A thread cannot be killed, so there only the file fails. Its owner then closes it. */
    for (struct remote_file *file; host->kind == HOST_RAW_THREAD && (file = find_overdue(host));)
        fail_as_hung(file);
    if (find_overdue(host) || host->idle_ticks > (host->kind == HOST_OWN_PROCESS ? 0 : IDLE_TICKS))
        end_host(host, HOST_RETIRED);
}

static struct remote_file *find_file(const struct host *host, uint32_t id)
{
    LIST_EACH (link, &host->files)
        if (CONTAINER(link, struct remote_file, host_link)->request.file == id)
            return CONTAINER(link, struct remote_file, host_link);
    return NULL;
}

static bool is_same_sound(const struct remote_file *file, const struct decoder_reply *reply)
{
    return formats_are_alike(&file->format, &reply->format) && file->sample_bytes == reply->sample_bytes &&
           reply->format.frames <= file->format.frames;
}

static bool take_reopening(struct remote_file *file, const struct decoder_reply *reply)
{
    if (!decoder_reply_answers(reply, &(struct decoder_request){.kind = REQUEST_OPEN}))
        return false;
    if (is_same_sound(file, reply) && reply->format.frames == file->format.frames)
        set_state(file, FILE_QUEUED);
    else
        fail(file, FAULT_BAD_FILE, "the file was overwritten while it was open");
    return true;
}

/* In a shared process, it may be another file that has used up the memory. */
static void take_failure(struct remote_file *file, const struct decoder_reply *reply)
{
    leave_host(file);
    if (reply->note.code != FAULT_NO_MEMORY)
        answer(file, reply);
    else if (!retry_alone(file))
        fail_for_memory(file);
}

static bool take_answer(struct remote_file *file, const struct decoder_reply *reply)
{
    if (!decoder_reply_answers(reply, &file->request) ||
        (reply->kind == REPLY_PIECE && !is_same_sound(file, reply)))
        return false;
    if (reply->kind == REPLY_OPENED) {
        file->format = reply->format;
        file->sample_bytes = reply->sample_bytes;
    } else if (reply->kind == REPLY_WHOLE_CLIP) {
        leave_host(file);
    }
    answer(file, reply);
    return true;
}

static bool on_reply(void *owner, const struct decoder_reply *reply)
{
    struct host *host = owner;
    struct remote_file *file = find_file(host, reply->file);
    host->is_full = false;
    if (!file || !(is_closed(file) || awaits_reply(file)))
        return false;
    if (is_closed(file)) {
        if (reply->kind == REPLY_FAILED || reply->kind == REPLY_WHOLE_CLIP)
            destroy(file);
    } else if (reply->kind == REPLY_WORKING) {
        file->silent_ticks = 0;
    } else if (reply->kind == REPLY_FAILED) {
        take_failure(file, reply);
    } else {
        return file->state == FILE_REOPENING ? take_reopening(file, reply) : take_answer(file, reply);
    }
    return true;
}

/* Returns NULL with errno set. */
static struct host *start_host(struct remote_files *client, enum host_kind kind)
{
    static const struct decoder_events events = {.replied = on_reply, .lost = on_lost, .tick = on_tick};
    struct host *host = malloc(sizeof *host);
    if (!host) {
        errno = ENOMEM;
        return NULL;
    }
    *host = (struct host){.client = client, .kind = kind};
    if (!(host->decoder =
              pooled_decoder_start(client->config.pool, kind != HOST_RAW_THREAD, &events, host))) {
        free(host);
        return NULL;
    }
    list_init(&host->link);
    list_init(&host->files);
    list_append(&client->hosts, &host->link);
    if (kind != HOST_OWN_PROCESS)
        client->common_hosts[kind] = host;
    client->config.count_descriptors(client->config.owner, kind == HOST_RAW_THREAD ? 2 : 1);
    return host;
}

/* Sending. Each of the next two functions returns 0 or an errno value. */

static int send_open(struct remote_file *file, struct host *host)
{
    bool reopens = file->request.kind != REQUEST_OPEN && file->request.kind != REQUEST_OPEN_CLIP;
    file->request.file = ++host->last_id;
    struct decoder_request request = file->request;
    request.kind = reopens ? REQUEST_OPEN : request.kind;
    int error = decoder_process_send_input(pooled_decoder_process(host->decoder), &request, &file->input);
    if (error)
        return error;
    file->host = host;
    host->idle_ticks = 0;
    list_append(&host->files, &file->host_link);
    set_state(file, reopens ? FILE_REOPENING : FILE_WORKING);
    /* The thread has its own copy of the descriptor, and is never replaced. */
    if (host->kind == HOST_RAW_THREAD)
        release_input(file);
    return 0;
}

static int send_request(struct remote_file *file)
{
    int fd = file->request.kind == REQUEST_WRITE ? file->memfd : -1;
    int error = decoder_process_send(pooled_decoder_process(file->host->decoder), &file->request, fd);
    if (!error)
        set_state(file, is_closed(file) ? FILE_CLOSING : FILE_WORKING);
    return error;
}

static bool is_shortage_of_descriptors(int error)
{
    return error == EMFILE || error == ENFILE || error == ETOOMANYREFS;
}

static void fail_to_send(struct remote_file *file, int error)
{
    char cause[128];
    snprintf(cause, sizeof cause, "cannot pass it to a decoder (%s)", strerror(error));
    error == ENOMEM ? fail_for_memory(file) : fail(file, FAULT_SYSTEM, cause);
}

/* Leaves the file in the queue if it cannot be sent yet. Starting a process holds up the loop thread for a
 * moment, so a client starts only one in a turn. */
static void try_sending(struct remote_file *file, bool *may_start)
{
    struct remote_files *client = file->client;
    struct host *host = file->host;
    if (!host && file->host_kind != HOST_OWN_PROCESS)
        host = client->common_hosts[file->host_kind];
    if (!host && *may_start) {
        *may_start = file->host_kind == HOST_RAW_THREAD;
        if (!(host = start_host(client, file->host_kind)) && !is_shortage_of_descriptors(errno)) {
            fail_to_send(file, errno);
            return;
        }
    }
    if (!host || host->is_full || must_wait(file))
        return;
    int error = file->host ? send_request(file) : send_open(file, host);
    /* If the process has died, the pool will say so. */
    host->is_full =
        error == EAGAIN || error == EPIPE || error == ECONNRESET || is_shortage_of_descriptors(error);
    if (error && !host->is_full && !is_closed(file))
        fail_to_send(file, error);
}

/* A failure's callback may close any file, so the queue is taken apart one file at a time. */
static void send_queued(struct decoder_sender *sender)
{
    struct remote_files *client = CONTAINER(sender, struct remote_files, sender);
    struct list untried;
    bool may_start = true;
    list_init(&untried);
    list_splice(&untried, &client->queue);
    while (!list_is_empty(&untried)) {
        struct remote_file *file = CONTAINER(untried.next, struct remote_file, queue_link);
        list_append(&client->queue, &file->queue_link);
        try_sending(file, &may_start);
    }
    if (list_is_empty(&client->queue))
        list_remove(&sender->link);
}

static int cores_but_one(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > 1 ? CPU_COUNT(&cores) - 1
                                                                                    : 1;
}

struct remote_files *remote_files_open(const struct remote_files_config *config)
{
    struct remote_files *files = malloc(sizeof *files);
    if (files) {
        *files = (struct remote_files){
            .config = *config, .sender.send = send_queued, .cores_for_clips = cores_but_one()};
        list_init(&files->sender.link);
        list_init(&files->hosts);
        list_init(&files->queue);
    }
    return files;
}

void remote_files_close(struct remote_files *files)
{
    if (!files)
        return;
    LIST_EACH (link, &files->hosts)
        end_host(CONTAINER(link, struct host, link), HOST_RETIRED);
    list_remove(&files->sender.link);
    free(files);
}

struct remote_file *remote_file_make(struct remote_files *files, const struct media_input *input)
{
    struct remote_file *file = malloc(sizeof *file);
    if (!file)
        return NULL;
    *file = (struct remote_file){.client = files,
                                 .input = *input,
                                 .request = {.start = input->start,
                                             .length = input->length,
                                             .encoding = input->encoding,
                                             .rate = input->rate,
                                             .channels = input->channels},
                                 .host_kind = input->encoding == ENCODING_FILE ? HOST_SHARED_PROCESS
                                                                               : HOST_RAW_THREAD};
    snprintf(file->request.name, sizeof file->request.name, "%s", input->name);
    file->input.name = file->request.name;
    list_init(&file->queue_link);
    list_init(&file->host_link);
    return file;
}

void remote_file_set_callback(struct remote_file *file, remote_file_callback *callback, void *owner)
{
    file->callback = callback;
    file->owner = owner;
}

const char *remote_file_name(const struct remote_file *file)
{
    return file->request.name;
}

bool remote_file_is_encoded(const struct remote_file *file)
{
    return file->host_kind != HOST_RAW_THREAD;
}

static void queue_request(struct remote_file *file, enum request_kind kind, int64_t first_frame,
                          int64_t frames)
{
    file->request.kind = kind;
    file->request.first_frame = first_frame;
    file->request.frames = frames;
    set_state(file, FILE_QUEUED);
}

void remote_files_give_head_start(struct remote_files *files)
{
    files->head_start_ends_s = monotonic_s() + HEAD_START_S;
}

void remote_file_open(struct remote_file *file, bool as_clip)
{
    if (!as_clip)
        remote_files_give_head_start(file->client);
    queue_request(file, as_clip ? REQUEST_OPEN_CLIP : REQUEST_OPEN, 0, 0);
}

void remote_file_read(struct remote_file *file, int64_t first_frame, int64_t frames)
{
    queue_request(file, REQUEST_READ, first_frame, frames);
}

void remote_file_write(struct remote_file *file, int64_t first_frame, int64_t frames, int memfd)
{
    file->memfd = memfd;
    file->writes++;
    queue_request(file, memfd >= 0 ? REQUEST_WRITE : REQUEST_READ_PACKED, first_frame, frames);
}

void remote_file_close(struct remote_file *file)
{
    if (!file)
        return;
    release_input(file);
    if (file->host) {
        set_state(file, FILE_CLOSE_QUEUED);
        file->request.kind = REQUEST_CLOSE;
    } else {
        destroy(file);
    }
}
