/* The commands that trim, mute and solo a client's channels, and that list the trims. */
#include "client-lib/foleyctl/trims.h"

#include "client-lib/foleyctl/show.h"
#include "protocol/wire/messages.h"

#include <ctype.h>
#include <sys/param.h>

/* A step up from silence starts here. */
#define LOWEST_STEP_DB (-60.0)

/* What the daemon has said about channels, and the one that the command is about. */
struct desk {
    struct invocation *invocation;
    json_t *status, *trims;
    name_text client;
    int channel;
};

int toggle_parse(const char *word)
{
    static const char *const words[] = {"off", "on", "toggle", NULL};
    return choice_find(words, word, strlen(word));
}

double trim_after_step(double gain, struct volume_step step)
{
    if (step.decibels != 0 && (gain > 0 || step.decibels > 0))
        gain = pow(10, ((gain > 0 ? 20 * log10(gain) : LOWEST_STEP_DB) + step.decibels) / 20);
    gain = MIN(MAX(gain + step.gain, 0), MAX_VOLUME_GAIN);
    /* Steps that cancel out must come back to exactly 1, which removes the trim. */
    return fabs(gain - 1) < 1e-4 ? 1 : gain;
}

static bool desk_read(struct desk *desk)
{
    struct session *session = &desk->invocation->session;
    json_decref(desk->trims);
    json_decref(desk->status);
    desk->trims = session_call(session, "trims", NULL);
    desk->status = desk->trims ? session_call(session, "status", NULL) : NULL;
    return desk->status || !report_session_error(desk->invocation);
}

static bool desk_open(struct desk *desk, struct invocation *invocation)
{
    *desk = (struct desk){.invocation = invocation, .channel = -1};
    clean_name(desk->client, invocation->word_count ? invocation->words[0] : "");
    return desk_read(desk);
}

static int desk_close(struct desk *desk, bool succeeded)
{
    json_decref(desk->trims);
    json_decref(desk->status);
    return !succeeded;
}

static bool is_connected(const struct desk *desk, const char *name)
{
    const json_t *client;
    size_t i;
    json_array_foreach (json_at(desk->status, "clients"), i, client)
        if (strcmp(text_at(client, "name"), name) == 0)
            return true;
    return false;
}

/* Returns what `status` says about a channel of a connected client, or NULL. */
static const json_t *live_channel(const struct desk *desk, const char *name, int number)
{
    const json_t *client, *channel;
    size_t i, j;
    json_array_foreach (json_at(desk->status, "clients"), i, client)
        json_array_foreach (json_at(client, "channels"), j, channel)
            if (strcmp(text_at(client, "name"), name) == 0 && number_at(channel, "channel") == number)
                return channel;
    return NULL;
}

static const json_t *saved_trim(const struct desk *desk, const char *name, int number)
{
    const json_t *trim;
    size_t i;
    json_array_foreach (desk->trims, i, trim)
        if (strcmp(text_at(trim, "client"), name) == 0 && number_at(trim, "channel") == number)
            return trim;
    return NULL;
}

/* A channel goes by the name that its client gives it now, or else by the one that was saved with its trim.
 */
static const char *channel_name(const struct desk *desk, const char *client, int number)
{
    const char *name = text_at(live_channel(desk, client, number), "name");
    return *name ? name : text_at(saved_trim(desk, client, number), "name");
}

static bool report_unknown_channel(const struct desk *desk, const char *word)
{
    if (!is_connected(desk, desk->client))
        return !report_error("no client called \"%s\" is connected, so give its channel's number, not \"%s\"",
                             desk->client, word);
    char names[512] = "";
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const char *name = channel_name(desk, desk->client, number);
        size_t used = strlen(names);
        if (*name)
            snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : " or one of: ", name);
    }
    return !report_error("%s has no channel \"%s\"; give a number from 0 to %d%s", desk->client, word,
                         LIMIT_CHANNELS - 1, names);
}

/* Finds the channel that the command's second word names. */
static bool choose_channel(struct desk *desk)
{
    name_text word;
    clean_name(word, desk->invocation->words[1]);
    char *end;
    long number = strtol(word, &end, 10);
    if (isdigit((unsigned char)*word) && !*end && number < LIMIT_CHANNELS) {
        desk->channel = (int)number;
        return true;
    }
    for (int other = 0; *word && other < LIMIT_CHANNELS; other++) {
        if (strcmp(channel_name(desk, desk->client, other), word) != 0)
            continue;
        if (desk->channel >= 0)
            return !report_error("channels %d and %d of %s are both called \"%s\"; give a number",
                                 desk->channel, other, desk->client, word);
        desk->channel = other;
    }
    return desk->channel >= 0 || report_unknown_channel(desk, word);
}

static double gain_of(const json_t *trim)
{
    return trim ? number_at(trim, "gain") : 1;
}

static json_t *describe(const struct desk *desk, const char *client, int number)
{
    const json_t *trim = saved_trim(desk, client, number);
    return json_pack("{ss si ss sf sb sb}", "client", client, "channel", number, "name",
                     channel_name(desk, client, number), "gain", gain_of(trim), "muted",
                     flag_at(trim, "muted"), "solo", flag_at(trim, "solo"));
}

static void print_trim(const struct desk *desk, const json_t *trim)
{
    printf("%s, channel %s: %s%s%s\n", text_at(trim, "client"), show_channel(trim).text,
           show_volume(trim).text, flag_at(trim, "solo") ? ", solo" : "",
           is_connected(desk, text_at(trim, "client")) ? "" : "; no client of that name is connected now");
}

static bool print_chosen(const struct desk *desk)
{
    json_t *trim = describe(desk, desk->client, desk->channel);
    desk->invocation->flags[FLAG_json] ? (void)print_json(trim, false) : print_trim(desk, trim);
    json_decref(trim);
    return true;
}

/* Takes over `change`, which has the fields to set. */
static bool send_change(const struct desk *desk, int number, json_t *change)
{
    json_object_set_new(change, "client", json_string(desk->client));
    json_object_set_new(change, "channel", json_integer(number));
    return session_order(&desk->invocation->session, "trim", change) ||
           !report_session_error(desk->invocation);
}

static bool change_chosen(struct desk *desk, json_t *change)
{
    return send_change(desk, desk->channel, change) && desk_read(desk) && print_chosen(desk);
}

int command_trim(struct invocation *invocation)
{
    const char *value = invocation->words[2];
    struct volume_step step;
    float gain = 1;
    struct fault fault;
    bool steps = value && volume_parse_step(value, &step);
    if (value && !steps && !volume_parse(value, &gain, &fault))
        return report_usage_error("%s", fault.message);
    struct desk desk;
    if (!desk_open(&desk, invocation) || !choose_channel(&desk))
        return desk_close(&desk, false);
    if (!value)
        return desk_close(&desk, print_chosen(&desk));
    double present = gain_of(saved_trim(&desk, desk.client, desk.channel));
    json_t *change = json_pack("{sf}", "gain", steps ? trim_after_step(present, step) : (double)gain);
    return desk_close(&desk, change_chosen(&desk, change));
}

static int set_flag(struct invocation *invocation, const char *key, enum toggle toggle)
{
    struct desk desk;
    if (!desk_open(&desk, invocation) || !choose_channel(&desk))
        return desk_close(&desk, false);
    bool on = toggle == TOGGLE_FLIP ? !flag_at(saved_trim(&desk, desk.client, desk.channel), key)
                                    : toggle == TOGGLE_ON;
    return desk_close(&desk, change_chosen(&desk, json_pack("{sb}", key, on)));
}

int trims_mute(struct invocation *invocation, enum toggle toggle)
{
    return set_flag(invocation, "muted", toggle);
}

int command_solo(struct invocation *invocation)
{
    int toggle = invocation->word_count == 3 ? toggle_parse(invocation->words[2]) : TOGGLE_ON;
    return toggle < 0 ? report_usage_error("\"%s\" is not on, off or toggle", invocation->words[2])
                      : set_flag(invocation, "solo", (enum toggle)toggle);
}

/* Applies a change to the channel that the command names, or else to all the client's trims. */
static int reset(struct invocation *invocation, json_t *change)
{
    struct desk desk;
    bool good = desk_open(&desk, invocation);
    if (invocation->word_count == 2)
        good = good && choose_channel(&desk) && change_chosen(&desk, json_copy(change));
    int count = 0;
    for (int number = 0; good && invocation->word_count == 1 && number < LIMIT_CHANNELS; number++)
        if (saved_trim(&desk, desk.client, number) && ++count)
            good = send_change(&desk, number, json_copy(change));
    if (good && invocation->word_count == 1 && !count && !is_connected(&desk, desk.client))
        good = !report_error("no trim is saved for \"%s\"; see \"foleyctl trims\"", desk.client);
    json_decref(change);
    return desk_close(&desk, good);
}

int command_unsolo(struct invocation *invocation)
{
    return reset(invocation, json_pack("{sb}", "solo", false));
}

int command_untrim(struct invocation *invocation)
{
    return reset(invocation, json_pack("{sf sb sb}", "gain", 1.0, "muted", false, "solo", false));
}

static int by_client_and_channel(const json_t *one, const json_t *other)
{
    int order = strcmp(text_at(one, "client"), text_at(other, "client"));
    return order ? order : (int)(number_at(one, "channel") - number_at(other, "channel"));
}

static json_t *list_wanted(const struct desk *desk)
{
    json_t *list = json_array();
    const json_t *trim;
    size_t i;
    json_array_foreach (desk->trims, i, trim) {
        if (*desk->client && strcmp(text_at(trim, "client"), desk->client) != 0)
            continue;
        size_t place = json_array_size(list);
        while (place > 0 && by_client_and_channel(json_array_get(list, place - 1), trim) > 0)
            place--;
        json_array_insert_new(list, place,
                              describe(desk, text_at(trim, "client"), (int)number_at(trim, "channel")));
    }
    return list;
}

/* Names come from other programs, so they must not be able to open or close a comment. */
static void print_in_comment(const char *text)
{
    for (; *text; text++)
        putchar(*text == '*' ? '_' : *text);
}

/* The call sets the gain that is heard now: the game's own, if the game is there to ask, times the trim. */
static void print_call(const struct desk *desk, const json_t *trim)
{
    int number = (int)number_at(trim, "channel");
    const json_t *live = live_channel(desk, text_at(trim, "client"), number);
    double own = live ? number_at(live, "own_gain") : 1;
    char gain[32];
    snprintf(gain, sizeof gain, "%.4g", MIN(own * gain_of(trim), channel_table.fields[CHANNEL_gain].max));
    printf("foley_set_channel_gain(audio, %d, %s%s, 0); /* ", number, gain, strpbrk(gain, ".e") ? "f" : "");
    print_in_comment(text_at(trim, "name"));
    printf("%strimmed %s", *text_at(trim, "name") ? ", " : "", show_trim(gain_of(trim)).text);
    live ? printf(" from %.4g */\n", own) : printf("; multiply by any gain that the game sets */\n");
}

/* Mutes and solos are aids to listening, so they are left out. */
static void print_code(const struct desk *desk, const json_t *list)
{
    const char *client = "";
    const json_t *trim;
    size_t i;
    json_array_foreach (list, i, trim) {
        if (gain_of(trim) == 1)
            continue;
        if (strcmp(client, text_at(trim, "client")) != 0) {
            client = text_at(trim, "client");
            printf("/* The mix of ");
            print_in_comment(client);
            puts(". Once the game has these gains, use \"foleyctl untrim\". */");
        }
        print_call(desk, trim);
    }
    if (!*client)
        puts("/* No gain is trimmed. */");
}

int command_trims(struct invocation *invocation)
{
    if (invocation->flags[FLAG_json] && invocation->flags[FLAG_code])
        return report_usage_error("give either --json or --code");
    struct desk desk;
    if (!desk_open(&desk, invocation))
        return desk_close(&desk, false);
    json_t *list = list_wanted(&desk), *trim;
    size_t i;
    if (invocation->flags[FLAG_json])
        print_json(list, false);
    else if (invocation->flags[FLAG_code])
        print_code(&desk, list);
    else if (!json_array_size(list))
        puts("No trims are saved.");
    else
        json_array_foreach (list, i, trim)
            print_trim(&desk, trim);
    json_decref(list);
    return desk_close(&desk, true);
}
