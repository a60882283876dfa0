/* The sound devices as the game sees them, and the one that it has chosen. Under the library's lock. */
#pragma once

#include "client-lib/src/model/base/context.h"

enum { DEVICE_NAME_BYTES = sizeof((foley_device){0}.name), MAX_DEVICES = 256 };

enum choice_state {
    CHOICE_NONE,      /* the game has made none, or it was refused, or someone else has chosen since */
    CHOICE_SENT,      /* a daemon has been sent it, and has not yet shown it in its list */
    CHOICE_CONFIRMED, /* it holds; a new daemon is sent it too, in case that has no saved settings */
};

/* All zero is a menu that the game has not used. */
struct device_menu {
    unsigned listings;     /* counts the times that the game has needed a fresh list */
    double read_s;         /* when the game last read the list, on CLOCK_MONOTONIC */
    foley_device *entries; /* as foley_list_devices gives them; NULL while no daemon has sent a list */
    size_t count;

    bool has_wish; /* the game has chosen `wish`, which has yet to be checked against the list */
    char wish[DEVICE_NAME_BYTES], choice[DEVICE_NAME_BYTES];
    enum choice_state choice_state;
};

void device_menu_finish(struct device_menu *menu);

/* Does foley_list_devices. */
size_t device_menu_read(struct device_menu *menu, foley_device *devices, size_t capacity);
bool device_menu_choose(struct device_menu *menu, const char *name);

/* Takes over a daemon's list, or with NULL forgets the last one. The game is told if it differs. */
void device_menu_replace(struct device_menu *menu, struct events *events, foley_device *entries,
                         size_t count);
/* Makes the wish the choice and returns true, or tells the game why it is refused. */
bool device_menu_grant_wish(struct device_menu *menu, struct events *events);
