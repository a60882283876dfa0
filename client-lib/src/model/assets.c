#include "client-lib/src/model/assets.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/model/events.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STORE_ALIGNMENT = 4096,
    KEPT_FOR_WANTED = 4, /* descriptors that bulk loads leave for what a voice waits for */
    MAX_DEATHS = 3,
};

/* A stream is decoded only after its file has opened, so a death within this time may still be its doing. */
#define JUST_OPENED_S 0.3

void asset_init(struct asset *asset)
{
    *asset = (struct asset){.state = ASSET_UNSENT};
    list_init(&asset->flight_link);
}

static void set_failure(struct asset *asset, const struct fault *fault)
{
    asset->state = ASSET_FAILED;
    asset->failure_code = fault->code;
    free(asset->failure);
    asset->failure = strdup(fault->message);
}

static bool describe_file(struct asset *asset, const char *path)
{
    struct stat file = {0};
    asset->path = realpath(path, NULL);
    if (!asset->path && errno == ENOMEM)
        return fault_no_memory(api_fault());
    if (!asset->path || stat(asset->path, &file) != 0)
        fault_set(api_fault(), errno == ENOENT ? FAULT_NOT_FOUND : FAULT_SYSTEM, "%s: %s", path,
                  strerror(errno));
    else if (!S_ISREG(file.st_mode))
        FAIL(BAD_FILE, "%s: it is %s, not a sound file", path,
             S_ISDIR(file.st_mode)    ? "a folder"
             : S_ISFIFO(file.st_mode) ? "a pipe"
                                      : "a device or socket");
    if (!S_ISREG(file.st_mode))
        set_failure(asset, api_fault());
    asset->file_bytes = file.st_size;
    asset->file_time = file.st_mtim;
    return true;
}

static void punch(foley *audio, const struct source_args *source)
{
    int64_t padded = (source->length + STORE_ALIGNMENT - 1) / STORE_ALIGNMENT * STORE_ALIGNMENT;
    fallocate(audio->store, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, source->start, padded);
}

static bool write_all(int fd, const char *bytes, int64_t length, int64_t start)
{
    for (int64_t done = 0, wrote; done<length; done += wrote> 0 ? wrote : 0)
        if ((wrote = pwrite(fd, bytes + done, (size_t)(length - done), start + done)) < 0 && errno != EINTR)
            return false;
    return true;
}

static bool store_bytes(foley *audio, struct asset *asset, const char *bytes)
{
    struct source_args *source = &asset->source;
    struct rlimit limit; /* writing past it would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)(audio->store_end + source->length) > limit.rlim_cur)
        return FAIL(QUOTA, "bytes: they pass this process's limit on file size; see ulimit -f");
    if (audio->store < 0 && (audio->store = memfd_create("foley", MFD_CLOEXEC)) < 0)
        return FAIL(SYSTEM, "bytes: cannot make a place for them: %s", strerror(errno));
    int store = audio->store;
    source->start = audio->store_end;
    audio->store_end += (source->length / STORE_ALIGNMENT + 1) * STORE_ALIGNMENT;
    pthread_mutex_unlock(&audio->lock);
    bool written = write_all(store, bytes, source->length, source->start) ||
                   FAIL(NO_MEMORY, "bytes: cannot copy them: %s", strerror(errno));
    pthread_mutex_lock(&audio->lock);
    asset->is_stored = true;
    return written;
}

static bool describe_format(struct asset *asset, const foley_data *data)
{
    struct source_args *source = &asset->source;
    if (data->format != FOLEY_ENCODED && data->format != FOLEY_S16 && data->format != FOLEY_F32)
        return FAIL(INVALID, "format: %d is not a foley_format", (int)data->format);
    if (data->start > INT64_MAX || data->length > INT64_MAX)
        return FAIL(INVALID, "%s: it is larger than any file", data->start > INT64_MAX ? "start" : "length");
    PUT(source, SOURCE, fd, true);
    PUT(source, SOURCE, start, (int64_t)data->start);
    if (data->length)
        PUT(source, SOURCE, length, (int64_t)data->length);
    if (data->format != FOLEY_ENCODED) {
        PUT(source, SOURCE, format, data->format == FOLEY_S16 ? SAMPLES_S16 : SAMPLES_F32);
        PUT(source, SOURCE, rate, data->rate);
        PUT(source, SOURCE, channels, data->channels);
    }
    if (!table_check(&source_table, source, source->present, api_fault()))
        return false;
    /* PCM's length is known without a daemon, so its voices end on time in an outage. */
    if (data->format != FOLEY_ENCODED)
        asset->facts = (struct loaded_args){
            .frames =
                source->length / (int64_t)frame_bytes((enum sample_format)source->format, source->channels),
            .rate = source->rate,
            .channels = source->channels};
    return true;
}

bool asset_describe(foley *audio, struct asset *asset, const foley_data *data)
{
    if (!data->path == !data->bytes)
        return FAIL(INVALID, "path: give either it or bytes");
    if (data->bytes && !data->length)
        return FAIL(INVALID, "length: there are no bytes to play");
    const char *slash = data->path ? strrchr(data->path, '/') : NULL;
    const char *name = data->name          ? data->name
                       : slash && slash[1] ? slash + 1
                       : data->path        ? data->path
                                           : "a sound in memory";
    text_copy(asset->source.name, NAME_SIZE, name, strlen(name));
    asset->source.present |= BIT(SOURCE_name);
    return describe_format(asset, data) &&
           (data->path ? describe_file(asset, data->path)
                       : store_bytes(audio, asset, (const char *)data->bytes + data->start));
}

static void announce(foley *audio, struct asset *asset, struct queued_event event, const char *message)
{
    event.clip = asset->subject.clip;
    event.voice = asset->subject.voice;
    events_post(&audio->events, event, message);
    audio->loading -= !asset->announced;
    audio->loaded += !asset->announced;
    asset->announced = true;
}

static void announce_failure(foley *audio, struct asset *asset)
{
    announce(audio, asset,
             (struct queued_event){.type = FOLEY_EVENT_ERROR, .detail = (uint8_t)asset->failure_code},
             asset->failure);
}

void asset_enlist(foley *audio, struct asset *asset, struct queued_event subject)
{
    asset->subject = subject;
    audio->loading++;
    if (asset->state == ASSET_FAILED)
        announce_failure(audio, asset);
}

static void land(foley *audio, struct asset *asset)
{
    audio->flight_count -= asset->state == ASSET_SENT && !list_is_empty(&asset->flight_link);
    list_remove(&asset->flight_link);
}

void asset_finish(foley *audio, struct asset *asset)
{
    land(audio, asset);
    if (asset->subject.clip || asset->subject.voice)
        --*(asset->announced ? &audio->loaded : &audio->loading);
    if (asset->is_stored)
        punch(audio, &asset->source);
    free(asset->path);
    free(asset->failure);
}

/* A load that was unanswered when a daemon died may be what killed it. It goes alone, so that the next death
 * can be blamed on the right file. Before the death that would fail a file, streams that have just opened are
 * kept apart in the same way. */
bool asset_may_fly(const foley *audio, const struct asset *asset, bool wanted)
{
    LIST_EACH (link, &audio->just_opened)
        if (MAX(asset->deaths, CONTAINER(link, struct asset, flight_link)->deaths) == MAX_DEATHS - 1)
            return false;
    if (list_is_empty(&audio->flights))
        return audio->link.fd_count < MAX_UNANSWERED_FDS;
    if (asset->deaths || CONTAINER(audio->flights.next, struct asset, flight_link)->deaths)
        return false;
    return audio->flight_count < MAX_UNANSWERED_FDS - (wanted ? 0 : KEPT_FOR_WANTED) &&
           audio->link.fd_count < MAX_UNANSWERED_FDS;
}

static void note_changes(struct asset *asset, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return;
    asset->has_changed |= asset->announced && (file.st_size != asset->file_bytes ||
                                               memcmp(&file.st_mtim, &asset->file_time, sizeof file.st_mtim));
    asset->file_bytes = file.st_size;
    asset->file_time = file.st_mtim;
}

/* The load is tried again later. If the library itself holds descriptors, they are about to be sent and
 * closed; otherwise the game must close some, and it is told so once. */
static void note_no_descriptor(foley *audio, const struct asset *asset, int error)
{
    if (audio->link.fd_count || audio->load_problem.code)
        return;
    fault_set(
        &audio->load_problem, FAULT_SYSTEM,
        "%s: it waits to be loaded, because the %s has no free file descriptor (%s); close some files%s",
        asset->source.name, error == EMFILE ? "game" : "system", strerror(error),
        error == EMFILE ? ", or raise ulimit -n" : "");
    events_post(&audio->events, (struct queued_event){.type = FOLEY_EVENT_ERROR, .detail = FAULT_SYSTEM},
                audio->load_problem.message);
}

bool asset_send(foley *audio, struct asset *asset)
{
    int fd = asset->path ? open(asset->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
                         : fcntl(audio->store, F_DUPFD_CLOEXEC, 0);
    if (fd < 0 && (!asset->path || errno == EMFILE || errno == ENFILE)) {
        note_no_descriptor(audio, asset, errno == ENFILE ? ENFILE : EMFILE);
        return false;
    }
    audio->load_problem = (struct fault){0};
    if (fd < 0) {
        struct fault fault;
        fault_set(&fault, errno == ENOENT ? FAULT_NOT_FOUND : FAULT_SYSTEM, "%s: %s", asset->path,
                  strerror(errno));
        asset_failed(audio, asset, &fault);
        return false;
    }
    if (asset->path)
        note_changes(asset, fd);
    audio->link.fds[audio->link.fd_count++] = fd;
    asset->state = ASSET_SENT;
    list_append(&audio->flights, &asset->flight_link);
    audio->flight_count++;
    return true;
}

void asset_loaded(foley *audio, struct asset *asset, const struct loaded_args *facts)
{
    if (asset->state != ASSET_SENT)
        return;
    land(audio, asset);
    asset->state = ASSET_LOADED;
    asset->facts = *facts;
    asset->facts.warning = (struct span){0};
    if (asset->subject.voice && !audio->clock.manual) {
        asset->opened_s = monotonic_s();
        list_append(&audio->just_opened, &asset->flight_link);
    } else {
        asset->deaths = 0;
    }
    char warning[FAULT_MESSAGE_BYTES];
    text_copy(warning, sizeof warning, facts->warning.data, facts->warning.size);
    struct fault change;
    fault_set(&change, FAULT_BAD_FILE,
              "%s: it has changed since it was loaded, and plays on as it is now%s%s", asset->source.name,
              *warning ? "; " : "", warning);
    struct queued_event event = {.type = FOLEY_EVENT_LOADED,
                                 .frames = facts->frames,
                                 .rate = facts->rate,
                                 .channels = (uint8_t)facts->channels};
    if (!asset->announced || asset->has_changed)
        announce(audio, asset, event, asset->has_changed ? change.message : warning);
    asset->has_changed = false;
}

void asset_failed(foley *audio, struct asset *asset, const struct fault *fault)
{
    if (asset->state == ASSET_FAILED)
        return;
    land(audio, asset);
    set_failure(asset, fault);
    announce_failure(audio, asset);
}

void assets_pass_time(foley *audio, double now_s)
{
    LIST_EACH (link, &audio->just_opened) {
        struct asset *asset = CONTAINER(link, struct asset, flight_link);
        if (now_s - asset->opened_s < JUST_OPENED_S)
            break;
        asset->deaths = 0;
        list_remove(link);
    }
    if (audio->load_problem.code && list_is_empty(&audio->unsent_clips) &&
        list_is_empty(&audio->dirty_voices))
        audio->load_problem = (struct fault){0};
}

void assets_ground(foley *audio, bool died)
{
    list_splice(&audio->flights, &audio->just_opened);
    LIST_EACH (link, &audio->flights) {
        struct asset *asset = CONTAINER(link, struct asset, flight_link);
        land(audio, asset);
        asset->deaths += died;
        struct fault fault;
        fault_set(&fault, FAULT_BAD_FILE, "%s: foleyd died %d times while loading it; load it again to retry",
                  asset->source.name, MAX_DEATHS);
        if (asset->deaths >= MAX_DEATHS)
            asset_failed(audio, asset, &fault);
    }
}
