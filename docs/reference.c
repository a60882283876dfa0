/* Generates docs/protocol.md. It copies the page from standard input up to the marker, and writes the
 * reference that follows from the tables in protocol/. With --facts it instead writes one line for each thing
 * that a client may rely on, which the tests compare with earlier releases. */
#include "protocol/wire/messages.h"

#include <stdio.h>
#include <string.h>

#define MARKER "<!-- \"make reference\" writes the rest from the tables in protocol/. -->\n"

struct message {
    const char *name, *meaning;
    unsigned traits;
    const struct table *tables[4];
};

#define X(name, traits, meaning, ...) {#name, meaning, traits, {__VA_ARGS__}},
static const struct message methods[] = {
    METHODS(X){"welcome", "Not a method: the reply to `hello`", 0, {&welcome_table}},
    {"send", "Not a method: one entry of a voice's `sends`", 0, {&send_table}},
    {0}};
#undef X
#define X(name, meaning) {#name, meaning, 0, {&name##_table}},
static const struct message events[] = {EVENTS(X){0}};
#undef X

#define T(word, TYPE, table, ...) {#word, "An effect of this type has these parameters", 0, {&table##_table}},
static const struct message effects[] = {EFFECT_TYPES(T){0}};
#undef T

static const char *const type_names[] = {"number",  "number", "integer", "integer", "id",
                                         "boolean", "word",   "vector",  "vector",  "string",
                                         "string",  "binary", "array",   "array"};

static bool has_range(const struct field *field)
{
    return field->max > field->min;
}

static void print_default(const struct field *field)
{
    const double *initial = field->initial;
    if (field->traits & REQUIRED)
        fputs("required", stdout);
    else if ((field->traits & OPTIONAL) || field->type == FIELD_ID || field->type >= FIELD_PLACE)
        fputs("", stdout);
    else if (field->type == FIELD_BOOL)
        fputs(initial[0] != 0 ? "true" : "false", stdout);
    else if (field->type == FIELD_CHOICE)
        printf("`%s`", field->choices[(int)initial[0]]);
    else if (field->type == FIELD_VEC3)
        printf("[%g, %g, %g]", initial[0], initial[1], initial[2]);
    else
        printf("%g", initial[0]);
}

static void print_field(const struct field *field, bool of_voice)
{
    printf("| `%s` | ", field->name);
    for (int i = 0; field->choices && field->choices[i]; i++)
        printf("%s`%s`", i ? ", " : "", field->choices[i]);
    if (!field->choices)
        fputs(type_names[field->type], stdout);
    if (has_range(field) && field->max < 1e9)
        printf(", %g to %g", field->min, field->max);
    fputs(" | ", stdout);
    print_default(field);
    printf(" | %s%s%s |\n", field->traits & LEVEL_2 ? "Level 2. " : "", field->meaning,
           (field->traits & FADES)              ? " (fades)"
           : of_voice && (field->traits & LIVE) ? " (live)"
                                                : "");
}

static void print_message(const struct message *message)
{
    printf("\n### `%s`\n\n%s.%s%s\n", message->name, message->meaning,
           message->traits & FOR_OPERATOR ? " Operator only." : "",
           message->traits & IN_BATCH ? " May be in a batch." : "");
    bool started = false;
    for (const struct table *const *table = message->tables; *table; table++) {
        if (*table == &voice_table && strcmp(message->name, "play") != 0)
            continue;
        if (!started)
            puts("\n| field | type | default | meaning |\n|---|---|---|---|");
        started = true;
        for (int i = 0; i < (*table)->count; i++)
            print_field(&(*table)->fields[i], *table == &voice_table);
    }
}

static void print_facts(const char *kind, const struct message *message)
{
    for (; message->name; message++) {
        printf("%s %s\n", kind, message->name);
        for (const struct table *const *table = message->tables; *table; table++)
            for (const struct field *field = (*table)->fields; field < (*table)->fields + (*table)->count;
                 field++) {
                printf("%s %s %s: %s %g %g ", kind, message->name, field->name, type_names[field->type],
                       field->min, field->max);
                print_default(field);
                puts((field->traits & LIVE) ? " live" : "");
                for (int i = 0; field->choices && field->choices[i]; i++)
                    printf("%s %s %s = %s\n", kind, message->name, field->name, field->choices[i]);
            }
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--facts") == 0) {
        print_facts("method", methods);
        print_facts("event", events);
        print_facts("effect", effects);
        return 0;
    }
    for (char line[1024]; fgets(line, sizeof line, stdin) && strcmp(line, MARKER) != 0;)
        fputs(line, stdout);
    puts(MARKER "\n## Limits\n\n| key in `limits` | value | meaning |\n|---|---|---|");
#define X(constant, key, value, meaning) printf("| `%s` | %d | %s |\n", key, value, meaning);
    FIXED_LIMITS(X)
#undef X
    puts("\n## Error codes\n\n| code | meaning |\n|---|---|");
#define X(constant, word, meaning) printf("| `%s` | %s |\n", word, meaning);
    FAULT_CODES(X)
#undef X
    puts("\n## Methods");
    for (const struct message *message = methods; message->name; message++)
        print_message(message);
    puts("\n## Effects");
    for (const struct message *message = effects; message->name; message++)
        print_message(message);
    puts("\n## Events");
    for (const struct message *message = events; message->name; message++)
        print_message(message);
    return 0;
}
