#include "client-lib/src/model/loaded/assets.h"

#include "protocol/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void assets_init(struct assets *assets, struct context *context)
{
    *assets = (struct assets){.context = context};
    store_init(&assets->store);
}

void assets_finish(struct assets *assets)
{
    store_finish(&assets->store);
}

static bool has_owner(const struct asset *asset)
{
    return asset->clip || asset->voice;
}

static void add_to_count(struct assets *assets, const struct asset *asset, int amount)
{
    if (has_owner(asset))
        *(asset_is_settled(asset) ? &assets->settled : &assets->loading) += amount;
}

/* Every change of state goes through here. */
static void advance_state(struct assets *assets, struct asset *asset, enum asset_state state)
{
    if (state <= asset->state)
        return;
    add_to_count(assets, asset, -1);
    asset->state = state;
    add_to_count(assets, asset, 1);
}

struct asset *asset_make(void)
{
    struct asset *asset = calloc(1, sizeof *asset);
    if (!asset)
        fault_no_memory(last_fault());
    return asset;
}

static void drop_copy(struct assets *assets, struct asset *asset)
{
    if (asset->copy)
        store_release(&assets->store, asset->copy->source.start, asset->copy->source.length);
    free(asset->copy);
    asset->copy = NULL;
}

void asset_free(struct assets *assets, struct asset *asset)
{
    if (!asset)
        return;
    add_to_count(assets, asset, -1);
    if (asset->is_stored)
        store_release(&assets->store, asset->source.start, asset->source.length);
    drop_copy(assets, asset);
    free(asset->path);
    free(asset->given_path);
    free(asset->warning);
    free(asset->failure);
    free(asset);
}

static void tell_game(struct assets *assets, const struct asset *asset, struct queued_event event,
                      const char *message)
{
    event.clip = asset->clip;
    event.voice = asset->voice;
    if (has_owner(asset))
        events_post(assets->context->events, event, message);
}

static void tell_failure(struct assets *assets, const struct asset *asset)
{
    struct queued_event event = {.type = FOLEY_EVENT_ERROR, .detail = (uint8_t)asset->failure_code};
    tell_game(assets, asset, event, asset->failure);
}

void asset_fail(struct assets *assets, struct asset *asset, const struct fault *fault)
{
    if (asset->state == ASSET_FAILED)
        return;
    advance_state(assets, asset, ASSET_FAILED);
    asset->failure_code = fault->code;
    asset->failure = strdup(fault->message);
    tell_failure(assets, asset);
}

void asset_mark_ready(struct assets *assets, struct asset *asset)
{
    advance_state(assets, asset, ASSET_LOADING);
}

static void tell_loaded(struct assets *assets, const struct asset *asset, const char *warning)
{
    struct queued_event event = {.type = FOLEY_EVENT_LOADED,
                                 .frames = asset->facts.frames,
                                 .rate = asset->facts.rate,
                                 .channels = (uint8_t)asset->facts.channels};
    tell_game(assets, asset, event, warning);
}

void asset_mark_loaded(struct assets *assets, struct asset *asset, const struct loaded_args *facts)
{
    bool is_news = !asset_is_settled(asset) || asset->has_changed;
    advance_state(assets, asset, ASSET_LOADED);
    asset->facts = *facts;
    asset->facts.warning = (struct span){0};
    if (!is_news)
        return;
    char warning[FAULT_MESSAGE_BYTES];
    text_copy(warning, sizeof warning, facts->warning.data, facts->warning.size);
    struct fault change;
    fault_set(&change, FAULT_BAD_FILE,
              "%s: it has changed since it was loaded, and plays on as it is now%s%s", asset->source.name,
              *warning ? "; " : "", warning);
    tell_loaded(assets, asset, asset->has_changed ? change.message : warning);
    asset->has_changed = false;
    if (!has_owner(asset) && *warning && !asset->warning)
        asset->warning = strdup(warning);
}

void asset_replace(struct assets *assets, struct asset *asset, struct asset *loaded)
{
    add_to_count(assets, asset, -1);
    struct asset old = *asset;
    *asset = *loaded;
    asset->clip = old.clip;
    *loaded = old;
    loaded->clip = 0;
    add_to_count(assets, asset, 1);
    tell_loaded(assets, asset, asset->warning);
}

void asset_tell_failed_reload(struct assets *assets, const struct asset *failed, uint64_t clip)
{
    struct asset owned = *failed;
    owned.clip = clip;
    tell_failure(assets, &owned);
}

void asset_set_owner(struct assets *assets, struct asset *asset, const struct object *owner)
{
    *(owner->type == OBJECT_CLIP ? &asset->clip : &asset->voice) = owner->id;
    add_to_count(assets, asset, 1);
    if (asset->state == ASSET_FAILED)
        tell_failure(assets, asset);
}

static void fail_with_errno(struct assets *assets, struct asset *asset, const char *path)
{
    struct fault fault;
    fault_set(&fault, errno == ENOENT ? FAULT_NOT_FOUND : FAULT_SYSTEM, "%s: %s", path, strerror(errno));
    asset_fail(assets, asset, &fault);
}

static void note_size_and_time(struct asset *asset, const struct stat *file)
{
    bool differs = file->st_size != asset->file_bytes ||
                   memcmp(&file->st_mtim, &asset->file_time, sizeof file->st_mtim) != 0;
    asset->has_changed |= differs && asset_is_settled(asset);
    asset->file_bytes = file->st_size;
    asset->file_time = file->st_mtim;
}

static char *absolute_path(const char *path)
{
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0), *whole;
    if (asprintf(&whole, "%s%s%s", folder ? folder : "", folder ? "/" : "", path) < 0)
        whole = NULL;
    free(folder);
    return whole;
}

/* The path is made absolute, because the game may change its folder before a restart. */
static bool describe_file(struct assets *assets, struct asset *asset, const char *path)
{
    struct stat file;
    if (!(asset->given_path = absolute_path(path)))
        return fault_no_memory(last_fault());
    asset->path = realpath(path, NULL);
    if (!asset->path && errno == ENOMEM)
        return fault_no_memory(last_fault());
    if (!asset->path || stat(asset->path, &file) != 0) {
        fail_with_errno(assets, asset, path);
    } else if (!S_ISREG(file.st_mode)) {
        struct fault fault;
        fault_set(&fault, FAULT_BAD_FILE, "%s: it is %s, not a sound file", path,
                  S_ISDIR(file.st_mode)    ? "a folder"
                  : S_ISFIFO(file.st_mode) ? "a pipe"
                                           : "a device or socket");
        asset_fail(assets, asset, &fault);
    }
    if (asset->state == ASSET_FAILED)
        fault_set(last_fault(), asset->failure_code, "%s", asset->failure ? asset->failure : path);
    return true;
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
    if (!table_check(&source_table, source, source->present, last_fault()))
        return false;
    /* The length of PCM is known without a daemon, so its voices end on time in an outage. */
    if (data->format != FOLEY_ENCODED)
        asset->facts = (struct loaded_args){
            .frames =
                source->length / (int64_t)frame_bytes((enum sample_format)source->format, source->channels),
            .rate = source->rate,
            .channels = source->channels};
    asset->facts.loop_start = asset->loop.start;
    asset->facts.loop_end = asset->loop.end;
    return true;
}

static const char *name_of(const foley_data *data)
{
    if (data->name || !data->path)
        return data->name ? data->name : "a sound in memory";
    const char *slash = strrchr(data->path, '/');
    return slash && slash[1] ? slash + 1 : data->path;
}

bool asset_describe(struct assets *assets, struct asset *asset, const foley_data *data)
{
    if (!loop_points_read(&asset->loop, data->loop_start, data->loop_end))
        return false;
    if (!data->path == !data->bytes)
        return FAIL(INVALID, "path: give either it or bytes");
    if (data->bytes && !data->length)
        return FAIL(INVALID, "length: there are no bytes to play");
    const char *name = name_of(data);
    text_copy(asset->source.name, NAME_SIZE, name, strlen(name));
    asset->source.present |= BIT(SOURCE_name);
    if (!describe_format(asset, data))
        return false;
    if (data->path)
        return describe_file(assets, asset, data->path);
    asset->is_stored = store_reserve(&assets->store, asset->source.length, &asset->source.start);
    return asset->is_stored;
}

foley_data asset_file_data(const struct asset *asset)
{
    const struct source_args *source = &asset->source;
    foley_data data = FOLEY_DATA_INIT;
    data.path = asset->given_path;
    data.name = source->name;
    data.start = (uint64_t)source->start;
    data.length = (uint64_t)source->length;
    if (HAS(source, SOURCE_format)) {
        data.format = source->format == SAMPLES_S16 ? FOLEY_S16 : FOLEY_F32;
        data.rate = source->rate;
        data.channels = source->channels;
    }
    if (asset->loop.are_given) {
        data.loop_start = asset->loop.start;
        data.loop_end = asset->loop.end;
    }
    return data;
}

static bool begin_copy(struct assets *assets, struct asset *asset, const struct piece_args *piece)
{
    const struct loaded_args *facts = &asset->facts;
    struct sample_copy copy = {.source = asset->source};
    PUT(&copy.source, SOURCE, format, piece->format);
    PUT(&copy.source, SOURCE, rate, facts->rate);
    PUT(&copy.source, SOURCE, channels, facts->channels);
    PUT(&copy.source, SOURCE, length,
        facts->frames * (int64_t)frame_bytes((enum sample_format)piece->format, facts->channels));
    memcpy(copy.speakers, piece->speakers.data, piece->speakers.size);
    if (!store_reserve(&assets->store, copy.source.length, &copy.source.start))
        return false;
    if (!(asset->copy = malloc(sizeof copy)))
        return fault_no_memory(last_fault());
    *asset->copy = copy;
    return true;
}

bool asset_extend_copy(struct assets *assets, struct asset *asset, const struct piece_args *piece)
{
    if (piece->speakers.size != (size_t)asset->facts.channels)
        return FAIL(PROTOCOL, "the daemon sent the samples of another sound");
    if (!asset->copy && !begin_copy(assets, asset, piece))
        return false;
    struct sample_copy *copy = asset->copy;
    int64_t size = (int64_t)frame_bytes((enum sample_format)copy->source.format, copy->source.channels);
    int64_t frames = (int64_t)piece->data.size / size;
    if (piece->first != copy->frames || !frames || (copy->frames + frames) * size > copy->source.length)
        return FAIL(PROTOCOL, "the daemon sent other samples than were asked for");
    if (!store_write(&assets->store, copy->source.start + copy->frames * size, piece->data.data,
                     frames * size))
        return false;
    copy->frames += frames;
    return true;
}

void asset_drop_partial_copy(struct assets *assets, struct asset *asset)
{
    if (!asset_has_whole_copy(asset))
        drop_copy(assets, asset);
}

int asset_open(struct assets *assets, struct asset *asset)
{
    if (!asset->path || asset_has_whole_copy(asset))
        return fcntl(assets->store.fd, F_DUPFD_CLOEXEC, 0);
    int fd = open(asset->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat file;
    if (fd >= 0 && fstat(fd, &file) == 0)
        note_size_and_time(asset, &file);
    if (fd < 0 && errno != EMFILE && errno != ENFILE)
        fail_with_errno(assets, asset, asset->path);
    return fd;
}
