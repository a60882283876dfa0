#include "daemon/control/desk.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

/* Returns the next client after `link` that has this name and, unless `pid` is negative, this process. */
static struct client *next_named(const struct desk *desk, struct list **link, const char *name, int pid)
{
    while ((*link = (*link)->next) != desk->clients) {
        struct client *client = client_of_link(*link);
        const struct identity *identity = client_identity(client);
        if (client_session(client) && client_state(client) != CLIENT_EXPELLED &&
            strcmp(identity->name, name) == 0 && (pid < 0 || identity->pid == pid))
            return client;
    }
    return NULL;
}

static bool answer_when_saved(const struct desk *desk, struct client *client, struct request *request)
{
    state_writer_answer(desk->writer, client, request, true, &(struct volume_args){0});
    return true;
}

/* ---- Trims ---- */

struct trims desk_trims_of(const struct settings *settings, const char *name)
{
    const struct state *saved = settings_saved(settings);
    struct trims trims = {0};
    for (const struct trim *trim = saved->trims; trim < saved->trims + saved->trim_count; trim++) {
        if (strcmp(trim->client, name) != 0)
            continue;
        trims.gains[trim->channel] = trim->volume.gain;
        trims.trimmed |= BIT(trim->channel);
        trims.muted |= trim->volume.muted ? BIT(trim->channel) : 0;
        trims.soloed |= trim->solo ? BIT(trim->channel) : 0;
    }
    return trims;
}

static void note_channel_name(const struct desk *desk, struct trim *trim)
{
    struct list *link = desk->clients;
    for (struct client *client; (client = next_named(desk, &link, trim->client, -1));) {
        const char *name = session_summarize(client_session(client)).world->channel_names[trim->channel];
        if (*name)
            memcpy(trim->name, name, sizeof trim->name);
    }
}

bool desk_trim(const struct desk *desk, struct client *client, struct request *request)
{
    struct trim_args args;
    if (!UNPACK(request, trim, &args))
        return false;
    if (!*args.client)
        return REFUSE(request, INVALID, "client: the name is empty");
    struct trim trim = settings_trim(desk->settings, args.client, args.channel);
    trim.volume.gain = HAS(&args, TRIM_gain) ? args.gain : trim.volume.gain;
    trim.volume.muted = HAS(&args, TRIM_muted) ? args.muted : trim.volume.muted;
    trim.solo = HAS(&args, TRIM_solo) ? args.solo : trim.solo;
    note_channel_name(desk, &trim);
    if (!settings_set_trim(desk->settings, &trim, &request->fault))
        return false;
    struct trims trims = desk_trims_of(desk->settings, args.client);
    struct list *link = desk->clients;
    for (struct client *trimmed; (trimmed = next_named(desk, &link, args.client, -1));)
        session_set_trims(client_session(trimmed), &trims);
    return answer_when_saved(desk, client, request);
}

bool desk_list_trims(const struct desk *desk, struct request *request)
{
    if (!request->call.wants_reply)
        return true;
    const struct state *saved = settings_saved(desk->settings);
    struct buffer *out = outbox_begin_reply(request->outbox, request->call);
    pack_array(out, (size_t)saved->trim_count);
    for (const struct trim *trim = saved->trims; trim < saved->trims + saved->trim_count; trim++) {
        struct trim_args args = {.channel = trim->channel,
                                 .gain = trim->volume.gain,
                                 .muted = trim->volume.muted,
                                 .solo = trim->solo};
        memcpy(args.client, trim->client, sizeof args.client);
        pack_map(out, TRIM_FIELD_COUNT + 1);
        pack_fields(out, &trim_table, &args, ALL_FIELDS(TRIM));
        pack_string(out, "name");
        pack_string(out, trim->name);
    }
    outbox_end(request->outbox);
    request->answered = true;
    return true;
}

/* ---- Stopping a voice ---- */

bool desk_stop_voice(const struct desk *desk, struct request *request)
{
    struct halt_args args;
    if (!UNPACK(request, halt, &args))
        return false;
    int pid = HAS(&args, HALT_pid) ? args.pid : -1;
    bool found = false;
    struct list *link = desk->clients;
    for (struct client *owner; (owner = next_named(desk, &link, args.client, pid));) {
        if (!session_find_voice(client_session(owner), args.voice))
            continue;
        if (!session_halt_voice(client_session(owner), args.voice, &request->fault))
            return false;
        found = true;
    }
    return found || REFUSE(request, NOT_FOUND, "voice: \"%s\" has no voice %" PRIu64 "; it may have ended",
                           args.client, args.voice);
}

/* ---- Disconnecting ---- */

/* Returns 0 if the process has gone, or if /proc does not show it. */
static int64_t process_started(pid_t pid)
{
    enum { NAME_FIELD = 2, START_FIELD = 22 };
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    /* The name is in brackets, and may itself hold brackets and spaces. */
    const char *field = strrchr(text, ')');
    for (int number = NAME_FIELD; field && number < START_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoll(field, NULL, 10) : 0;
}

bool desk_ban_holds(const struct ban *ban)
{
    return ban->started ? process_started(ban->pid) == ban->started
                        : kill(ban->pid, 0) == 0 || errno != ESRCH;
}

static bool ban_matches(const struct ban *ban, const char *name, int pid)
{
    return (pid < 0 || ban->pid == pid) && strcmp(ban->client, name) == 0;
}

static void describe_ban(struct fault *fault)
{
    fault_set(fault, FAULT_DENIED,
              "the operator has disconnected this program; start it again, or use \"foleyctl readmit\"");
}

bool desk_check_admitted(const struct settings *settings, const char *name, pid_t pid, struct fault *fault)
{
    const struct state *saved = settings_saved(settings);
    for (const struct ban *ban = saved->bans; ban < saved->bans + saved->ban_count; ban++)
        if (ban_matches(ban, name, pid) && desk_ban_holds(ban)) {
            describe_ban(fault);
            return false;
        }
    return true;
}

static void remove_lapsed_bans(struct settings *settings)
{
    const struct state *saved = settings_saved(settings);
    for (int i = saved->ban_count; i-- > 0;)
        if (!desk_ban_holds(&saved->bans[i]))
            settings_remove_ban(settings, i);
}

static void expel(const struct desk *desk, struct client *client)
{
    const struct identity *identity = client_identity(client);
    struct fault fault;
    if (desk_check_admitted(desk->settings, identity->name, identity->pid, &fault)) {
        struct ban ban = {.pid = identity->pid, .started = process_started(identity->pid)};
        memcpy(ban.client, identity->name, sizeof ban.client);
        settings_add_ban(desk->settings, &ban);
    }
    describe_ban(&fault);
    client_expel(client, &fault);
}

bool desk_disconnect(const struct desk *desk, struct client *client, struct request *request)
{
    struct target_args args;
    if (!UNPACK(request, target, &args))
        return false;
    int pid = HAS(&args, TARGET_pid) ? args.pid : -1, count = 0;
    struct list *link = desk->clients;
    for (struct client *other; (other = next_named(desk, &link, args.client, pid));)
        count += other != client;
    if (!count)
        return REFUSE(request, NOT_FOUND, "client: no other client called \"%s\" is connected", args.client);
    remove_lapsed_bans(desk->settings);
    if (settings_saved(desk->settings)->ban_count + count > MAX_BANS)
        return REFUSE(request, QUOTA, "client: at most %d can be kept disconnected; use \"foleyctl readmit\"",
                      MAX_BANS);
    link = desk->clients;
    for (struct client *other; (other = next_named(desk, &link, args.client, pid));)
        if (other != client)
            expel(desk, other);
    return answer_when_saved(desk, client, request);
}

bool desk_readmit(const struct desk *desk, struct client *client, struct request *request)
{
    struct target_args args;
    if (!UNPACK(request, target, &args))
        return false;
    remove_lapsed_bans(desk->settings);
    const struct state *saved = settings_saved(desk->settings);
    int count_before = saved->ban_count;
    for (int i = count_before; i-- > 0;)
        if (ban_matches(&saved->bans[i], args.client, HAS(&args, TARGET_pid) ? args.pid : -1))
            settings_remove_ban(desk->settings, i);
    if (saved->ban_count == count_before)
        return REFUSE(request, NOT_FOUND, "client: no running program called \"%s\" has been disconnected",
                      args.client);
    return answer_when_saved(desk, client, request);
}
