#include "daemon/server/ini_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <string.h>

struct reading {
    FILE *file;
    ini_file_handler *handler;
    void *user;
    struct fault cause;
    int line_number;
    char line[2 * PATH_MAX];
};

static bool read_line(struct reading *reading)
{
    int c = getc(reading->file);
    if (c == EOF)
        return ferror(reading->file) && fault_set(&reading->cause, FAULT_SYSTEM, "%s", strerror(errno));
    reading->line_number++;
    size_t length = 0;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc(reading->file)) {
        if (c == '\0')
            return fault_set(&reading->cause, FAULT_INVALID, "this is not plain text; save it as UTF-8");
        if (length == sizeof reading->line - 1)
            return fault_set(&reading->cause, FAULT_INVALID, "the line is longer than %zu bytes; shorten it",
                             length);
        reading->line[length++] = (char)c;
    }
    if (c == '\r' && (c = getc(reading->file)) != '\n')
        ungetc(c, reading->file);
    reading->line[length] = '\0';
    return true;
}

/* inih takes an indented line to continue the value above, and the rest of a line of over 200 bytes to be a
 * new line. So it is shown only the unindented start of each, and values come from the whole line. */
static char *show_line(char *to, int size, void *user)
{
    struct reading *reading = user;
    if (reading->cause.code || !read_line(reading))
        return NULL;
    const char *start = reading->line;
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (isspace((unsigned char)*start))
        start++;
    snprintf(to, (size_t)size, "%.*s", size - 3, start);
    return to;
}

/* OpenAL names the second of two equal devices "Name #2", so a # starts a comment only between spaces. */
static bool starts_comment(const char *at)
{
    return isblank((unsigned char)at[-1]) &&
           (*at == ';' || (*at == '#' && (!at[1] || isblank((unsigned char)at[1]))));
}

static char *bare_value(char *value, struct fault *fault)
{
    value += strspn(value, " \t");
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

static int take_key(void *user, const char *section, const char *key, const char *cut_value)
{
    (void)cut_value;
    struct reading *reading = user;
    const char *value = bare_value(reading->line + strcspn(reading->line, "=:") + 1, &reading->cause);
    return value && reading->handler(reading->user, section, key, value, &reading->cause);
}

bool ini_file_read(FILE *file, const char *path, ini_file_handler *handler, void *user, struct fault *fault)
{
    struct reading reading = {.file = file, .handler = handler, .user = user};
    int bad_line = ini_parse_stream(show_line, &reading, take_key, &reading);
    if (bad_line < 0)
        return fault_no_memory(fault);
    if (bad_line > 0 && (bad_line < reading.line_number || !reading.cause.code))
        return fault_set(fault, FAULT_INVALID,
                         "%s:%d: this is not a setting; write \"key = value\", or start a comment with #",
                         path, bad_line);
    if (reading.cause.code == FAULT_SYSTEM)
        return fault_set(fault, FAULT_SYSTEM, "%s: %s", path, reading.cause.message);
    if (reading.cause.code)
        return fault_set(fault, reading.cause.code, "%s:%d: %s", path, reading.line_number,
                         reading.cause.message);
    return true;
}
