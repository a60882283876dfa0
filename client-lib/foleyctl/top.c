/* The command `top`: a live view of the output, the clients and their voices, with keys to mix by. This file
 * asks the daemon, keeps the selection and handles the keys, and top_screen.c draws. */
#include "client-lib/foleyctl/top_screen.h"
#include "client-lib/foleyctl/trims.h"

#include <curses.h>
#include <sys/param.h>
#include <unistd.h>

enum { REFRESH_MS = 100, PAGE_ROWS = 10, STEP_DB = 1 };

/* Rows come and go, and voices change places. So the selection says which thing is selected, and not where it
 * is. When that thing has gone, nothing is selected, and a key cannot hit its neighbour by mistake. */
struct selection {
    enum row_kind kind;
    json_int_t pid, client, number;
};

struct top {
    struct invocation *invocation;
    json_t *status, *voices;
    struct view view;
    struct selection selection;
    int last_index; /* The arrows carry on from here when the selected thing has gone. */
    bool is_asking; /* The next key answers whether to disconnect the selected client. */
    bool may_measure;
    char notice[FAULT_MESSAGE_BYTES]; /* This replaces the list of keys until the next key. */
};

static struct selection selection_of(const struct row *row)
{
    return (struct selection){
        row->kind, json_integer_value(json_at(row->client ? row->client : row->item, "pid")),
        json_integer_value(json_at(row->client, "id")),
        json_integer_value(json_at(row->item, row->kind == ROW_VOICE ? "voice" : "channel"))};
}

static bool is_selected(const struct top *top, const struct row *row)
{
    struct selection own = selection_of(row), wanted = top->selection;
    return own.kind == wanted.kind && own.pid == wanted.pid && own.client == wanted.client &&
           own.number == wanted.number;
}

static int by_importance(const void *a, const void *b)
{
    const json_t *one = ((const struct row *)a)->item, *other = ((const struct row *)b)->item;
    int real = (strcmp(text_at(other, "state"), "real") == 0) - (strcmp(text_at(one, "state"), "real") == 0);
    double louder = number_at(other, "loudness") - number_at(one, "loudness");
    return real          ? real
           : louder != 0 ? (louder > 0) - (louder < 0)
                         : (number_at(one, "voice") > number_at(other, "voice")) * 2 - 1;
}

/* With no `rows`, this only counts. */
static void add_row(struct view *view, struct row row)
{
    if (view->rows)
        view->rows[view->count] = row;
    view->count++;
}

static void add_rows(struct view *view, const json_t *voices)
{
    const json_t *client, *item;
    size_t i, j;
    view->count = 0;
    json_array_foreach (json_at(view->status, "clients"), i, client) {
        if (number_at(client, "pid") == getpid())
            continue;
        add_row(view, (struct row){ROW_CLIENT, client, client});
        json_array_foreach (json_at(client, "channels"), j, item)
            add_row(view, (struct row){ROW_CHANNEL, client, item});
    }
    json_array_foreach (json_at(view->status, "disconnected"), i, client)
        add_row(view, (struct row){ROW_DISCONNECTED, client, client});
    view->first_voice = view->count;
    json_array_foreach (voices, i, item)
        add_row(view, (struct row){ROW_VOICE, NULL, item});
}

static bool build_view(struct top *top)
{
    struct view *view = &top->view;
    *view = (struct view){.status = top->status, .selected = -1};
    add_rows(view, top->voices);
    if (!(view->rows = calloc((size_t)view->count + 1, sizeof *view->rows)))
        return fault_no_memory(&top->invocation->session.fault);
    add_rows(view, top->voices);
    qsort(view->rows + view->first_voice, (size_t)(view->count - view->first_voice), sizeof *view->rows,
          by_importance);
    /* Two rows may look alike, such as those of a process that was disconnected under two names. */
    for (int i = 0; i < view->count; i++)
        if (is_selected(top, &view->rows[i]) && (view->selected < 0 || i == top->last_index))
            view->selected = i;
    top->last_index = view->selected < 0 ? top->last_index : view->selected;
    top->is_asking &= view->selected >= 0;
    return true;
}

static void forget_view(struct top *top)
{
    free(top->view.rows);
    json_decref(top->status);
    json_decref(top->voices);
    top->status = top->voices = NULL;
    top->view = (struct view){.selected = -1};
}

static bool ask_daemon(struct top *top)
{
    struct session *session = &top->invocation->session;
    forget_view(top);
    if (!session->welcome && !reconnect(top->invocation, 0))
        return false;
    top->status = session_call(session, "status", NULL);
    if (top->may_measure && json_at(top->status, "mixer.loudness") &&
        !session_order(session, "measure", NULL))
        top->may_measure = session->fault.code != FAULT_DENIED;
    top->voices = top->status ? session_call(session, "voices", NULL) : NULL;
    return top->voices && build_view(top);
}

static void draw(struct top *top)
{
    static const char *const keys[] = {[ROW_NONE] = "up/down select  r restarts the meters",
                                       [ROW_CLIENT] = "-/+ volume  0 reset  m mute  x disconnect",
                                       [ROW_CHANNEL] = "-/+ trim  0 reset  m mute  s solo",
                                       [ROW_DISCONNECTED] = "x lets it back in",
                                       [ROW_VOICE] = "x stops the voice"};
    struct session *session = &top->invocation->session;
    if (!ask_daemon(top)) {
        forget_view(top);
        top_screen_draw_waiting(session->fault.message);
        session_close(session);
        return;
    }
    const struct view *view = &top->view;
    const struct row *row =
        view->selected < 0 ? &(struct row){ROW_NONE, NULL, NULL} : &view->rows[view->selected];
    char question[2 * NAME_SIZE];
    snprintf(question, sizeof question, "Press y to disconnect %s", text_at(row->client, "name"));
    top_screen_draw(view, top->is_asking ? question : *top->notice ? top->notice : keys[row->kind]);
}

static void order(struct top *top, const char *method, json_t *args)
{
    struct session *session = &top->invocation->session;
    if (!session_order(session, method, args))
        snprintf(top->notice, sizeof top->notice, "%s", session_problem(session));
}

static void move_selection(struct top *top, int rows)
{
    const struct view *view = &top->view;
    if (!view->count)
        return;
    int index = view->selected < 0 && abs(rows) == 1 ? top->last_index : top->last_index + rows;
    top->last_index = MIN(MAX(index, 0), view->count - 1);
    top->selection = selection_of(&view->rows[top->last_index]);
}

/* Returns the decibels by which a key steps, or 0. */
static double step_of(int key)
{
    return key == '+' || key == '=' || key == KEY_RIGHT ? STEP_DB
           : key == '-' || key == KEY_LEFT              ? -STEP_DB
                                                        : 0;
}

static void handle_client_key(struct top *top, const json_t *client, int key)
{
    const char *name = text_at(client, "name");
    if (step_of(key) != 0)
        order(top, "step_volume", json_pack("{ss sf}", "client", name, "decibels", step_of(key)));
    else if (key == '0')
        order(top, "volume", json_pack("{ss sf}", "client", name, "gain", 1.0));
    else if (key == 'm')
        order(top, "volume", json_pack("{ss sb}", "client", name, "muted", !flag_at(client, "muted")));
    top->is_asking = key == 'x';
}

static void change_trim(struct top *top, const struct row *row, const char *field, json_t *value)
{
    order(top, "trim",
          json_pack("{sO sO so}", "client", json_at(row->client, "name"), "channel",
                    json_at(row->item, "channel"), field, value));
}

static void handle_channel_key(struct top *top, const struct row *row, int key)
{
    struct volume_step step = {.decibels = step_of(key)};
    if (step.decibels != 0)
        change_trim(top, row, "gain", json_real(trim_after_step(number_at(row->item, "trim"), step)));
    else if (key == '0')
        change_trim(top, row, "gain", json_real(1));
    else if (key == 'm')
        change_trim(top, row, "muted", json_boolean(!flag_at(row->item, "muted")));
    else if (key == 's')
        change_trim(top, row, "solo", json_boolean(!flag_at(row->item, "solo")));
}

static void handle_row_key(struct top *top, const struct row *row, int key)
{
    if (row->kind == ROW_CLIENT)
        handle_client_key(top, row->client, key);
    else if (row->kind == ROW_CHANNEL)
        handle_channel_key(top, row, key);
    else if (key == 'x' && row->kind == ROW_VOICE)
        order(top, "stop_voice", voice_target(row->item));
    else if (key == 'x')
        order(top, "readmit", client_target(row->client));
}

/* Returns how many rows a key moves the selection by, or 0. */
static int move_of(const struct view *view, int key)
{
    const struct {
        int key, rows;
    } moves[] = {{KEY_UP, -1},
                 {'k', -1},
                 {KEY_DOWN, 1},
                 {'j', 1},
                 {KEY_PPAGE, -PAGE_ROWS},
                 {KEY_NPAGE, PAGE_ROWS},
                 {KEY_HOME, -view->count},
                 {KEY_END, view->count}};
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++)
        if (moves[i].key == key)
            return moves[i].rows;
    return 0;
}

static void handle_key(struct top *top, int key)
{
    const struct view *view = &top->view;
    if (key == ERR || key == KEY_RESIZE || !view->rows)
        return;
    bool was_asking = top->is_asking;
    top->is_asking = false;
    *top->notice = '\0';
    if (was_asking && key == 'y')
        order(top, "disconnect", client_target(view->rows[view->selected].client));
    else if (was_asking)
        return;
    else if (move_of(view, key))
        move_selection(top, move_of(view, key));
    else if (key == 'r')
        order(top, "measure", json_pack("{sb}", "reset", true));
    else if (view->selected >= 0)
        handle_row_key(top, &view->rows[view->selected], key);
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
    keypad(stdscr, true);
    curs_set(0);
    timeout(REFRESH_MS);
    struct top top = {.invocation = invocation, .may_measure = true};
    for (int key = ERR; key != 'q' && key != 'Q' && !is_interrupted(); key = getch()) {
        handle_key(&top, key);
        draw(&top);
    }
    forget_view(&top);
    endwin();
    delscreen(terminal);
    return 0;
}
