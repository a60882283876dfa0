/* The commands `stop`, `disconnect` and `readmit`. */
#include "client-lib/foleyctl/command.h"

#include <inttypes.h>
#include <unistd.h>

/* Says whether the word is the object's name, or the number under `number_key`. */
static bool goes_by(const json_t *item, const char *name_key, const char *number_key, const char *word)
{
    name_text name;
    char number[32];
    clean_name(name, word);
    snprintf(number, sizeof number, "%" PRIu64, (uint64_t)json_integer_value(json_at(item, number_key)));
    return strcmp(text_at(item, name_key), name) == 0 || strcmp(number, word) == 0;
}

int command_stop(struct invocation *invocation)
{
    struct session *session = &invocation->session;
    const char *client = invocation->words[0], *wanted = invocation->words[1];
    json_t *voices = session_call(session, "voices", NULL), *voice;
    bool good = voices, found = false;
    size_t i;
    json_array_foreach (voices, i, voice) {
        if (!good || !goes_by(voice, "client", "pid", client) || !goes_by(voice, "name", "voice", wanted))
            continue;
        /* A voice may end by itself in the meantime. */
        bool stopped = session_order(session, "stop_voice", voice_target(voice));
        good = stopped || session->fault.code == FAULT_NOT_FOUND;
        found |= stopped;
        if (stopped)
            printf("%s: stopped %s (voice %.0f)\n", text_at(voice, "client"), text_at(voice, "name"),
                   number_at(voice, "voice"));
    }
    json_decref(voices);
    return !good   ? report_session_error(invocation)
           : found ? 0
                   : report_error("\"%s\" has no voice \"%s\"; see \"foleyctl voices\"", client, wanted);
}

/* Applies the method to each entry of one of the lists in `status` that the command names. Returns how many
 * that was, or -1 after reporting a failure. */
static int order_for_each(struct invocation *invocation, const char *list, const char *method,
                          const char *done)
{
    struct session *session = &invocation->session;
    json_t *status = session_call(session, "status", NULL), *client;
    bool good = status;
    int count = 0;
    size_t i;
    json_array_foreach (json_at(status, list), i, client) {
        if (!good || number_at(client, "pid") == getpid() ||
            !goes_by(client, "name", "pid", invocation->words[0]))
            continue;
        /* One request covers all the connections that a process has under one name. */
        bool is_done = session_order(session, method, client_target(client));
        good = is_done || session->fault.code == FAULT_NOT_FOUND;
        count += is_done;
        if (is_done)
            printf("%s (pid %.0f) %s\n", text_at(client, "name"), number_at(client, "pid"), done);
    }
    json_decref(status);
    return good ? count : -report_session_error(invocation);
}

int command_disconnect(struct invocation *invocation)
{
    int count = order_for_each(invocation, "clients", "disconnect",
                               "is disconnected until it is started again, or until \"foleyctl readmit\"");
    return count ? count < 0
                 : report_error("no client \"%s\" is connected; see \"foleyctl clients\"",
                                invocation->words[0]);
}

int command_readmit(struct invocation *invocation)
{
    int count = order_for_each(invocation, "disconnected", "readmit", "may connect again");
    return count ? count < 0
                 : report_error("no running program \"%s\" has been disconnected; see \"foleyctl status\"",
                                invocation->words[0]);
}
