#include "daemon/config/state.h"

#include "daemon/config/ini_file.h"
#include "daemon/config/option_values.h"
#include "protocol/base/text.h"
#include "protocol/rules/volume.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int state_find_client(const struct state *state, const char *name)
{
    for (int i = 0; i < state->client_count; i++)
        if (strcmp(state->clients[i].name, name) == 0)
            return i;
    return -1;
}

int state_find_trim(const struct state *state, const char *client, int channel)
{
    for (int i = 0; i < state->trim_count; i++)
        if (state->trims[i].channel == channel && strcmp(state->trims[i].client, client) == 0)
            return i;
    return -1;
}

/* Prints a name in quotes. A quote, a percent sign and any byte that is not printable text are written as
 * %NN. */
static void print_name(FILE *out, const char *key, const char *name)
{
    char printable[DEVICE_NAME_SIZE];
    text_copy(printable, sizeof printable, name, strlen(name));
    bool is_text = strcmp(printable, name) == 0;
    fprintf(out, "%s = \"", key);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        fprintf(out, *c == '"' || *c == '%' || (!is_text && (*c < ' ' || *c > '~')) ? "%%%02X" : "%c", *c);
    fputs("\"\n", out);
}

static bool parse_name(const char *text, char *name, size_t size, struct fault *fault)
{
    size_t length = 0;
    for (; *text; text++) {
        char c = *text;
        if (c == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            c = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
        if (!c || length == size - 1)
            return fault_set(fault, FAULT_INVALID, "the name is too long, or holds a NUL");
        name[length++] = c;
    }
    name[length] = '\0';
    return true;
}

/* Prints a gain with the fewest digits that read back as the same float. */
static void print_gain(FILE *out, float gain)
{
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)gain);
        if ((float)strtod(text, NULL) == gain)
            break;
    }
    fprintf(out, "volume = %s\n", text);
}

static void print_trim(FILE *out, const struct trim *trim)
{
    fputs("\n[trim]\n", out);
    print_name(out, "client", trim->client);
    fprintf(out, "channel = %d\n", trim->channel);
    if (*trim->name)
        print_name(out, "name", trim->name);
    print_gain(out, trim->volume.gain);
    if (trim->volume.muted)
        fputs("muted = yes\n", out);
    if (trim->solo)
        fputs("solo = yes\n", out);
}

/* A ban whose process could be mistaken for another is not saved. */
static void print_ban(FILE *out, const struct ban *ban)
{
    if (!ban->started)
        return;
    fputs("\n[disconnected]\n", out);
    print_name(out, "client", ban->client);
    fprintf(out, "pid = %d\nstarted = %" PRId64 "\n", ban->pid, ban->started);
}

char *state_text(const struct state *state)
{
    static const char *const modes[] = {[HRTF_AUTO] = "auto", [HRTF_ON] = "on", [HRTF_OFF] = "off"};
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    fprintf(out, "# foleyd rewrites this file. Change these settings with foleyctl.\nversion = %d\n",
            STATE_VERSION);
    if (state->has_gain)
        print_gain(out, state->master.gain);
    if (state->master.muted)
        fputs("muted = yes\n", out);
    if (state->has_hrtf)
        fprintf(out, "hrtf = %s\n", modes[state->hrtf]);
    if (state->has_device)
        print_name(out, "device", state->device);
    for (int i = 0; i < state->client_count; i++) {
        fputs("\n[client]\n", out);
        print_name(out, "name", state->clients[i].name);
        print_gain(out, state->clients[i].volume.gain);
        if (state->clients[i].volume.muted)
            fputs("muted = yes\n", out);
    }
    for (int i = 0; i < state->trim_count; i++)
        print_trim(out, &state->trims[i]);
    for (int i = 0; i < state->ban_count; i++)
        print_ban(out, &state->bans[i]);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

struct reading {
    struct state *state;
    bool has_version_line, in_clients;
    /* The client that the next lines belong to. It is NULL after a bad name, so that those lines cannot
     * change another client's volume. */
    struct volume *client;
    int section_line;
    /* A [trim] or [disconnected] section is gathered here, and is added to the state at its end. */
    enum { IN_OTHER, IN_TRIM, IN_BAN } section;
    struct trim trim;
    struct ban ban;
    const char *path;
    struct config_errors *errors;
};

static bool take_volume(struct volume *volume, const char *key, const char *value, struct fault *fault)
{
    if (strcasecmp(key, "volume") == 0)
        return volume_parse(value, &volume->gain, fault);
    if (strcasecmp(key, "muted") != 0)
        return fault_set(fault, FAULT_INVALID, "there is no key \"%.80s\"", key);
    return value_boolean(value, &volume->muted, fault);
}

static bool take_name(struct reading *reading, const struct ini_setting *setting, struct fault *fault)
{
    struct state *state = reading->state;
    struct client_volume client = {.volume.gain = 1};
    reading->in_clients = true;
    reading->client = NULL;
    if (!parse_name(setting->value, client.name, sizeof client.name, fault))
        return false;
    if (!*client.name)
        return fault_set(fault, FAULT_INVALID, "the client's name is empty");
    int earlier = state_find_client(state, client.name);
    if (earlier >= 0) {
        reading->client = &state->clients[earlier].volume;
        return fault_set(fault, FAULT_INVALID, "this client is listed twice");
    }
    if (state->client_count == MAX_CLIENT_SETTINGS)
        return fault_set(fault, FAULT_INVALID, "there can be at most %d clients", MAX_CLIENT_SETTINGS);
    state->clients[state->client_count] = client;
    reading->client = &state->clients[state->client_count++].volume;
    return strcasecmp(setting->section, "client") == 0 ||
           fault_set(fault, FAULT_INVALID, "the line above a name should be [client]");
}

static bool take_device(struct state *state, const char *value, struct fault *fault)
{
    char name[DEVICE_NAME_SIZE];
    if (!parse_name(value, name, sizeof name, fault))
        return false;
    stpcpy(state->device, name);
    return state->has_device = true;
}

/* Takes a name that the daemon will show and compare with clients' names. */
static bool take_clean_name(char name[NAME_SIZE], const char *value, struct fault *fault)
{
    char raw[NAME_SIZE];
    if (!parse_name(value, raw, sizeof raw, fault))
        return false;
    text_copy(name, NAME_SIZE, raw, strlen(raw));
    return true;
}

static bool take_trim_key(struct trim *trim, const char *key, const char *value, struct fault *fault)
{
    if (strcasecmp(key, "client") == 0)
        return take_clean_name(trim->client, value, fault);
    if (strcasecmp(key, "name") == 0)
        return take_clean_name(trim->name, value, fault);
    if (strcasecmp(key, "channel") == 0)
        return value_integer(value, 0, LIMIT_CHANNELS - 1, &trim->channel, fault);
    if (strcasecmp(key, "solo") == 0)
        return value_boolean(value, &trim->solo, fault);
    return take_volume(&trim->volume, key, value, fault);
}

static bool take_ban_key(struct ban *ban, const char *key, const char *value, struct fault *fault)
{
    if (strcasecmp(key, "client") == 0)
        return take_clean_name(ban->client, value, fault);
    if (strcasecmp(key, "pid") == 0)
        return value_integer(value, 1, INT_MAX, &ban->pid, fault);
    if (strcasecmp(key, "started") != 0)
        return fault_set(fault, FAULT_INVALID, "there is no key \"%.80s\"", key);
    char *end;
    int64_t started = strtoll(value, &end, 10);
    if (*end || started <= 0)
        return fault_set(fault, FAULT_INVALID, "\"%.80s\" is not a positive whole number", value);
    ban->started = started;
    return true;
}

/* These two return what is wrong with the section, or NULL. */
static const char *add_trim(struct state *state, const struct trim *trim)
{
    if (!*trim->client || trim->channel < 0)
        return "a trim needs a client and a channel";
    if (state_find_trim(state, trim->client, trim->channel) >= 0)
        return "this channel is listed twice";
    if (state->trim_count == MAX_TRIMS)
        return "there are too many trims";
    state->trims[state->trim_count++] = *trim;
    return NULL;
}

static const char *add_ban(struct state *state, const struct ban *ban)
{
    if (!*ban->client || !ban->pid || !ban->started)
        return "this section needs client, pid and started";
    if (state->ban_count == MAX_BANS)
        return "there are too many disconnected clients";
    state->bans[state->ban_count++] = *ban;
    return NULL;
}

static void end_section(struct reading *reading)
{
    const char *mistake = reading->section == IN_TRIM  ? add_trim(reading->state, &reading->trim)
                          : reading->section == IN_BAN ? add_ban(reading->state, &reading->ban)
                                                       : NULL;
    struct fault fault;
    if (!mistake)
        return;
    fault_set(&fault, FAULT_INVALID, "%s:%d: %s", reading->path, reading->section_line, mistake);
    config_errors_add(reading->errors, &fault);
}

static void begin_section(struct reading *reading, const struct ini_setting *setting)
{
    end_section(reading);
    reading->section_line = setting->section_line;
    reading->in_clients = true;
    reading->client = NULL;
    reading->section = strcasecmp(setting->section, "trim") == 0           ? IN_TRIM
                       : strcasecmp(setting->section, "disconnected") == 0 ? IN_BAN
                                                                           : IN_OTHER;
    reading->trim = (struct trim){.channel = -1, .volume.gain = 1};
    reading->ban = (struct ban){0};
}

static bool take_key(void *user, const struct ini_setting *setting, struct fault *fault)
{
    struct reading *reading = user;
    struct state *state = reading->state;
    const char *key = setting->key, *value = setting->value;
    if (state->version > STATE_VERSION)
        return true;
    if (setting->section_line != reading->section_line)
        begin_section(reading, setting);
    if (reading->section == IN_TRIM)
        return take_trim_key(&reading->trim, key, value, fault);
    if (reading->section == IN_BAN)
        return take_ban_key(&reading->ban, key, value, fault);
    if (strcasecmp(key, "version") == 0) {
        reading->has_version_line = true;
        return value_integer(value, 1, INT_MAX, &state->version, fault);
    }
    if (strcasecmp(key, "name") == 0)
        return take_name(reading, setting, fault);
    if (strcasecmp(key, "device") == 0)
        return take_device(state, value, fault);
    if (strcasecmp(key, "hrtf") == 0)
        return value_hrtf(value, &state->hrtf, fault) && (state->has_hrtf = true);
    if (reading->in_clients)
        return reading->client ? take_volume(reading->client, key, value, fault)
                               : fault_set(fault, FAULT_INVALID, "a client's name should come first");
    if (!take_volume(&state->master, key, value, fault))
        return false;
    state->has_gain |= strcasecmp(key, "volume") == 0;
    return true;
}

bool state_read(struct state *state, FILE *file, const char *path, struct config_errors *errors,
                struct fault *fault)
{
    struct reading reading = {.state = state, .path = path, .errors = errors};
    if (!ini_file_read(file, path, take_key, &reading, errors, fault))
        return false;
    end_section(&reading);
    if (!reading.has_version_line) {
        fault_set(fault, FAULT_INVALID, "%s:1: the first setting should be \"version = %d\"", path,
                  STATE_VERSION);
        config_errors_add(errors, fault);
    }
    return state->version <= STATE_VERSION ||
           fault_set(fault, FAULT_STATE, "%s: version %d is from a later foleyd", path, state->version);
}
