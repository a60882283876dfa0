#include "daemon/config/ini_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <string.h>

/* Reading stops at a line of this length. Only something like /dev/zero has one, and it would never end. */
enum { ENDLESS_LINE_BYTES = 1 << 20 };

struct reading {
    FILE *file;
    const char *path;
    ini_file_handler *handler;
    void *user;
    struct config_errors *errors;
    int line_number, section_line;
    bool expects_setting; /* inih has been given a line that should be a setting, and has not called back yet.
                           */
    bool given_up;
    char line[2 * PATH_MAX];
};

static void add_line_error(struct reading *reading, const char *cause)
{
    struct fault fault;
    fault_set(&fault, FAULT_INVALID, "%s:%d: %s", reading->path, reading->line_number, cause);
    config_errors_add(reading->errors, &fault);
}

/* Reads the next line, and returns false at the end. A line that is not text, or is too long, is reported as
 * an error and treated as empty. */
static bool read_line(struct reading *reading)
{
    int c = reading->given_up ? EOF : getc(reading->file);
    if (c == EOF)
        return false;
    reading->line_number++;
    size_t length = 0;
    bool is_text = true;
    for (; c != EOF && c != '\n' && c != '\r' && length < ENDLESS_LINE_BYTES; c = getc(reading->file)) {
        is_text &= c != '\0';
        if (length++ < sizeof reading->line)
            reading->line[length - 1] = (char)c;
    }
    if (c == '\r' && (c = getc(reading->file)) != '\n')
        ungetc(c, reading->file);
    /* Every line of a UTF-16 file would get the same error, so reading stops after the first. */
    bool is_utf16 = !is_text && reading->line_number == 1 && (unsigned char)reading->line[0] >= 0xfe;
    reading->given_up = is_utf16 || length == ENDLESS_LINE_BYTES;
    if (!is_text || length >= sizeof reading->line) {
        add_line_error(reading, is_text ? "the line is too long; shorten it"
                                        : "this is not plain text; save it as UTF-8");
        length = 0;
    }
    reading->line[length] = '\0';
    return true;
}

/* inih reads its lines through this function, which works around three of its habits. It takes an indented
 * line to continue the value above, and it takes the rest of a line of over 200 bytes to be a new line. So it
 * is given only the unindented start of each line, and take_key reads the value from the whole line. It also
 * reports only the first line that it cannot parse, so such lines are noticed here. */
static char *next_line_for_inih(char *to, int size, void *user)
{
    struct reading *reading = user;
    if (reading->expects_setting)
        add_line_error(reading, "this is not a setting; write \"key = value\", or start a comment with #");
    reading->expects_setting = false;
    if (!read_line(reading))
        return NULL;
    const char *start = reading->line;
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (isspace((unsigned char)*start))
        start++;
    reading->expects_setting = !strchr("[#;", *start);
    if (*start == '[')
        reading->section_line = reading->line_number;
    bool lacks_bracket = *start == '[' && !strchr(start, ']');
    if (lacks_bracket)
        add_line_error(reading, "the section's name starts with [; end it with ]");
    snprintf(to, (size_t)size, "%.*s%s", size - 4, start, lacks_bracket ? "]" : "");
    return to;
}

/* OpenAL calls the second of two equal devices "Name #2", so a # starts a comment only if it stands between
 * spaces. */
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
    struct fault cause;
    reading->expects_setting = false;
    const char *value = bare_value(reading->line + strcspn(reading->line, "=:") + 1, &cause);
    struct ini_setting setting = {section, key, value, reading->section_line};
    if (!value || !reading->handler(reading->user, &setting, &cause))
        add_line_error(reading, cause.message);
    return true;
}

bool ini_file_read(FILE *file, const char *path, ini_file_handler *handler, void *user,
                   struct config_errors *errors, struct fault *fault)
{
    struct reading reading = {.file = file, .path = path, .handler = handler, .user = user, .errors = errors};
    if (ini_parse_stream(next_line_for_inih, &reading, take_key, &reading) < 0)
        return fault_no_memory(fault);
    return !ferror(file) || fault_set(fault, FAULT_SYSTEM, "%s: %s", path, strerror(errno));
}
