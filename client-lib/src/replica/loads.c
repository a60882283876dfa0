#include "client-lib/src/replica/loads.h"

#include "client-lib/src/model/records/voice.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    FEW_LOADS = 16,      /* so many may always be unanswered, with a daemon of any level */
    KEPT_FOR_WANTED = 4, /* the last few places are only for loads that a voice waits for */
    MAX_DEATHS = 3,      /* a file is given up when so many daemons in a row have died while loading it */
};

/* More than a few loads are sent only while the daemon keeps up with reading them. Until it has read a
 * descriptor, the kernel counts that against a limit which all the user's programs share, and which is
 * usually 1,024. This many unread bytes hold at most some 650 descriptors. */
enum { MAX_UNREAD_BYTES = 96 * 1024 };

/* A stream is decoded only after its file has opened, so a death within this time may still be its doing. */
#define JUST_OPENED_S 0.3

struct stored_range {
    int64_t start, length;
};

struct loads {
    struct assets *assets;
    struct connection *connection;
    struct list unanswered, just_opened; /* records, the oldest first */
    int unanswered_count;
    int daemon_limit, batch_limit; /* on the count: the daemon's own, and the one for this batch */
    bool is_standby;
    struct fault problem;
    struct buffer cancelled; /* of struct stored_range, the oldest first */
};

struct loads *loads_make(struct assets *assets, struct connection *connection)
{
    struct loads *loads = malloc(sizeof *loads);
    if (loads) {
        *loads = (struct loads){.assets = assets, .connection = connection};
        list_init(&loads->unanswered);
        list_init(&loads->just_opened);
    }
    return loads;
}

void loads_free(struct loads *loads)
{
    if (loads)
        buffer_finish(&loads->cancelled);
    free(loads);
}

static struct asset *asset_of(const struct record *record)
{
    return record->object->type == OBJECT_CLIP ? CONTAINER(record->object, struct clip, object)->asset
                                               : CONTAINER(record->object, struct voice, object)->asset;
}

static struct record *record_at(const struct list *link)
{
    return CONTAINER(link, struct record, load_link);
}

/* Every step of a load goes through here, which keeps each record in the list that its state calls for. */
static void set_state(struct loads *loads, struct record *record, enum record_state state)
{
    loads->unanswered_count += (state == RECORD_LOADING) - (record->state == RECORD_LOADING);
    record->state = state;
    if (state == RECORD_LOADING)
        list_append(&loads->unanswered, &record->load_link);
    else if (state == RECORD_JUST_OPENED)
        list_append(&loads->just_opened, &record->load_link);
    else
        list_remove(&record->load_link);
}

/* A load that was unanswered when a daemon died may be what killed it. Such a load goes alone, so that the
 * next death can be blamed on the right file. Before the death that would fail a file, streams that have just
 * opened are kept apart in the same way. */
static bool may_start(const struct loads *loads, int deaths, bool is_wanted)
{
    LIST_EACH (link, &loads->just_opened)
        if (MAX(deaths, asset_of(record_at(link))->deaths) == MAX_DEATHS - 1)
            return false;
    if (loads->unanswered_count && (deaths || asset_of(record_at(loads->unanswered.next))->deaths))
        return false;
    return loads->unanswered_count < loads->batch_limit - (is_wanted ? 0 : KEPT_FOR_WANTED) &&
           connection_fd_count(loads->connection) < CONNECTION_MAX_FDS;
}

void loads_gain_daemon(struct loads *loads, int at_once)
{
    loads->daemon_limit = MAX(at_once, FEW_LOADS);
}

void loads_begin_batch(struct loads *loads, bool is_standby)
{
    loads->is_standby = is_standby;
    bool is_behind =
        loads->unanswered_count >= FEW_LOADS && connection_unread_bytes(loads->connection) > MAX_UNREAD_BYTES;
    loads->batch_limit = is_behind ? FEW_LOADS : loads->daemon_limit;
}

bool loads_have_room(const struct loads *loads)
{
    return may_start(loads, 0, false);
}

/* The load is tried again later. If the library itself holds descriptors, they are about to be sent and
 * closed. Otherwise the game must close some, and it is told so once. */
static void note_no_descriptor(struct loads *loads, const struct asset *asset, int error)
{
    if (connection_fd_count(loads->connection) || loads->problem.code)
        return;
    fault_set(
        &loads->problem, FAULT_SYSTEM,
        "%s: it waits to be loaded, because the %s has no free file descriptor (%s); close some files%s",
        asset->source.name, error == EMFILE ? "game" : "system", strerror(error),
        error == EMFILE ? ", or raise ulimit -n" : "");
    events_post(loads->assets->context->events,
                (struct queued_event){.type = FOLEY_EVENT_ERROR, .detail = FAULT_SYSTEM},
                loads->problem.message);
}

bool loads_start(struct loads *loads, struct record *record, bool is_wanted)
{
    struct asset *asset = asset_of(record);
    /* The heard daemon may still have the sound of a file that has gone, and the handover may yet fail. */
    if (loads->is_standby && asset_depends_on_file(asset) && access(asset->path, R_OK) != 0)
        record->is_refused = true;
    if (record->is_refused || !asset_is_playable(asset) || !may_start(loads, asset->deaths, is_wanted))
        return false;
    int fd = asset_open(loads->assets, asset);
    if (fd < 0 && asset->state != ASSET_FAILED) {
        note_no_descriptor(loads, asset, errno == ENFILE ? ENFILE : EMFILE);
        return false;
    }
    loads_clear_problem(loads);
    if (fd < 0)
        return false;
    connection_add_fd(loads->connection, fd);
    set_state(loads, record, RECORD_LOADING);
    return true;
}

static void clear_from_suspicion(struct loads *loads, struct record *record)
{
    asset_of(record)->deaths = 0;
    set_state(loads, record, RECORD_KNOWN);
}

void loads_succeed(struct loads *loads, struct record *record, const struct loaded_args *facts)
{
    if (record->state != RECORD_LOADING)
        return;
    if (record->object->type == OBJECT_VOICE && !loads->assets->context->clock.is_manual) {
        record->opened_s = monotonic_s();
        set_state(loads, record, RECORD_JUST_OPENED);
    } else {
        clear_from_suspicion(loads, record);
    }
    asset_mark_loaded(loads->assets, asset_of(record), facts);
}

void loads_fail(struct loads *loads, struct record *record, const struct fault *fault)
{
    /* The news is about a sound that a reload has replaced since. */
    if (record->object->type == OBJECT_CLIP && record->state != RECORD_LOADING)
        return;
    set_state(loads, record, RECORD_KNOWN);
    asset_fail(loads->assets, asset_of(record), fault);
}

void loads_take_back(struct loads *loads, struct record *record)
{
    set_state(loads, record, RECORD_UNSENT);
}

/* Takes the asset's range of the store from it, if it has one. */
static void keep_bytes(struct loads *loads, struct asset *asset)
{
    if ((!asset->is_stored && !asset->copy) ||
        !buffer_reserve(&loads->cancelled, sizeof(struct stored_range)))
        return;
    const struct source_args *source = asset->copy ? &asset->copy->source : &asset->source;
    buffer_append(&loads->cancelled, &(struct stored_range){source->start, source->length},
                  sizeof(struct stored_range));
    free(asset->copy);
    asset->copy = NULL;
    asset->is_stored = false;
}

void loads_cancel(struct loads *loads, struct record *record)
{
    if (record->state == RECORD_LOADING)
        keep_bytes(loads, asset_of(record));
    set_state(loads, record, RECORD_UNSENT);
}

size_t loads_cancelled_count(const struct loads *loads)
{
    return buffer_size(&loads->cancelled) / sizeof(struct stored_range);
}

void loads_release_cancelled(struct loads *loads, size_t count)
{
    for (struct stored_range range; count; count--) {
        memcpy(&range, loads->cancelled.data + loads->cancelled.start, sizeof range);
        buffer_consume(&loads->cancelled, sizeof range);
        store_release(&loads->assets->store, range.start, range.length);
    }
}

void loads_pass_time(struct loads *loads, double now_s)
{
    LIST_EACH (link, &loads->just_opened) {
        if (now_s - record_at(link)->opened_s < JUST_OPENED_S)
            break;
        clear_from_suspicion(loads, record_at(link));
    }
}

static void blame(struct loads *loads, struct asset *asset)
{
    if (++asset->deaths < MAX_DEATHS)
        return;
    struct fault fault;
    fault_set(&fault, FAULT_BAD_FILE, "%s: foleyd died %d times while loading it; load it again to retry",
              asset->source.name, MAX_DEATHS);
    asset_fail(loads->assets, asset, &fault);
}

static void abandon(struct loads *loads, struct list *records, int most_to_blame)
{
    LIST_EACH (link, records) {
        if (most_to_blame-- > 0)
            blame(loads, asset_of(record_at(link)));
        set_state(loads, record_at(link), RECORD_UNSENT);
    }
}

/* Only the oldest loads can have been begun. Blaming thousands would make them all go one at a time. */
void loads_lose_daemon(struct loads *loads, bool has_died)
{
    abandon(loads, &loads->unanswered, has_died ? FEW_LOADS : 0);
    abandon(loads, &loads->just_opened, has_died ? LIMIT_STREAMS : 0);
    loads_release_cancelled(loads, loads_cancelled_count(loads));
}

const struct fault *loads_problem(const struct loads *loads)
{
    return &loads->problem;
}

void loads_clear_problem(struct loads *loads)
{
    loads->problem.code = FAULT_NONE;
    loads->problem.message[0] = '\0';
}
