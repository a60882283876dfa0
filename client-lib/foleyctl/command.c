#include "client-lib/foleyctl/command.h"

#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

enum { RETRY_US = 20000 };

static volatile sig_atomic_t interrupted;

static void print_message(const char *ending, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void print_message(const char *ending, const char *format, va_list arguments)
{
    char raw[1024], text[2048];
    vsnprintf(raw, sizeof raw, format, arguments);
    text_copy(text, sizeof text, raw, strlen(raw));
    fflush(stdout);
    fprintf(stderr, "foleyctl: %s%s\n", text, ending);
}

int report_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
    return 1;
}

int report_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("; see \"foleyctl --help\"", format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

int report_session_error(const struct invocation *invocation)
{
    return report_error("%s", session_problem(&invocation->session));
}

const char *session_problem(const struct session *session)
{
    return session->fault.code == FAULT_UNKNOWN_METHOD
               ? "the running foleyd is too old for that; \"foleyctl restart\" starts the installed one"
               : session->fault.message;
}

void clean_name(char name[NAME_SIZE], const char *word)
{
    text_copy(name, NAME_SIZE, word, strlen(word));
}

json_t *client_target(const json_t *client)
{
    return json_pack("{sO sO*}", "client", json_at(client, "name"), "pid", json_at(client, "pid"));
}

json_t *voice_target(const json_t *voice)
{
    return json_pack("{sO sO* sO}", "client", json_at(voice, "client"), "pid", json_at(voice, "pid"), "voice",
                     json_at(voice, "voice"));
}

static void on_interrupt(int number)
{
    interrupted = number;
}

void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

bool is_interrupted(void)
{
    return interrupted;
}

bool reconnect(struct invocation *invocation, double timeout_s)
{
    for (double until_s = monotonic_s() + timeout_s;; usleep(RETRY_US)) {
        session_close(&invocation->session);
        if (session_open(&invocation->session, invocation->flags[FLAG_socket], "foleyctl"))
            return true;
        if (monotonic_s() >= until_s || is_interrupted())
            return false;
    }
}
