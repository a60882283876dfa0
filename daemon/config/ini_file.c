#include "daemon/config/ini_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A line has room for a path and a comment. The file has room for the largest state that can be saved. */
enum { MAX_LINE_BYTES = 2 * PATH_MAX + 3, MAX_FILE_BYTES = 1 << 20 };

struct reading {
    const char *path, *next, *end;
    ini_file_handler *handler;
    void *user;
    struct config_errors *errors;
    int line_number, section_line;
};

static void add_error(struct reading *reading, const char *cause)
{
    struct fault fault;
    fault_set(&fault, FAULT_INVALID, "%s:%d: %s", reading->path, reading->line_number, cause);
    config_errors_add(reading->errors, &fault);
}

/* Gives inih its next line. inih does not tell its handler where a section starts, and after one bad section
 * it reports no other bad line. So sections are noted here, and a bad one is mended. */
static char *next_line(char *line, int size, void *user)
{
    struct reading *reading = user;
    const char *start = reading->next, *end = start;
    if (start >= reading->end)
        return NULL;
    while (end < reading->end && *end != '\n' && *end != '\r')
        end++;
    reading->next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1);
    reading->line_number++;
    /* In files that have been joined, any line can start with a byte order mark. */
    start += strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    int length = snprintf(line, (size_t)size, "%.*s", (int)(end - start), start);
    if (length < end - start || length >= size - 3) {
        add_error(reading, length < end - start ? "this is not plain text; save it as UTF-8"
                                                : "the line is too long; shorten it");
        *line = '\0';
    }
    if (line[strspn(line, " \t")] == '[') {
        reading->section_line = reading->line_number;
        if (!strchr(line, ']')) {
            add_error(reading, "the section's name starts with [; end it with ]");
            stpcpy(line + length, "]");
        }
    }
    return line;
}

/* OpenAL calls the second of two equal devices "Name #2", so a # starts a comment only if it stands between
 * spaces. */
static bool starts_comment(const char *at)
{
    return isblank((unsigned char)at[-1]) &&
           (*at == ';' || (*at == '#' && (!at[1] || isblank((unsigned char)at[1]))));
}

/* inih knows nothing of quotes, and a quoted name may hold ; or #. So the comment is cut off here too. */
static char *bare_value(char *value, struct fault *fault)
{
    if (*value == '"' || *value == '\'') {
        for (char *end = strchr(value + 1, *value); end; end = strchr(end + 1, *value)) {
            char next = end[1 + strspn(end + 1, " \t")];
            if (!next || next == ';' || next == '#') {
                *end = '\0';
                return value + 1;
            }
        }
        fault_set(fault, FAULT_INVALID, "the value starts with a quote; end it with %c too", *value);
        return NULL;
    }
    char *end = value;
    while (*end && !starts_comment(end))
        end++;
    while (end > value && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return value;
}

static int take_setting(void *user, const char *section, const char *key, const char *value)
{
    struct reading *reading = user;
    if (!value) {
        add_error(reading, "this is not a setting; write \"key = value\", or start a comment with #");
        return true;
    }
    /* The space in front lets a comment start at once, as in "device = ; none". */
    char copy[MAX_LINE_BYTES];
    snprintf(copy, sizeof copy, " %s", value);
    struct fault cause;
    struct ini_setting setting = {section, key, bare_value(copy + 1, &cause), reading->section_line};
    if (!setting.value || !reading->handler(reading->user, &setting, &cause))
        add_error(reading, cause.message);
    return true;
}

bool ini_file_read(FILE *file, const char *path, ini_file_handler *handler, void *user,
                   struct config_errors *errors, struct fault *fault)
{
    char *text = malloc(MAX_FILE_BYTES + 1);
    if (!text)
        return fault_no_memory(fault);
    size_t size = fread(text, 1, MAX_FILE_BYTES, file);
    text[size] = '\0';
    struct reading reading = {
        .path = path, .next = text, .end = text + size, .handler = handler, .user = user, .errors = errors};
    bool is_read = !ferror(file) || fault_set(fault, FAULT_SYSTEM, "%s: %s", path, strerror(errno));
    ini_max_line = MAX_LINE_BYTES;
    ini_allow_multiline = ini_allow_inline_comments = false;
    ini_allow_no_value = true;
    ini_parse_stream(next_line, &reading, take_setting, &reading);
    if (size == MAX_FILE_BYTES)
        add_error(&reading, "the file is too long to be settings; the rest is not read");
    free(text);
    return is_read;
}
