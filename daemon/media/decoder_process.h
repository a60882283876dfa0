/* Starts a decoder process, sends to it, and ends it. No function waits for the process. Loop thread only. */
#pragma once

#include "daemon/sandbox/messages.h"

#include <sys/types.h>

struct decoder_process {
    int socket;
    pid_t pid; /* This is 0 if a thread of the daemon stands in for the process. */
};

/* Executes `program`, which is a foleyd. If that is NULL, it starts a thread that does the same work without
 * a sandbox. Returns 0 or an errno value. */
int decoder_process_start(struct decoder_process *process, const char *program);

/* Each sends a request, and returns 0 or an errno value. The first passes a descriptor along, unless that is
 * -1. The second passes a file that has the input's bytes, even if those are in memory. */
int decoder_process_send(const struct decoder_process *process, const struct decoder_request *request,
                         int fd);
int decoder_process_send_input(const struct decoder_process *process, const struct decoder_request *request,
                               const struct media_input *input);

/* Kills the process and closes the socket. A thread ends by itself when it finds the socket closed. */
void decoder_process_kill(struct decoder_process *process);
/* Returns true once a killed process has gone. */
bool decoder_process_reap(const struct decoder_process *process);
