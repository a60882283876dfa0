/* What foleyctl's commands share. Each returns the exit status. */
#pragma once

#include "client-lib/foleyctl/session.h"

enum { EXIT_USAGE = 2 };

/* X(name, whether it has an argument) */
#define FLAGS(X)     \
    X(json, false)   \
    X(check, false)  \
    X(loop, false)   \
    X(stream, false) \
    X(gain, true)    \
    X(pitch, true)   \
    X(position, true) X(name, true) X(seconds, true) X(socket, true) X(help, false) X(version, false)

#define X(name, has_argument) FLAG_##name,
enum flag { FLAGS(X) FLAG_COUNT };
#undef X

struct invocation {
    const char *flags[FLAG_COUNT]; /* NULL when not given */
    char **words;
    int word_count;
    struct session session; /* open, for the commands that ask for one */
};

/* Print "foleyctl: ..." as text, and return 1 and EXIT_USAGE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
int complain_of_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
int complain_of_session(const struct invocation *invocation);

/* From now on SIGINT and SIGTERM only make this true, and interrupt whatever waits. */
void catch_interrupts(void);
bool is_interrupted(void);

/* Opens the session again, trying until the time is up or the user interrupts. */
bool reconnect(struct invocation *invocation, double timeout_s);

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
int command_devices(struct invocation *invocation);
int command_device(struct invocation *invocation);
int command_hrtf(struct invocation *invocation);
int command_restart(struct invocation *invocation);
int command_record(struct invocation *invocation);
int command_play(struct invocation *invocation);
int command_test(struct invocation *invocation);
