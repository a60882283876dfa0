/* The commands that show, set, mute, list and forget volumes. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/show.h"
#include "client-lib/foleyctl/trims.h"
#include "protocol/wire/messages.h"

#include <ctype.h>

/* Makes the arguments that name a client. No name, or the word "master", means the master volume. The word
 * lets a script always pass a name. */
static json_t *volume_args(const char *client)
{
    name_text name;
    if (!client || strcmp(client, "master") == 0)
        return json_object();
    clean_name(name, client);
    return json_pack("{ss}", "client", name);
}

static void print_volume(const json_t *volume, const json_t *status)
{
    const char *name = text_at(volume, "client");
    bool connected = !*name;
    json_t *client;
    size_t i;
    json_array_foreach (json_at(status, "clients"), i, client)
        connected |= strcmp(text_at(client, "name"), name) == 0;
    printf("%s: %s%s\n", *name ? name : "master", show_volume(volume).text,
           connected ? "" : "; no client of that name is connected now");
}

static int call_volume(struct invocation *invocation, const char *method, json_t *args)
{
    json_t *volume = session_call(&invocation->session, method, args);
    if (!volume)
        return report_session_error(invocation);
    json_t *status = json_at(volume, "client") ? session_call(&invocation->session, "status", NULL) : NULL;
    if (invocation->flags[FLAG_json])
        print_json(volume, false);
    else
        print_volume(volume, status);
    json_decref(status);
    json_decref(volume);
    return 0;
}

static int step_volume(struct invocation *invocation, struct volume_step step)
{
    json_t *args = volume_args(invocation->word_count == 2 ? invocation->words[0] : NULL);
    json_object_set_new(args, step.decibels != 0 ? "decibels" : "gain", json_real(step.decibels + step.gain));
    return call_volume(invocation, "step_volume", args);
}

int command_volume(struct invocation *invocation)
{
    int count = invocation->word_count;
    const char *last = count ? invocation->words[count - 1] : "";
    struct volume_step step;
    if (volume_parse_step(last, &step))
        return step_volume(invocation, step);
    float gain = 1;
    struct fault fault;
    bool sets = count && volume_parse(last, &gain, &fault);
    double number;
    const char *unit = volume_parse_number(last, &number);
    /* A word that starts with a number but is not a volume is a mistake, unless it could be a client's name
     * such as "0ad". */
    if (!sets && (count == 2 || (unit && (!isalpha((unsigned char)*unit) || strcasecmp(unit, "db") == 0))))
        return report_usage_error("%s", fault.message);
    json_t *args = volume_args(count > sets ? invocation->words[0] : NULL);
    if (sets)
        json_object_set_new(args, "gain", json_real((double)gain));
    return call_volume(invocation, "volume", args);
}

int command_volumes(struct invocation *invocation)
{
    json_t *volumes = session_call(&invocation->session, "volumes", NULL), *volume;
    size_t i;
    if (!volumes)
        return report_session_error(invocation);
    json_t *status = session_call(&invocation->session, "status", NULL);
    if (invocation->flags[FLAG_json])
        print_json(volumes, false);
    else if (!json_array_size(volumes))
        puts("No volumes are saved.");
    else
        json_array_foreach (volumes, i, volume)
            print_volume(volume, status);
    json_decref(status);
    json_decref(volumes);
    return 0;
}

int command_forget(struct invocation *invocation)
{
    return call_volume(invocation, "forget_volume", volume_args(invocation->words[0]));
}

/* The command's first `names` words are a client and a channel, as far as they go. */
static int set_muted(struct invocation *invocation, int names, enum toggle toggle)
{
    if (names == 2)
        return trims_mute(invocation, toggle);
    const char *client = names ? invocation->words[0] : NULL;
    json_t *now =
        toggle == TOGGLE_FLIP ? session_call(&invocation->session, "volume", volume_args(client)) : NULL;
    json_t *args = volume_args(client);
    json_object_set_new(args, "muted",
                        json_boolean(toggle == TOGGLE_FLIP ? !flag_at(now, "muted") : toggle == TOGGLE_ON));
    json_decref(now);
    return call_volume(invocation, "volume", args);
}

int command_mute(struct invocation *invocation)
{
    int count = invocation->word_count, toggle = count ? toggle_parse(invocation->words[count - 1]) : -1;
    if (toggle < 0 && (count == 3 || (count == 2 && strcmp(invocation->words[0], "master") == 0)))
        return report_usage_error("\"%s\" is not on, off or toggle", invocation->words[count - 1]);
    return set_muted(invocation, count - (toggle >= 0), toggle < 0 ? TOGGLE_ON : (enum toggle)toggle);
}

int command_unmute(struct invocation *invocation)
{
    return set_muted(invocation, invocation->word_count, TOGGLE_OFF);
}
