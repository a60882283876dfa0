/* Declares foleyctl's commands and the helpers that they share. Each command returns the program's exit
 * status. Only the main thread may call these functions. */
#pragma once

#include "client-lib/foleyctl/session.h"
#include "protocol/base/limits.h"

enum { EXIT_USAGE = 2 };

/* Each row is X(the option's name, whether it takes an argument). */
#define FLAGS(X)     \
    X(json, false)   \
    X(code, false)   \
    X(check, false)  \
    X(loop, false)   \
    X(stream, false) \
    X(gain, true)    \
    X(pitch, true)   \
    X(position, true) X(name, true) X(seconds, true) X(socket, true) X(help, false) X(version, false)

#define X(name, has_argument) FLAG_##name,
enum flag { FLAGS(X) FLAG_COUNT };
#undef X

/* The parsed command line, and the connection that its command uses. */
struct invocation {
    const char
        *flags[FLAG_COUNT]; /* each option's argument, "" if it takes none, or NULL if it was not given */
    char **words;           /* the arguments after the command's name that are not options, and then NULL */
    int word_count;
    struct session session; /* already open, if the command's row in main.c has needs_session */
};

/* These print "foleyctl: " and a message on standard error, with any control characters made harmless. They
 * return the exit status: EXIT_USAGE for a usage error, and otherwise 1. */
int report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_session_error(const struct invocation *invocation);

/* Returns why the session's last call failed. */
const char *session_problem(const struct session *session);

/* Copies a name from the command line as the daemon would keep it. */
void clean_name(char name[NAME_SIZE], const char *word);
/* These make the arguments that single out an entry of the daemon's lists of clients or of voices. */
json_t *client_target(const json_t *client);
json_t *voice_target(const json_t *voice);

/* After this call, SIGINT, SIGTERM and SIGHUP no longer end the program. They make is_interrupted true, and
 * cut short any system call that is waiting. */
void catch_interrupts(void);
bool is_interrupted(void);

/* Closes the session and opens it again. It keeps trying until the timeout has passed or the user interrupts,
 * and then returns false. */
bool reconnect(struct invocation *invocation, double timeout_s);

int command_run(struct invocation *invocation);
int command_status(struct invocation *invocation);
int command_clients(struct invocation *invocation);
int command_voices(struct invocation *invocation);
int command_monitor(struct invocation *invocation);
int command_top(struct invocation *invocation);
int command_volume(struct invocation *invocation);
int command_volumes(struct invocation *invocation);
int command_forget(struct invocation *invocation);
int command_mute(struct invocation *invocation);
int command_unmute(struct invocation *invocation);
int command_trim(struct invocation *invocation);
int command_trims(struct invocation *invocation);
int command_untrim(struct invocation *invocation);
int command_solo(struct invocation *invocation);
int command_unsolo(struct invocation *invocation);
int command_stop(struct invocation *invocation);
int command_disconnect(struct invocation *invocation);
int command_readmit(struct invocation *invocation);
int command_devices(struct invocation *invocation);
int command_device(struct invocation *invocation);
int command_hrtf(struct invocation *invocation);
int command_restart(struct invocation *invocation);
int command_record(struct invocation *invocation);
int command_play(struct invocation *invocation);
int command_test(struct invocation *invocation);
