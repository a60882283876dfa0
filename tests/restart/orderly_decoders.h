/* Makes the decoders of an embedded daemon answer in the same order on every run. Each has one request at a
 * time, and has answered it before the daemon goes on. The test must be linked with these three wrapped. */
#pragma once

#include "daemon/media/decoder_process.h"
#include "tests/support/process.h"

#include <errno.h>
#include <poll.h>

int __real_decoder_process_start(struct decoder_process *process, const char *program);
int __real_decoder_process_send(const struct decoder_process *process, const struct decoder_request *request,
                                int fd);
int __real_decoder_process_send_input(const struct decoder_process *process,
                                      const struct decoder_request *request, const struct media_input *input);

static bool has_reply(const struct decoder_process *process, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = process->socket, .events = POLLIN}, 1, timeout_ms) > 0;
}

static int await_reply(const struct decoder_process *process, int error)
{
    assert_true(error || has_reply(process, (int)(1000 * TIMEOUT_S)));
    return error;
}

/* A process says that it has started, and a thread does not. */
int __wrap_decoder_process_start(struct decoder_process *process, const char *program)
{
    int error = __real_decoder_process_start(process, program);
    return program ? await_reply(process, error) : error;
}

int __wrap_decoder_process_send(const struct decoder_process *process, const struct decoder_request *request,
                                int fd)
{
    return has_reply(process, 0) ? EAGAIN
                                 : await_reply(process, __real_decoder_process_send(process, request, fd));
}

int __wrap_decoder_process_send_input(const struct decoder_process *process,
                                      const struct decoder_request *request, const struct media_input *input)
{
    return has_reply(process, 0)
               ? EAGAIN
               : await_reply(process, __real_decoder_process_send_input(process, request, input));
}
