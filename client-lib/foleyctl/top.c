/* The command `top`, a live view of the output, the clients and their voices, drawn with ncurses. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/show.h"

#include <curses.h>
#include <stdarg.h>
#include <sys/param.h>
#include <unistd.h>

enum { REFRESH_MS = 100, WIDE = 72, NAME_COLUMNS = 24 };

struct screen {
    int row, rows, columns;
};

static void draw_line(struct screen *screen, attr_t attributes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static void draw_line(struct screen *screen, attr_t attributes, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    if (screen->row >= screen->rows)
        return;
    attr_set(attributes, 0, NULL);
    mvaddstr(screen->row++, 0, show_fitted(text, screen->columns).text);
}

static void draw_summary(struct screen *screen, const json_t *status)
{
    const json_t *mixer = json_at(status, "mixer"), *voices = json_at(status, "voices"),
                 *pool = json_at(status, "pool");
    bool wide = screen->columns >= WIDE, absent = strcmp(text_at(status, "output.state"), "absent") == 0;
    int bar = wide ? 20 : 8;
    draw_line(screen, A_BOLD, "foleyd %s  up %s  (q quits)", text_at(status, "version"),
              show_time(number_at(status, "uptime")).text);
    draw_line(screen, absent ? A_STANDOUT : A_NORMAL, "output  %s", show_output(status).text);
    draw_line(screen, A_NORMAL, "        %.0f underruns, %.0f ms, hrtf %s, %.0f Hz, volume %s",
              number_at(status, "underruns"), number_at(status, "output.latency") * 1000,
              flag_at(status, "hrtf.active") ? "on" : "off", number_at(status, "output.rate"),
              show_volume(status).text);
    draw_line(screen, A_NORMAL, "level   %s %s%s", show_meter(number_at(mixer, "peak"), bar).text,
              show_decibels(number_at(mixer, "peak")).text,
              number_at(mixer, "limiter") < 0.99 ? ", limiting" : "");
    draw_line(screen, A_NORMAL, "load    %s %.0f%%%s", show_bar(number_at(mixer, "load"), bar).text,
              number_at(mixer, "load") * 100,
              number_at(mixer, "cap") < number_at(voices, "cap") ? ", shedding" : "");
    draw_line(screen, A_NORMAL, "pool    %s %.0f of %.0f, high water %.0f, %.0f reuses",
              show_bar(number_at(pool, "in_use") / MAX(number_at(mixer, "cap"), 1), bar).text,
              number_at(pool, "in_use"), number_at(mixer, "cap"), number_at(pool, "high_water"),
              number_at(pool, "reuses"));
    draw_line(screen, A_NORMAL, "voices  %.0f real, %.0f virtual, %.0f stolen, %.0f refused",
              number_at(voices, "real"), number_at(voices, "virtual"), number_at(voices, "stolen"),
              number_at(voices, "refused"));
}

static void draw_meter_row(struct screen *screen, attr_t attributes, const char *name, double voices,
                           double level, const char *rest)
{
    bool wide = screen->columns >= WIDE;
    draw_line(screen, attributes, "%s %6.0f  %s  %s", show_fitted(name, wide ? NAME_COLUMNS : 13).text,
              voices, show_meter(level, wide ? 20 : 8).text, rest);
}

/* A daemon of level 1 has no `peak` or `limiter` for a client, but only the estimate `level`. */
static void draw_client(struct screen *screen, const json_t *client)
{
    struct shown volume = show_decibels(number_at(client, "volume") * number_at(client, "duck"));
    const char *gain = flag_at(client, "muted") ? "muted" : volume.text;
    char rest[2 * sizeof volume + 16];
    if (!json_at(client, "limiter") || number_at(client, "limiter") >= 0.99)
        snprintf(rest, sizeof rest, "%s", gain);
    else if (screen->columns >= WIDE)
        snprintf(rest, sizeof rest, "%s, limit %s", gain, show_decibels(number_at(client, "limiter")).text);
    else
        snprintf(rest, sizeof rest, "limiting");
    draw_meter_row(screen, A_BOLD, text_at(client, "name"),
                   number_at(client, "voices.real") + number_at(client, "voices.virtual"),
                   number_at(client, json_at(client, "peak") ? "peak" : "level"), rest);
}

static void draw_clients(struct screen *screen, const json_t *clients, int last_row)
{
    bool wide = screen->columns >= WIDE;
    const json_t *client, *channel;
    size_t i, j;
    draw_line(screen, A_REVERSE, "%-*s %6s  %-*s  %s", wide ? NAME_COLUMNS : 13, "CLIENT", "VOICES",
              wide ? 20 : 8, "LEVEL", "GAIN");
    json_array_foreach (clients, i, client) {
        if (number_at(client, "pid") == getpid() || screen->row >= last_row)
            continue;
        draw_client(screen, client);
        json_array_foreach (json_at(client, "channels"), j, channel) {
            char name[2 * NAME_SIZE];
            snprintf(name, sizeof name, "  %.0f %s", number_at(channel, "channel"), text_at(channel, "name"));
            /* Leave out a channel's row if the remaining clients need the space. */
            if (screen->row + (int)(json_array_size(clients) - i) <= last_row)
                draw_meter_row(
                    screen, A_NORMAL, name, number_at(channel, "voices"), number_at(channel, "level"),
                    flag_at(channel, "paused")
                        ? "paused"
                        : show_decibels(number_at(channel, "gain") * number_at(channel, "duck")).text);
        }
    }
}

static int by_importance(const void *a, const void *b)
{
    const json_t *one = *(json_t *const *)a, *other = *(json_t *const *)b;
    int real = (strcmp(text_at(other, "state"), "real") == 0) - (strcmp(text_at(one, "state"), "real") == 0);
    double louder = number_at(other, "loudness") - number_at(one, "loudness");
    return real          ? real
           : louder != 0 ? (louder > 0) - (louder < 0)
                         : (number_at(one, "voice") > number_at(other, "voice")) * 2 - 1;
}

static void draw_voices(struct screen *screen, const json_t *voices)
{
    bool wide = screen->columns >= WIDE;
    int columns = wide ? NAME_COLUMNS : MAX(screen->columns - 25, 8);
    size_t count = json_array_size(voices);
    json_t **sorted = calloc(count + 1, sizeof(json_t *));
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_array_get(voices, i);
    qsort(sorted, count, sizeof(json_t *), by_importance);
    draw_line(screen, A_REVERSE, "%-*s %-7s %6s %8s%s", columns, "VOICE", "STATE", "DIST", "LOUDNESS",
              wide ? "  CLIENT" : "");
    for (size_t i = 0; i < count && screen->row < screen->rows; i++) {
        const json_t *voice = sorted[i];
        char distance[32] = "2D";
        if (json_is_number(json_at(voice, "distance")))
            snprintf(distance, sizeof distance, "%.*f", number_at(voice, "distance") < 1000,
                     number_at(voice, "distance"));
        draw_line(screen, strcmp(text_at(voice, "state"), "real") == 0 ? A_NORMAL : A_DIM,
                  "%s %-7s %6s %8s  %s", show_fitted(text_at(voice, "name"), columns).text,
                  text_at(voice, "state"), distance, show_decibels(number_at(voice, "loudness")).text,
                  wide ? text_at(voice, "client") : "");
    }
    free(sorted);
}

static void draw(struct invocation *invocation)
{
    struct session *session = &invocation->session;
    struct screen screen = {0, LINES, COLS};
    json_t *status =
        session->welcome || reconnect(invocation, 0) ? session_call(session, "status", NULL) : NULL;
    json_t *voices = status ? session_call(session, "voices", NULL) : NULL;
    erase();
    if (voices) {
        draw_summary(&screen, status);
        screen.row++;
        draw_clients(&screen, json_at(status, "clients"), screen.row + (screen.rows - screen.row) / 2);
        screen.row++;
        draw_voices(&screen, voices);
    } else {
        draw_line(&screen, A_BOLD, "Waiting for foleyd  (q quits)");
        draw_line(&screen, A_NORMAL, "%s", session->fault.message);
        session_close(session);
    }
    refresh();
    json_decref(status);
    json_decref(voices);
}

int command_top(struct invocation *invocation)
{
    catch_interrupts();
    SCREEN *terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? newterm(NULL, stdout, stdin) : NULL;
    if (!terminal)
        return report_error(
            "top needs a terminal; \"foleyctl status\" and \"foleyctl voices\" print the same once");
    cbreak();
    noecho();
    curs_set(0);
    timeout(REFRESH_MS);
    for (int key = 0; key != 'q' && key != 'Q' && !is_interrupted(); key = getch())
        draw(invocation);
    endwin();
    delscreen(terminal);
    return 0;
}
