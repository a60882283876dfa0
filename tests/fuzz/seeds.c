/* Writes a fuzzer's seeds and dictionary. Usage: seeds FOLDER <FILE, where each line of the file is one seed:
 * a JSON list of [method, args] pairs. */
#include "client-lib/foleyctl/session.h"
#include "protocol/wire/messages.h"

#include <limits.h>

static FILE *create(const char *folder, const char *name, int number)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, number ? "%s%s%d" : "%s%s", folder, name, number);
    FILE *file = fopen(path, "we");
    if (!file)
        abort();
    return file;
}

static void write_word(FILE *dictionary, const char *word)
{
    fprintf(dictionary, "\"\\x%02zx%s\"\n", 0xa0 + strlen(word), word);
}

static void write_dictionary(FILE *dictionary)
{
#define X(name, ...) &name##_table,
    const struct table *tables[] = {
        MESSAGE_TABLES(X) & voice_table, &channel_table, &listener_table, &zone_table, &reverb_table, NULL};
#undef X
    for (const struct table **table = tables; *table; table++)
        for (const struct field *field = (*table)->fields; field < (*table)->fields + (*table)->count;
             field++) {
            write_word(dictionary, field->name);
            for (int i = 0; field->choices && field->choices[i]; i++)
                write_word(dictionary, field->choices[i]);
        }
    for (int i = 0; i < METHOD_COUNT + EVENT_COUNT; i++)
        write_word(dictionary, i < METHOD_COUNT ? method_words[i] : event_words[i - METHOD_COUNT]);
    fclose(dictionary);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    write_dictionary(create(argv[1], ".dict", 0));
    int count = 0;
    for (json_t *seed; (seed = json_loadf(stdin, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL));
         json_decref(seed)) {
        struct buffer out = {0};
        for (size_t i = 0; i < json_array_size(seed); i++) {
            const char *method = text_at(json_array_get(seed, i), "0");
            i % 2 && choice_find(method_words, method, strlen(method)) >= 0 ? pack_request(&out, 1, method)
                                                                            : pack_notification(&out, method);
            pack_json(&out, json_at(json_array_get(seed, i), "1"));
        }
        FILE *file = create(argv[1], "/seed-", ++count);
        fwrite(out.data, 1, out.end, file);
        fclose(file);
        buffer_finish(&out);
    }
    return !count || !feof(stdin);
}
