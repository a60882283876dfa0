#include "daemon/control/hrtf_choice.h"

#include <stdlib.h>

struct wish {
    const struct client *client;
    enum hrtf_mode mode;
};

struct hrtf_choice {
    struct settings *settings;
    struct engine *engine;
    bool headphones;
    int wish_count;
    struct wish wishes[MAX_CONNECTIONS]; /* At most one for each client, oldest first. */
};

struct hrtf_choice *hrtf_choice_open(struct settings *settings, struct engine *engine)
{
    struct hrtf_choice *choice = malloc(sizeof *choice);
    if (choice)
        *choice = (struct hrtf_choice){.settings = settings, .engine = engine};
    return choice;
}

void hrtf_choice_free(struct hrtf_choice *choice)
{
    free(choice);
}

enum hrtf_mode hrtf_choice_asked(const struct hrtf_choice *choice)
{
    enum hrtf_mode mode = settings_hrtf(choice->settings);
    return mode == HRTF_AUTO && choice->wish_count ? choice->wishes[choice->wish_count - 1].mode : mode;
}

static void apply(struct hrtf_choice *choice)
{
    enum hrtf_mode mode = hrtf_choice_asked(choice);
    engine_set_hrtf(choice->engine, mode == HRTF_AUTO ? choice->headphones : mode == HRTF_ON);
}

/* Returns whether the client had a wish. */
static bool remove_wish(struct hrtf_choice *choice, const struct client *client)
{
    int before = choice->wish_count;
    choice->wish_count = 0;
    for (int i = 0; i < before; i++)
        if (choice->wishes[i].client != client)
            choice->wishes[choice->wish_count++] = choice->wishes[i];
    return choice->wish_count < before;
}

bool hrtf_choice_wish(struct hrtf_choice *choice, const struct client *client, struct request *request)
{
    struct wish_args args;
    if (!UNPACK(request, wish, &args))
        return false;
    remove_wish(choice, client);
    choice->wishes[choice->wish_count++] = (struct wish){.client = client, .mode = (enum hrtf_mode)args.mode};
    apply(choice);
    return true;
}

void hrtf_choice_forget(struct hrtf_choice *choice, const struct client *client)
{
    if (remove_wish(choice, client))
        apply(choice);
}

void hrtf_choice_set_setting(struct hrtf_choice *choice, enum hrtf_mode mode)
{
    settings_set_hrtf(choice->settings, mode);
    apply(choice);
}

void hrtf_choice_set_headphones(struct hrtf_choice *choice, bool headphones)
{
    choice->headphones = headphones;
    apply(choice);
}
