#include "client-lib/foleyctl/top_screen.h"

#include "client-lib/foleyctl/session.h"
#include "client-lib/foleyctl/show.h"

#include <curses.h>
#include <stdarg.h>
#include <sys/param.h>

/* A narrower terminal than this has no columns for the clients' peaks and loudness. */
enum { WIDE = 80 };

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
    if (json_at(mixer, "loudness"))
        draw_line(screen, A_NORMAL, "        %s, highest peak %s, in %s", show_loudness(mixer).text,
                  show_decibels(number_at(mixer, "loudness.max_peak")).text,
                  show_time(number_at(mixer, "loudness.seconds")).text);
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

/* The texts of one line of the clients' table. */
struct cells {
    const char *name, *voices, *level, *peak, *lufs[3], *trim, *note;
};

static int spare_columns(const struct screen *screen)
{
    return MIN(MAX(screen->columns - WIDE, 0), 24);
}

static int level_columns(const struct screen *screen)
{
    return 8 + spare_columns(screen) / 2;
}

static void draw_cells(struct screen *screen, attr_t attributes, struct cells cells)
{
    bool wide = screen->columns >= WIDE;
    char meters[64] = "";
    if (wide)
        snprintf(meters, sizeof meters, " %5.5s %5.5s %5.5s %6.6s", cells.peak, cells.lufs[0], cells.lufs[1],
                 cells.lufs[2]);
    draw_line(screen, attributes, "%s %6s %-*s%s %5s  %s",
              show_fitted(cells.name, wide ? 15 + spare_columns(screen) / 2 : 13).text, cells.voices,
              level_columns(screen), cells.level, meters, cells.trim, cells.note);
}

/* Formats a gain in decibels, with no unit. */
static struct shown show_bare(double gain, const char *for_silence)
{
    struct shown shown = show_trim(gain);
    char *unit = strstr(shown.text, " dB");
    if (unit)
        *unit = '\0';
    else
        snprintf(shown.text, sizeof shown.text, "%s", for_silence);
    return shown;
}

static struct shown client_note(const struct screen *screen, const json_t *client)
{
    struct shown note = {""};
    bool is_limited = json_at(client, "limiter") && number_at(client, "limiter") < 0.99;
    if (flag_at(client, "muted"))
        snprintf(note.text, sizeof note.text, "muted");
    else if (is_limited && screen->columns < WIDE)
        snprintf(note.text, sizeof note.text, "limiting");
    else if (is_limited)
        snprintf(note.text, sizeof note.text, "limit %.20s",
                 show_decibels(number_at(client, "limiter")).text);
    else if (number_at(client, "duck") < 0.99)
        snprintf(note.text, sizeof note.text, "duck %.20s", show_decibels(number_at(client, "duck")).text);
    return note;
}

/* A daemon of level 1 has no `peak` for a client, but only the estimate `level`. */
static void draw_client(struct screen *screen, attr_t attributes, const json_t *client)
{
    double peak = number_at(client, json_at(client, "peak") ? "peak" : "level");
    draw_cells(screen, attributes | A_BOLD,
               (struct cells){
                   text_at(client, "name"),
                   show_count(number_at(client, "voices.real") + number_at(client, "voices.virtual")).text,
                   show_meter(peak, level_columns(screen)).text,
                   show_bare(peak, "-").text,
                   {show_lufs(client, "momentary").text, show_lufs(client, "short_term").text,
                    show_lufs(client, "integrated").text},
                   show_bare(number_at(client, "volume"), "off").text,
                   client_note(screen, client).text});
}

/* The gain that it notes is the game's: the channel's own, its parents', the mix state's and the ducking. */
static struct shown channel_note(const json_t *channel)
{
    struct shown note = {""};
    double gain = number_at(channel, "gain") * number_at(channel, "duck");
    bool is_muted = flag_at(channel, "muted"), is_solo = flag_at(channel, "solo");
    if (is_muted || is_solo)
        snprintf(note.text, sizeof note.text, "%s", !is_solo ? "muted" : is_muted ? "muted, solo" : "solo");
    else if (flag_at(channel, "paused"))
        snprintf(note.text, sizeof note.text, "paused");
    else if (fabs(gain - 1) > 0.006)
        snprintf(note.text, sizeof note.text, "gain %.20s", show_trim(gain).text);
    return note;
}

static void draw_channel(struct screen *screen, attr_t attributes, const json_t *channel)
{
    char name[sizeof(struct shown) + 2];
    snprintf(name, sizeof name, "  %s", show_channel(channel).text);
    double level = number_at(channel, "level");
    draw_cells(
        screen, attributes,
        (struct cells){name,
                       show_count(number_at(channel, "voices")).text,
                       show_meter(level, level_columns(screen)).text,
                       show_bare(level, "-").text,
                       {"", "", ""},
                       show_bare(json_at(channel, "trim") ? number_at(channel, "trim") : 1, "off").text,
                       channel_note(channel).text});
}

static int voice_name_columns(const struct screen *screen)
{
    return screen->columns >= WIDE ? 24 + spare_columns(screen) / 2 : MAX(screen->columns - 25, 8);
}

static void draw_voice(struct screen *screen, attr_t attributes, const json_t *voice)
{
    char distance[32] = "2D";
    if (json_is_number(json_at(voice, "distance")))
        snprintf(distance, sizeof distance, "%.*f", number_at(voice, "distance") < 1000,
                 number_at(voice, "distance"));
    draw_line(screen, attributes | (strcmp(text_at(voice, "state"), "real") == 0 ? A_NORMAL : A_DIM),
              "%s %-7s %6s %8s  %s", show_fitted(text_at(voice, "name"), voice_name_columns(screen)).text,
              text_at(voice, "state"), distance,
              is_heard_only_in_effects(voice) ? "effects" : show_decibels(number_at(voice, "loudness")).text,
              screen->columns >= WIDE ? text_at(voice, "client") : "");
}

static void draw_row(struct screen *screen, const struct view *view, int index)
{
    const struct row *row = &view->rows[index];
    attr_t attributes = index == view->selected ? A_REVERSE : A_NORMAL;
    if (row->kind == ROW_CLIENT)
        draw_client(screen, attributes, row->item);
    else if (row->kind == ROW_CHANNEL)
        draw_channel(screen, attributes, row->item);
    else if (row->kind == ROW_VOICE)
        draw_voice(screen, attributes, row->item);
    else
        draw_line(screen, attributes | A_DIM, "%s (pid %.0f) is disconnected", text_at(row->item, "name"),
                  number_at(row->item, "pid"));
}

/* Draws the rows from `first` up to `end`, and leaves out those channels for which the others leave no room.
 */
static void draw_overview(struct screen *screen, const struct view *view, int first, int end, int end_row)
{
    int spare = end_row - screen->row;
    for (int i = first; i < end; i++)
        spare -= view->rows[i].kind != ROW_CHANNEL;
    for (int i = first; i < end && screen->row < end_row; i++)
        if (view->rows[i].kind != ROW_CHANNEL || spare-- > 0)
            draw_row(screen, view, i);
}

static bool is_shown(const struct row *row, const struct row *selected)
{
    return row->kind != ROW_CHANNEL || row->client == selected->client;
}

/* Draws as many of the rows as fit above `end_row`. If that is not all and the selected row is among them,
 * they scroll to show it, and only the selected client has its channels. */
static void draw_rows(struct screen *screen, const struct view *view, int first, int end, int end_row)
{
    int room = end_row - screen->row, skipped = -room;
    if (end - first <= room || view->selected < first || view->selected >= end) {
        draw_overview(screen, view, first, end, end_row);
        return;
    }
    const struct row *selected = &view->rows[view->selected];
    for (int i = first; i <= view->selected; i++)
        skipped += is_shown(&view->rows[i], selected);
    for (int i = first; i < end && screen->row < end_row; i++) {
        const struct row *row = &view->rows[i];
        /* A client's own line stays in view above its channels. */
        bool is_pinned = row->kind == ROW_CLIENT && row->client == selected->client && room > 1;
        if (is_pinned || (is_shown(row, selected) && skipped-- <= 0))
            draw_row(screen, view, i);
    }
}

void top_screen_draw(const struct view *view, const char *footer)
{
    struct screen screen = {0, LINES - 1, COLS};
    erase();
    draw_summary(&screen, view->status);
    screen.row++;
    draw_cells(&screen, A_UNDERLINE,
               (struct cells){"CLIENT", "VOICES", "LEVEL", "PEAK", {"M", "S", "I LUFS"}, "TRIM", ""});
    /* The clients get half of what is left, or more if the voices do not need theirs. */
    int room = screen.rows - screen.row - 2, voices = view->count - view->first_voice;
    draw_rows(&screen, view, 0, view->first_voice, screen.row + MAX((room + 1) / 2, room - voices));
    screen.row++;
    draw_line(&screen, A_UNDERLINE, "%-*s %-7s %6s %8s%s", voice_name_columns(&screen), "VOICE", "STATE",
              "DIST", "GAIN", screen.columns >= WIDE ? "  CLIENT" : "");
    draw_rows(&screen, view, view->first_voice, view->count, screen.rows);
    screen.row = screen.rows++;
    draw_line(&screen, A_BOLD, "%s", footer);
    refresh();
}

void top_screen_draw_waiting(const char *problem)
{
    struct screen screen = {0, LINES, COLS};
    erase();
    draw_line(&screen, A_BOLD, "Waiting for foleyd  (q quits)");
    draw_line(&screen, A_NORMAL, "%s", problem);
    refresh();
}
