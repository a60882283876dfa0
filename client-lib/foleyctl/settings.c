/* The commands `devices`, `device`, `hrtf` and `restart`. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/show.h"
#include "protocol/base/clock.h"
#include "protocol/wire/messages.h"

#include <unistd.h>

/* The daemon gives up on a handover well within HANDOVER_TIMEOUT_S. */
enum { HANDOVER_TIMEOUT_S = 80, RESTART_TIMEOUT_S = 10, CHANGE_TIMEOUT_S = 2, POLL_INTERVAL_US = 20000 };

int command_devices(struct invocation *invocation)
{
    json_t *names = session_call(&invocation->session, "devices", NULL), *name;
    json_t *status = names ? session_call(&invocation->session, "status", NULL) : NULL;
    size_t i;
    if (status && invocation->flags[FLAG_json])
        print_json(names, false);
    else if (status && !json_array_size(names))
        printf("There are no devices. The output is %s\n", show_output(status).text);
    else if (status)
        json_array_foreach (names, i, name)
            printf("%c %zu  %s\n", json_equal(name, json_at(status, "output.device")) ? '*' : ' ', i + 1,
                   json_string_value(name));
    int result = status ? 0 : report_session_error(invocation);
    json_decref(names);
    json_decref(status);
    return result;
}

/* The daemon changes its output in the background. This polls `status` until the value at `path` equals
 * `wanted` or the timeout has passed, and returns the last status. */
static json_t *await_status(struct session *session, const char *path, const json_t *wanted)
{
    for (double until_s = monotonic_s() + CHANGE_TIMEOUT_S;; usleep(POLL_INTERVAL_US)) {
        json_t *status = session_call(session, "status", NULL);
        if (!status || !wanted || json_equal(json_at(status, path), wanted) || monotonic_s() > until_s ||
            flag_at(status, "manual"))
            return status;
        json_decref(status);
    }
}

static json_t *find_device(const json_t *names, const char *word)
{
    json_t *name, *found = NULL;
    size_t i, matches = 0;
    char *end;
    size_t number = strtoul(word, &end, 10);
    json_array_foreach (names, i, name) {
        if (strcmp(json_string_value(name), word) == 0 || (!*end && number == i + 1))
            return name;
        if (strcasestr(json_string_value(name), word) && ++matches)
            found = name;
    }
    return matches == 1 ? found : NULL;
}

static int change_output(struct invocation *invocation, const char *key, const char *value)
{
    json_t *done = session_call(&invocation->session, "output", json_pack("{ss}", key, value));
    json_decref(done);
    return done ? 0 : report_session_error(invocation);
}

int command_device(struct invocation *invocation)
{
    struct session *session = &invocation->session;
    const char *word = invocation->word_count ? invocation->words[0] : NULL;
    json_t *names = word ? session_call(session, "devices", NULL) : NULL;
    bool follows = word && strcasecmp(word, "default") == 0;
    json_t *chosen = !word ? NULL : follows ? json_array_get(names, 0) : find_device(names, word);
    int result = 0;
    if (word && !follows && !chosen)
        result = report_error("\"%s\" names no single device; see \"foleyctl devices\"", word);
    else if (word)
        result = change_output(invocation, "device", follows ? "" : json_string_value(chosen));
    json_t *status = result ? NULL : await_status(session, "output.device", chosen);
    if (status)
        printf("%s%s\n", show_output(status).text,
               *text_at(status, "output.wanted") ? "" : "; following the default");
    else if (!result)
        result = report_session_error(invocation);
    json_decref(status);
    json_decref(names);
    return result;
}

int command_hrtf(struct invocation *invocation)
{
    const char *word = invocation->word_count ? invocation->words[0] : NULL;
    int mode = word ? choice_find(hrtf_words, word, strlen(word)) : HRTF_AUTO;
    if (mode < 0)
        return report_usage_error("\"%s\" is not auto, on or off", word);
    if (word && change_output(invocation, "hrtf", word))
        return 1;
    json_t *status = await_status(&invocation->session, "hrtf.active",
                                  mode == HRTF_AUTO ? NULL : json_boolean(mode == HRTF_ON));
    if (!status)
        return report_session_error(invocation);
    bool active = flag_at(status, "hrtf.active");
    printf("hrtf: %s (setting: %s, asked: %s)%s\n", active ? "on" : "off", text_at(status, "hrtf.setting"),
           text_at(status, "hrtf.asked"),
           !active && strcmp(text_at(status, "hrtf.asked"), "on") == 0
               ? "; it needs stereo, at 44100 or 48000 Hz"
               : "");
    json_decref(status);
    return 0;
}

/* Whether the daemon has closed the connection because another client's restart was done first. */
static bool has_restarted_anyway(const struct session *session)
{
    json_t *event;
    size_t i;
    json_array_foreach (session->events, i, event)
        if (strcmp(text_at(event, "0"), "closing") == 0 && flag_at(event, "1.restart"))
            return true;
    return false;
}

/* A device that cannot be opened twice is opened only after the handover. */
static void await_device(struct session *session)
{
    bool is_opening = true;
    for (double until_s = monotonic_s() + CHANGE_TIMEOUT_S; is_opening && monotonic_s() < until_s;) {
        json_t *status = session_call(session, "status", NULL);
        is_opening = strcmp(text_at(status, "output.state"), "opening") == 0;
        json_decref(status);
        if (is_opening)
            usleep(POLL_INTERVAL_US);
    }
}

/* A daemon of release 0.1.0 answers first and restarts afterwards, so this also waits for the connection to
 * close, and makes another. */
int command_restart(struct invocation *invocation)
{
    struct session *session = &invocation->session;
    double start_s = monotonic_s();
    session->timeout_s = HANDOVER_TIMEOUT_S;
    json_t *done = session_call(session, "restart", NULL);
    if (!done && !has_restarted_anyway(session))
        return report_session_error(invocation);
    do
        json_decref(done);
    while ((done = session_event(session, RESTART_TIMEOUT_S)));
    if (session->fault.code == FAULT_TIMEOUT || !reconnect(invocation, RESTART_TIMEOUT_S))
        return report_error("foleyd has not come back: %s", session->fault.message);
    await_device(session);
    printf("foleyd restarted in %.0f ms\n", (monotonic_s() - start_s) * 1000);
    return 0;
}
