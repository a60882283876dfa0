#include "daemon/config/option_values.h"

#include "protocol/base/text.h"
#include "protocol/rules/volume.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool value_choice(const char *text, const char *choices, int *index, struct fault *fault)
{
    const char *choice = choices;
    for (int i = 0; *choice; i++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncasecmp(text, choice, length) == 0) {
            *index = i;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    fault_set(fault, FAULT_INVALID, "\"%.80s\" is not a choice; write one of %s", text, choices);
    return false;
}

bool value_boolean(const char *text, bool *value, struct fault *fault)
{
    int choice;
    if (!value_choice(text, "no|yes|false|true|off|on|0|1|n|y|f|t|disabled|enabled|disable|enable", &choice,
                      fault)) {
        fault_set(fault, FAULT_INVALID, "\"%.80s\" is not a choice; write yes or no", text);
        return false;
    }
    *value = choice % 2;
    return true;
}

bool value_hrtf(const char *text, enum hrtf_mode *mode, struct fault *fault)
{
    bool on;
    int choice;
    if (value_boolean(text, &on, fault))
        *mode = on ? HRTF_ON : HRTF_OFF;
    else if (value_choice(text, "auto|on|off", &choice, fault))
        *mode = HRTF_AUTO; /* The other two choices are booleans. */
    else
        return false;
    return true;
}

bool value_integer(const char *text, int least, int most, int *number, struct fault *fault)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        return fault_set(fault, FAULT_INVALID, "\"%.80s\" will not do; write a whole number from %d to %d",
                         text, least, most);
    *number = (int)value;
    return true;
}

bool value_seconds(const char *text, double most_s, double *seconds, struct fault *fault)
{
    double value;
    const char *unit = volume_parse_number(text, &value);
    bool milliseconds = unit && strcasecmp(unit, "ms") == 0;
    if (milliseconds)
        value /= 1000;
    if (!unit || (*unit && !milliseconds && strcasecmp(unit, "s") != 0) || value < 0 || value > most_s) {
        fault_set(fault, FAULT_INVALID,
                  "\"%.80s\" will not do; write seconds from 0 to %g, like 0.5 or 500ms", text, most_s);
        return false;
    }
    *seconds = value;
    return true;
}

bool value_size(const char *text, int64_t *bytes, struct fault *fault)
{
    static const char prefixes[] = "kmgt";
    double value;
    const char *unit = volume_parse_number(text, &value);
    const char *prefix = unit && *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        value = ldexp(value, 10 * (int)(prefix - prefixes + 1));
        unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
    }
    if (!unit || (*unit && strcasecmp(unit, "b") != 0))
        return fault_set(fault, FAULT_INVALID, "\"%.80s\" is not a size; write it like 512MiB or 1.5GiB",
                         text);
    /* A small number with no unit is refused. Someone who writes 512 most likely means mebibytes, not bytes.
     */
    if (value < (prefix ? 0x1p10 : 0x1p16) || value > 0x1p50)
        return fault_set(fault, FAULT_INVALID,
                         "\"%.80s\" will not do; write from 1KiB to 1024TiB with its unit, like 512MiB",
                         text);
    *bytes = (int64_t)value;
    return true;
}

bool value_path(const char *text, char path[PATH_MAX], struct fault *fault)
{
    if (!*text)
        return fault_set(fault, FAULT_INVALID, "the path is empty; name a file");
    const char *home = strncmp(text, "~/", 2) == 0 ? getenv("HOME") : NULL;
    if (snprintf(path, PATH_MAX, "%s%s", home ? home : "", home ? text + 1 : text) >= PATH_MAX)
        return fault_set(fault, FAULT_INVALID, "the path is too long; use one under %d bytes", PATH_MAX);
    return true;
}

#define DUCK_EXAMPLE "client=music,by=game,gain=-12dB,attack=0.05,release=0.5"

/* Copies the text up to the first of the `stops` characters, without the spaces or quotes around it. Returns
 * where it stopped. */
static const char *take_word(const char *text, const char *stops, char *word, size_t size)
{
    text += strspn(text, " \t");
    const char *quote = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (quote) {
        text_copy(word, size, text + 1, (size_t)(quote - text - 1));
        return quote + 1 + strspn(quote + 1, " \t");
    }
    size_t span = strcspn(text, stops), length = span;
    while (length && isblank((unsigned char)text[length - 1]))
        length--;
    text_copy(word, size, text, length);
    return text + span;
}

static bool set_duck_field(struct client_duck *duck, const char *key, const char word[NAME_SIZE],
                           struct fault *fault)
{
    enum { CLIENT, BY, GAIN, ATTACK, RELEASE };
    int field;
    if (!value_choice(key, "client|by|gain|attack|release", &field, fault))
        return false;
    if (field == GAIN)
        return volume_parse(word, &duck->gain, fault);
    if (field == CLIENT || field == BY) {
        stpcpy(field == CLIENT ? duck->client : duck->by, word);
        return true;
    }
    double seconds;
    if (!value_seconds(word, 60, &seconds, fault))
        return false;
    *(field == ATTACK ? &duck->attack_s : &duck->release_s) = (float)seconds;
    return true;
}

bool value_duck(const char *text, struct client_duck *duck, struct fault *fault)
{
    *duck = (struct client_duck){.client = "*", .gain = 0.25F, .attack_s = 0.05F, .release_s = 0.5F};
    for (const char *at = text; *at; at += *at == ',') {
        char key[NAME_SIZE], word[NAME_SIZE];
        at = take_word(at, "=,", key, sizeof key);
        bool has_value = *at == '=';
        /* The value also stops at "=". That reveals a forgotten comma, which would otherwise pass as part of
         * a strange name. */
        at = take_word(at + has_value, "=,", word, sizeof word);
        if (!has_value || (*at && *at != ','))
            return fault_set(fault, FAULT_INVALID, "\"%.80s\" is not a rule; write it like " DUCK_EXAMPLE,
                             text);
        if (!set_duck_field(duck, key, word, fault))
            return false;
    }
    if (!duck->by[0] || !duck->client[0] || strcmp(duck->by, "*") == 0 || strcmp(duck->by, duck->client) == 0)
        return fault_set(
            fault, FAULT_INVALID,
            "\"by\" must name one client, and \"client\" another or *; write it like " DUCK_EXAMPLE);
    if (duck->gain > 1)
        return fault_set(fault, FAULT_INVALID,
                         "that gain would raise the client; write one like -12dB or 25%%");
    return true;
}
