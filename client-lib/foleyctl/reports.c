/* The commands that report on the daemon: `status`, `clients`, `voices` and `monitor`. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/show.h"
#include "protocol/base/clock.h"

#include <time.h>
#include <unistd.h>

/* The momentary loudness takes this much sound, and `status` waits at most so long for it. */
#define MOMENTARY_S 0.4
#define LONGEST_MEASURING_S 1.0
enum { MEASURING_POLL_US = 50000 };

static void remove_own_client(json_t *clients)
{
    for (size_t i = json_array_size(clients); i-- > 0;)
        if (number_at(json_array_get(clients, i), "pid") == getpid())
            json_array_remove(clients, i);
}

/* A daemon on the manual clock, or of release 0.1.0, has nothing to say here. */
static void print_priority(const json_t *mixer)
{
    const char *from = text_at(mixer, "realtime_from"), *problem = text_at(mixer, "realtime_problem");
    if (*from)
        printf("         real-time priority comes from %s\n",
               strcmp(from, "rtkit") == 0 ? "RTKit" : "the daemon's own limits");
    else if (*problem)
        printf("         no real-time priority: %s\n", problem);
}

static void print_effects(const json_t *client)
{
    const json_t *effects = json_at(client, "effects"), *effect;
    size_t i;
    if (!json_array_size(effects))
        return;
    printf("effects  %s:", text_at(client, "name"));
    json_array_foreach (effects, i, effect) {
        printf("%s %.0f %s", i ? "," : "", number_at(effect, "effect"), text_at(effect, "type"));
        if (number_at(effect, "gain") != 1)
            printf(" at %.3g", number_at(effect, "gain"));
    }
    putchar('\n');
}

/* `whole` is the mixer or a client. */
static void print_level(const char *heading, const char *name, const json_t *whole)
{
    printf("%-8s %s: peak %s", heading, name, show_decibels(number_at(whole, "peak")).text);
    if (json_is_number(json_at(whole, "loudness.integrated")))
        printf(", loudness %s in %.1f s", show_loudness(whole).text, number_at(whole, "loudness.seconds"));
    putchar('\n');
}

static void print_levels(const json_t *status)
{
    const json_t *client;
    size_t i;
    print_level("level", "master", json_at(status, "mixer"));
    json_array_foreach (json_at(status, "clients"), i, client)
        if (number_at(client, "peak") > 0 || number_at(client, "loudness.max_peak") > 0)
            print_level("", text_at(client, "name"), client);
}

static void print_trims(const json_t *client)
{
    const json_t *channel;
    size_t i;
    json_array_foreach (json_at(client, "channels"), i, channel)
        if (json_at(channel, "trim") &&
            (number_at(channel, "trim") != 1 || flag_at(channel, "muted") || flag_at(channel, "solo")))
            printf("trim     %s, channel %s: %s%s%s\n", text_at(client, "name"), show_channel(channel).text,
                   show_trim(number_at(channel, "trim")).text, flag_at(channel, "muted") ? ", muted" : "",
                   flag_at(channel, "solo") ? ", solo" : "");
}

static void print_disconnected(const json_t *status, const char *indent)
{
    const json_t *client;
    size_t i;
    json_array_foreach (json_at(status, "disconnected"), i, client)
        printf("%s%s (pid %.0f) has been disconnected; \"foleyctl readmit\" lets it back in\n", indent,
               text_at(client, "name"), number_at(client, "pid"));
}

static void print_status(const json_t *status)
{
    const json_t *output = json_at(status, "output"), *mixer = json_at(status, "mixer");
    const json_t *voices = json_at(status, "voices"), *pool = json_at(status, "pool"),
                 *hrtf = json_at(status, "hrtf");
    printf("foleyd %s, pid %.0f, up %s%s\n", text_at(status, "version"), number_at(status, "pid"),
           show_time(number_at(status, "uptime")).text, flag_at(status, "manual") ? ", manual clock" : "");
    printf("output   %s\n", show_output(status).text);
    if (*text_at(output, "problem") && strcmp(text_at(output, "state"), "absent") != 0)
        printf("         %s\n", text_at(output, "problem"));
    printf("         %.0f Hz, %.0f channels, blocks of %.0f, queue %.0f, latency %.0f ms, %.0f underruns\n",
           number_at(output, "rate"), number_at(output, "channels"), number_at(output, "block"),
           number_at(output, "queue"), number_at(output, "latency") * 1000, number_at(status, "underruns"));
    if (*text_at(output, "backend"))
        printf("         back end %s; %.0f of the underruns were the device's\n", text_at(output, "backend"),
               number_at(output, "xruns"));
    printf("volume   %s\n", show_volume(status).text);
    print_levels(status);
    printf("hrtf     %s (asked: %s)\n", flag_at(hrtf, "active") ? "on" : "off", text_at(hrtf, "asked"));
    printf("mixer    load %.0f%%, cap %.0f of %.0f voices, %.0f effects, %s%s\n",
           number_at(mixer, "load") * 100, number_at(mixer, "cap"), number_at(voices, "cap"),
           number_at(mixer, "effects"), text_at(mixer, "resampler"),
           flag_at(mixer, "realtime") ? ", real-time" : "");
    print_priority(mixer);
    if (flag_at(mixer, "tiers"))
        printf("tiers    on, %.0f voices in the bed\n", number_at(mixer, "bed_voices"));
    else
        printf("tiers    off\n");
    printf("voices   %.0f real, %.0f virtual; at most %.0f audible; %.0f started, %.0f stolen, %.0f refused, "
           "%.0f failed\n",
           number_at(voices, "real"), number_at(voices, "virtual"), number_at(voices, "audible_high_water"),
           number_at(voices, "started"), number_at(voices, "stolen"), number_at(voices, "refused"),
           number_at(voices, "failed"));
    printf("pool     %.0f in use, %.0f created, high water %.0f, %.0f reuses\n", number_at(pool, "in_use"),
           number_at(pool, "created"), number_at(pool, "high_water"), number_at(pool, "reuses"));
    if (flag_at(status, "sandbox.active"))
        printf("sandbox  on, %.0f decoder process%s\n", number_at(status, "sandbox.processes"),
               number_at(status, "sandbox.processes") == 1 ? "" : "es");
    else if (json_at(status, "sandbox"))
        printf("sandbox  off: %s\n", text_at(status, "sandbox.problem"));
    json_t *clients = json_at(status, "clients");
    remove_own_client(clients);
    printf("clients  %zu, holding %s\n", json_array_size(clients),
           show_bytes(number_at(status, "memory_bytes")).text);
    print_disconnected(status, "         ");
    size_t i;
    const json_t *client;
    json_array_foreach (clients, i, client) {
        print_effects(client);
        print_trims(client);
    }
}

/* The meters run only while somebody reads them. So this starts them, and while there is sound it waits for
 * their first reading. It takes over `status`, and returns a newer one. */
static json_t *measure(struct session *session, json_t *status)
{
    if (!json_at(status, "mixer.loudness") || !session_order(session, "measure", NULL))
        return status;
    for (double until_s = monotonic_s() + LONGEST_MEASURING_S;; usleep(MEASURING_POLL_US)) {
        json_decref(status);
        status = session_call(session, "status", NULL);
        if (flag_at(status, "manual") || number_at(status, "mixer.peak") == 0 ||
            number_at(status, "mixer.loudness.seconds") >= MOMENTARY_S || monotonic_s() > until_s)
            return status;
    }
}

int command_status(struct invocation *invocation)
{
    /* A device that is closed for silence may have stopped working. Asking for the list of devices makes the
     * daemon try it. */
    if (invocation->flags[FLAG_check])
        json_decref(session_call(&invocation->session, "devices", NULL));
    json_t *status = session_call(&invocation->session, "status", NULL);
    if (!invocation->flags[FLAG_check])
        status = measure(&invocation->session, status);
    if (!status)
        return report_session_error(invocation);
    if (invocation->flags[FLAG_json])
        print_json(status, false);
    else
        print_status(status);
    const char *state = text_at(status, "output.state"), *problem = text_at(status, "output.problem");
    bool works = strcmp(state, "playing") == 0 || strcmp(state, "resting") == 0;
    int result = invocation->flags[FLAG_check] && !works
                     ? report_error("%s", *problem ? problem : "the sound device has not opened yet")
                     : 0;
    json_decref(status);
    return result;
}

int command_clients(struct invocation *invocation)
{
    json_t *status = session_call(&invocation->session, "status", NULL),
           *clients = json_at(status, "clients"), *client;
    if (!status)
        return report_session_error(invocation);
    remove_own_client(clients);
    size_t i;
    if (invocation->flags[FLAG_json]) {
        print_json(clients, false);
    } else if (!json_array_size(clients)) {
        puts("No clients are connected.");
    } else {
        printf("%-22s %7s %5s %7s %5s %10s  %s\n", "CLIENT", "PID", "REAL", "VIRTUAL", "CLIPS", "MEMORY",
               "VOLUME");
        json_array_foreach (clients, i, client)
            printf("%s %7.0f %5.0f %7.0f %5.0f %10s  %s\n",
                   strlen(text_at(client, "name")) > 22 ? text_at(client, "name")
                                                        : show_fitted(text_at(client, "name"), 22).text,
                   number_at(client, "pid"), number_at(client, "voices.real"),
                   number_at(client, "voices.virtual"), number_at(client, "clips"),
                   show_bytes(number_at(client, "memory_bytes")).text, show_volume(client).text);
    }
    if (!invocation->flags[FLAG_json])
        print_disconnected(status, "");
    json_decref(status);
    return 0;
}

static bool is_wanted(const struct invocation *invocation, const json_t *item)
{
    return !invocation->word_count || strcmp(text_at(item, "client"), invocation->words[0]) == 0;
}

static void print_unless_zero(const json_t *voice, const char *name, const char *before, const char *after)
{
    double value = number_at(voice, name);
    if (value > 0)
        printf("%s%.*f%s", before, value > 1 ? 0 : 2, value, after);
}

static void print_music(const json_t *voice, double now_s)
{
    if (json_at(voice, "tempo"))
        printf("\n    %g beats a minute, %.0f a bar", number_at(voice, "tempo"), number_at(voice, "beats"));
    if (json_at(voice, "bar"))
        printf("; in bar %.0f, beat %.0f", number_at(voice, "bar"), number_at(voice, "beat"));
    size_t i;
    json_t *cue;
    json_array_foreach (json_at(voice, "scheduled"), i, cue) {
        printf("%s %s%s%s", i ? "," : "\n    scheduled:", text_at(cue, "property"),
               json_at(cue, "property") ? " " : "", text_at(cue, "what"));
        if (json_at(cue, "sync"))
            printf(" on the next %s of voice %.0f", text_at(cue, "quantize"), number_at(cue, "sync"));
        else
            printf(" at %.3f (in %.1f s)", number_at(cue, "at"), fmax(number_at(cue, "at") - now_s, 0));
    }
    if (number_at(voice, "scheduled_fades") > 1)
        printf(", and %.0f more", number_at(voice, "scheduled_fades") - 1);
}

/* Only `status` has the name of the voice's channel. */
static struct shown channel_of(const json_t *voice, const json_t *status)
{
    const json_t *client, *channel;
    size_t i, j;
    json_array_foreach (json_at(status, "clients"), i, client)
        if (json_equal(json_at(client, "name"), json_at(voice, "client")) &&
            json_equal(json_at(client, "pid"), json_at(voice, "pid")))
            json_array_foreach (json_at(client, "channels"), j, channel)
                if (json_equal(json_at(channel, "channel"), json_at(voice, "channel")))
                    return show_channel(channel);
    return show_count(number_at(voice, "channel"));
}

static void print_voice(const json_t *voice, const json_t *status)
{
    printf("%s: %s (%s, voice %.0f, channel %s) is %s at %s", text_at(voice, "client"),
           text_at(voice, "name"), text_at(voice, "kind"), number_at(voice, "voice"),
           channel_of(voice, status).text, text_at(voice, "state"),
           show_time(number_at(voice, "offset")).text);
    if (number_at(voice, "reloads") > 0)
        printf(", after %.0f reload%s", number_at(voice, "reloads"),
               number_at(voice, "reloads") > 1 ? "s" : "");
    if (json_is_number(json_at(voice, "distance")))
        printf(", %.1f away", number_at(voice, "distance"));
    if (json_at(voice, "listener"))
        printf(" from listener %.0f", number_at(voice, "listener"));
    print_unless_zero(voice, "spread", ", spread ", "");
    print_unless_zero(voice, "width", ", width ", "");
    printf("\n    gain %.3g (%s)", number_at(voice, "loudness"),
           is_heard_only_in_effects(voice) ? "heard only through effects"
                                           : show_decibels(number_at(voice, "loudness")).text);
    const char *name, *separator = " =";
    json_t *factor;
    json_object_foreach (json_at(voice, "gains"), name, factor)
        if (json_number_value(factor) != 1 || *separator == ' ') {
            printf("%s %s %.3g", *separator == ' ' ? separator : " x", name, json_number_value(factor));
            separator = "";
        }
    print_unless_zero(voice, "highpass_hz", "\n    cut off below ", " Hz");
    print_unless_zero(voice, "lowpass_hz",
                      number_at(voice, "highpass_hz") > 0 ? " and above " : "\n    cut off above ", " Hz");
    size_t i;
    json_t *send;
    json_array_foreach (json_at(voice, "sends"), i, send) {
        fputs(i ? "," : "\n    feeds", stdout);
        if (json_at(send, "zone"))
            printf(" zone %.0f (%s)", number_at(send, "zone"), text_at(send, "preset"));
        else
            printf(" effect %.0f", number_at(send, "effect"));
        printf(" at %.3g", number_at(send, "gain"));
    }
    if (json_at(voice, "dropped_effect"))
        printf("\n    does not feed effect %.0f: it has no send left", number_at(voice, "dropped_effect"));
    if (json_at(voice, "denied_effect"))
        printf("\n    effect %.0f is not heard: the daemon has no slot to spare for it",
               number_at(voice, "denied_effect"));
    print_music(voice, number_at(status, "clock"));
    printf(*text_at(voice, "why") ? "\n    not heard: %s\n" : "%s\n", text_at(voice, "why"));
}

/* Prints the causes of silence that affect every voice, such as a missing device or a muted master. */
static void print_common_causes(const json_t *status)
{
    if (strcmp(text_at(status, "output.state"), "absent") == 0)
        printf("Nothing is heard: %s\n", text_at(status, "output.problem"));
    if (strcmp(text_at(status, "output.kind"), "device") != 0)
        printf("The output is not a sound device: %s\n", show_output(status).text);
    if (flag_at(status, "muted") || number_at(status, "volume") != 1)
        printf("The master volume is %s.\n", show_volume(status).text);
    print_disconnected(status, "");
}

int command_voices(struct invocation *invocation)
{
    json_t *status = session_call(&invocation->session, "status", NULL), *voice;
    json_t *voices = status ? session_call(&invocation->session, "voices", NULL) : NULL;
    size_t i, listed = json_array_size(voices);
    for (i = listed; i-- > 0;)
        if (!is_wanted(invocation, json_array_get(voices, i)))
            json_array_remove(voices, i);
    if (voices && invocation->flags[FLAG_json]) {
        print_json(voices, false);
    } else if (voices) {
        print_common_causes(status);
        json_array_foreach (voices, i, voice)
            print_voice(voice, status);
        double all = number_at(status, "voices.real") + number_at(status, "voices.virtual");
        if (listed >= 4096 && all > (double)listed)
            printf("Only the %zu that matter most are listed, of %.0f.\n", listed, all);
        if (!json_array_size(voices))
            puts("There are no voices. \"foleyctl monitor\" shows those that end at once, and why.");
    }
    int result = voices ? 0 : report_session_error(invocation);
    json_decref(status);
    json_decref(voices);
    return result;
}

static void print_activity(const json_t *activity)
{
    const char *reason = text_at(activity, "reason"), *message = text_at(activity, "message");
    struct timespec now;
    struct tm local;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    if (number_at(activity, "missed") > 0)
        printf("(%.0f more were missed)\n", number_at(activity, "missed"));
    printf("%02d:%02d:%02d.%03ld  %-8s  %s: %s (voice %.0f, channel %.0f)%s%s\n", local.tm_hour, local.tm_min,
           local.tm_sec, now.tv_nsec / 1000000, *reason ? reason : "started", text_at(activity, "client"),
           text_at(activity, "name"), number_at(activity, "voice"), number_at(activity, "channel"),
           *message ? ": " : "", message);
}

int command_monitor(struct invocation *invocation)
{
    struct session *session = &invocation->session;
    catch_interrupts();
    do {
        session_send(session, false, "monitor", NULL, -1);
        for (json_t *event; !is_interrupted() &&
                            ((event = session_event(session, 3600)) || session->fault.code == FAULT_TIMEOUT);
             json_decref(event)) {
            const json_t *activity = json_array_get(event, 1);
            if (strcmp(text_at(event, "0"), "activity") == 0 && is_wanted(invocation, activity))
                invocation->flags[FLAG_json] ? (void)print_json(activity, true) : print_activity(activity);
            if (fflush(stdout) != 0)
                return 1;
        }
    } while (!is_interrupted() && report_error("%s; waiting for it", session->fault.message) &&
             reconnect(invocation, INFINITY));
    return 0;
}
