#include "client-lib/src/model/device_menu.h"

#include "client-lib/src/model/base/arguments.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Bare ALSA announces no changes. So when the game has not read the list for this long, which means that its
 * menu has just been opened, the daemon is asked to look again. */
#define MENU_CLOSED_S 2.0

void device_menu_finish(struct device_menu *menu)
{
    free(menu->entries);
}

size_t device_menu_read(struct device_menu *menu, foley_device *devices, size_t capacity)
{
    double now_s = monotonic_s();
    menu->listings += !menu->listings || now_s - menu->read_s > MENU_CLOSED_S;
    menu->read_s = now_s;
    if (capacity && menu->count)
        memcpy(devices, menu->entries, MIN(capacity, menu->count) * sizeof *devices);
    return menu->count;
}

bool device_menu_choose(struct device_menu *menu, const char *name)
{
    if (strlen(name) >= DEVICE_NAME_BYTES)
        return FAIL(INVALID, "name: a device's name has at most %d bytes", DEVICE_NAME_BYTES - 1);
    text_copy(menu->wish, sizeof menu->wish, name, strlen(name));
    menu->has_wish = true;
    menu->listings += !menu->listings;
    return true;
}

static const foley_device *find(const struct device_menu *menu, const char *name)
{
    for (size_t i = 0; i < menu->count; i++)
        if (strcmp(menu->entries[i].name, name) == 0)
            return &menu->entries[i];
    return NULL;
}

void device_menu_replace(struct device_menu *menu, struct events *events, foley_device *entries, size_t count)
{
    if (count != menu->count || (count && memcmp(entries, menu->entries, count * sizeof *entries) != 0))
        events_post(events, (struct queued_event){.type = FOLEY_EVENT_DEVICES}, NULL);
    free(menu->entries);
    menu->entries = entries;
    menu->count = count;
    if (!count || menu->choice_state == CHOICE_NONE)
        return;
    const foley_device *choice = find(menu, menu->choice);
    if (choice && choice->chosen)
        menu->choice_state = CHOICE_CONFIRMED;
    else if (menu->choice_state == CHOICE_CONFIRMED)
        menu->choice_state = CHOICE_NONE;
}

bool device_menu_grant_wish(struct device_menu *menu, struct events *events)
{
    menu->has_wish = false;
    if (find(menu, menu->wish)) {
        memcpy(menu->choice, menu->wish, sizeof menu->choice);
        menu->choice_state = CHOICE_SENT;
        return true;
    }
    struct fault fault;
    fault_set(&fault, FAULT_NOT_FOUND, "name: there is no device \"%s\"; see foley_list_devices", menu->wish);
    events_post(events, (struct queued_event){.type = FOLEY_EVENT_ERROR, .detail = FAULT_NOT_FOUND},
                fault.message);
    return false;
}
