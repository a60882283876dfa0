#include "client-lib/foleyctl/show.h"

#include "client-lib/foleyctl/session.h"

#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <wchar.h>

enum { MAX_COLUMNS = 160 };

static struct shown show(const char *format, ...) __attribute__((format(printf, 1, 2)));

static struct shown show(const char *format, ...)
{
    struct shown shown;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shown.text, sizeof shown.text, format, arguments);
    va_end(arguments);
    return shown;
}

struct shown show_count(double count)
{
    return show("%.0f", count);
}

struct shown show_decibels(double gain)
{
    return gain >= 1e-5 ? show("%.1f dB", round(200 * log10(gain)) / 10 + 0.0) : show("silent");
}

struct shown show_volume(const json_t *value)
{
    double gain = number_at(value, json_at(value, "volume") ? "volume" : "gain");
    return show("%.4g%% (%s)%s", round(gain * 1000) / 10, show_decibels(gain).text,
                flag_at(value, "muted") ? ", muted" : "");
}

struct shown show_trim(double gain)
{
    return show("%s%s", gain > 1.006 ? "+" : "", show_decibels(gain).text);
}

struct shown show_channel(const json_t *value)
{
    const char *name = text_at(value, "name");
    return show("%.0f%s%s", number_at(value, "channel"), *name ? " " : "", name);
}

struct shown show_lufs(const json_t *value, const char *figure)
{
    const json_t *lufs = json_at(json_at(value, "loudness"), figure);
    return json_is_number(lufs) ? show("%.1f", json_number_value(lufs)) : show("-");
}

struct shown show_loudness(const json_t *value)
{
    return show("M %s, S %s, I %s LUFS", show_lufs(value, "momentary").text,
                show_lufs(value, "short_term").text, show_lufs(value, "integrated").text);
}

struct shown show_bytes(double bytes)
{
    return bytes < 1 << 20 ? show("%.0f KiB", bytes / 1024) : show("%.1f MiB", bytes / (1 << 20));
}

struct shown show_time(double seconds)
{
    long tenths = lround(seconds * 10);
    return show("%ld:%02ld.%ld", tenths / 600, tenths / 10 % 60, tenths % 10);
}

struct shown show_bar(double fraction, int columns)
{
    struct shown bar = {0};
    for (int i = 0; i < MIN(columns, MAX_COLUMNS); i++)
        bar.text[i] = i + 0.5 < fraction * columns ? '#' : '.';
    return bar;
}

struct shown show_meter(double level, int columns)
{
    return show_bar(level > 0 ? 1 + log10(level) / 3 : 0, columns);
}

struct shown show_fitted(const char *text, int columns)
{
    mbstate_t state = {0};
    size_t length = 0, left = strlen(text);
    int used = 0;
    columns = MIN(columns, MAX_COLUMNS);
    while (left && length < 4 * MAX_COLUMNS - 4) {
        wchar_t character = L'?';
        size_t size = mbrtowc(&character, text + length, left, &state);
        int width = MAX(wcwidth(character), 0);
        size = size > left ? 1 : size;
        if (used + width > columns - (size < left))
            break;
        used += width;
        length += size;
        left -= size;
    }
    return show("%.*s%-*s", (int)length, text, MAX(columns - used, 0), left && columns > 0 ? "~" : "");
}

bool is_heard_only_in_effects(const json_t *voice)
{
    return number_at(voice, "loudness") == 0 && !*text_at(voice, "why") &&
           json_array_size(json_at(voice, "sends"));
}

struct shown show_output(const json_t *status)
{
    const json_t *output = json_at(status, "output");
    const char *device = text_at(output, "device"), *kind = text_at(output, "kind");
    if (strcmp(text_at(output, "state"), "absent") == 0)
        return show("none: %s", text_at(output, "problem"));
    return show("%s%s%s, %s", strcmp(kind, "device") != 0 || !*device ? kind : "",
                *device && *kind == 'f' ? " " : "", device, text_at(output, "state"));
}

int terminal_columns(int fd)
{
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

int print_json(const json_t *value, bool one_line)
{
    json_dumpf(value, stdout,
               JSON_ENCODE_ANY | JSON_REAL_PRECISION(12) | (one_line ? JSON_COMPACT : JSON_INDENT(2)));
    putchar('\n');
    return 0;
}
