/* Draws the screen of `top` with ncurses. Only the main thread may call these functions. */
#pragma once

#include <jansson.h>

enum row_kind { ROW_NONE, ROW_CLIENT, ROW_CHANNEL, ROW_DISCONNECTED, ROW_VOICE };

/* A line that the user can select. It points into the daemon's replies. */
struct row {
    enum row_kind kind;
    const json_t *client; /* For a voice, this is NULL. */
    const json_t *item;   /* For a client, this is `client` again. */
};

struct view {
    const json_t *status;
    struct row *rows; /* The voices come last. */
    int count, first_voice;
    int selected; /* This is an index in `rows`, or -1. */
};

/* `footer` goes on the last line. */
void top_screen_draw(const struct view *view, const char *footer);
void top_screen_draw_waiting(const char *problem);
