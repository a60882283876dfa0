#include "daemon/server/state.h"

#include "daemon/server/ini_file.h"
#include "daemon/server/option_values.h"
#include "protocol/text.h"
#include "protocol/volume.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int state_find_client(const struct state *state, const char *name)
{
    for (int i = 0; i < state->client_count; i++)
        if (strcmp(state->clients[i].name, name) == 0)
            return i;
    return -1;
}

/* Names are quoted, with %NN for a quote, a percent sign and whatever is not printable text. */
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

/* With the fewest digits that read back as the same float. */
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
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static bool take_version(struct state *state, const char *key, const char *value, struct fault *fault)
{
    if (strcasecmp(key, "version") != 0)
        return fault_set(fault, FAULT_INVALID, "the version should come first");
    if (!value_integer(value, 1, INT_MAX, &state->version, fault))
        return false;
    return state->version <= STATE_VERSION ||
           fault_set(fault, FAULT_STATE, "version %d is from a later foleyd", state->version);
}

static bool take_volume(struct volume *volume, const char *key, const char *value, struct fault *fault)
{
    if (strcasecmp(key, "volume") == 0)
        return volume_parse(value, &volume->gain, fault);
    if (strcasecmp(key, "muted") != 0)
        return fault_set(fault, FAULT_INVALID, "there is no key \"%.80s\"", key);
    int choice;
    if (!value_choice(value, "no|yes", &choice, fault))
        return false;
    volume->muted = choice;
    return true;
}

static bool take_client(struct state *state, const char *key, const char *value, struct fault *fault)
{
    if (strcasecmp(key, "name") != 0)
        return state->client_count
                   ? take_volume(&state->clients[state->client_count - 1].volume, key, value, fault)
                   : fault_set(fault, FAULT_INVALID, "a client's name should come first");
    struct client_volume client = {.volume.gain = 1};
    if (!parse_name(value, client.name, sizeof client.name, fault))
        return false;
    if (state->client_count == MAX_CLIENT_SETTINGS || state_find_client(state, client.name) >= 0)
        return fault_set(fault, FAULT_INVALID, "this client is listed twice, or is one too many");
    state->clients[state->client_count++] = client;
    return true;
}

static bool take_key(void *user, const char *section, const char *key, const char *value, struct fault *fault)
{
    struct state *state = user;
    if (!state->version)
        return take_version(state, key, value, fault);
    if (strcasecmp(section, "client") == 0)
        return take_client(state, key, value, fault);
    if (*section)
        return fault_set(fault, FAULT_INVALID, "there is no section [%s]", section);
    if (strcasecmp(key, "hrtf") == 0) {
        state->has_hrtf = true;
        return value_hrtf(value, &state->hrtf, fault);
    }
    if (strcasecmp(key, "device") == 0) {
        state->has_device = true;
        return parse_name(value, state->device, sizeof state->device, fault);
    }
    state->has_gain |= strcasecmp(key, "volume") == 0;
    return take_volume(&state->master, key, value, fault);
}

bool state_read(struct state *state, FILE *file, const char *path, struct fault *fault)
{
    bool good = ini_file_read(file, path, take_key, state, fault);
    return good && (state->version || fault_set(fault, FAULT_INVALID, "%s: it has no version", path));
}
