#include "client-lib/src/replica/send_devices.h"

#include "client-lib/src/replica/inbox.h"
#include "protocol/base/text.h"
#include "protocol/wire/pack.h"

#include <stdlib.h>
#include <sys/param.h>

static void send_choice(const struct device_menu *menu, struct buffer *out)
{
    struct output_args args = {0};
    PUT(&args, OUTPUT, device, span_of(menu->choice));
    pack_notification(out, method_words[METHOD_output]);
    pack_record(out, &output_table, &args);
}

static void refuse_for_level(struct devices_told *told, struct model *model)
{
    struct device_menu *menu = &model->devices;
    struct queued_event event = {.type = FOLEY_EVENT_ERROR, .detail = FAULT_UNKNOWN_METHOD};
    if (!told->listings || menu->has_wish)
        events_post(model->context.events, event,
                    "the daemon is too old to list or choose devices for a game");
    told->listings = menu->listings;
    menu->has_wish = false;
}

void send_devices(struct devices_told *told, struct model *model, struct buffer *out)
{
    struct device_menu *menu = &model->devices;
    if (!menu->listings)
        return;
    if (model->context.daemon.level < 2) {
        refuse_for_level(told, model);
        return;
    }
    if (!told->has_choice && menu->choice_state != CHOICE_NONE) {
        menu->choice_state = CHOICE_SENT;
        send_choice(menu, out);
    }
    told->has_choice = true;
    if (told->listings != menu->listings) {
        pack_notification(out, method_words[METHOD_watch_devices]);
        pack_map(out, 0);
        told->listings = menu->listings;
    }
    if (menu->has_wish && menu->count && device_menu_grant_wish(menu, model->context.events))
        send_choice(menu, out);
}

static foley_device entry_of(struct span name, const struct devices_args *args, bool is_present)
{
    char wanted[DEVICE_NAME_BYTES], in_use[DEVICE_NAME_BYTES];
    foley_device entry = {.present = is_present, .may_choose = args->may_choose};
    text_copy(entry.name, sizeof entry.name, name.data, name.size);
    text_copy(wanted, sizeof wanted, args->wanted.data, args->wanted.size);
    text_copy(in_use, sizeof in_use, args->device.data, args->device.size);
    entry.chosen = strcmp(entry.name, wanted) == 0;
    entry.in_use = is_present && *in_use && strcmp(entry.name, in_use) == 0;
    return entry;
}

void take_devices(struct model *model, const msgpack_object *map)
{
    struct devices_args args;
    if (!model->devices.listings || !inbox_unpack(&devices_table, map, &args))
        return;
    size_t names = MIN(args.names->via.array.size, MAX_DEVICES), count = 0;
    foley_device *entries = calloc(names + 2, sizeof *entries);
    if (!entries)
        return;
    entries[count++] = entry_of(span_of(""), &args, true);
    bool has_chosen = entries[0].chosen;
    for (size_t i = 0; i < names; i++) {
        struct span name;
        if (!unpack_span(&args.names->via.array.ptr[i], &name) || !name.size)
            continue;
        entries[count] = entry_of(name, &args, true);
        entries[count].chosen &= !has_chosen;
        has_chosen |= entries[count++].chosen;
    }
    if (!has_chosen)
        entries[count++] = entry_of(args.wanted, &args, false);
    device_menu_replace(&model->devices, model->context.events, entries, count);
}
