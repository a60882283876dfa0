#include "tests/bench/scsynth.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { SYNTHS_A_DATAGRAM = 150, CONSTANT = -1, AUDIO_RATE = 2 };

static void put_int(struct buffer *out, int32_t value)
{
    buffer_append(out, &(uint32_t){htonl((uint32_t)value)}, 4);
}

static void put_word(struct buffer *out, const char *word)
{
    buffer_append(out, word, strlen(word));
    buffer_append(out, "\0\0\0", 4 - strlen(word) % 4);
}

static void put_name(struct buffer *out, const char *name)
{
    buffer_append(out, &(char){(char)strlen(name)}, 1);
    buffer_append(out, name, strlen(name));
}

/* Each input is a unit's number and its output, or CONSTANT and a whole number up to 2. */
static void put_unit(struct buffer *out, const char *name, int outputs, int inputs, const int *from)
{
    put_name(out, name);
    buffer_append(out, &(char){AUDIO_RATE}, 1);
    put_int(out, inputs);
    put_int(out, outputs);
    buffer_append(out, "\0", 2);
    for (int i = 0; i < 2 * inputs; i++)
        put_int(out, from[i]);
    buffer_append(out, "\2\2", (size_t)outputs);
}

static void put_definition(struct buffer *out, const char *name, bool loops)
{
    buffer_append(out, "SCgf\0\0\0\2\0\1", 10);
    put_name(out, name);
    const int32_t header[] = {3, 0, 0x3f800000, 0x40000000,
                              0, 0, 3}; /* the constants 0, 1 and 2; no parameters; 3 units */
    for (int i = 0; i < 7; i++)
        put_int(out, header[i]);
    put_unit(out, "PlayBuf", 1, 6,
             (int[]){CONSTANT, 0, CONSTANT, 1, CONSTANT, 1, CONSTANT, 0, CONSTANT, loops, CONSTANT,
                     loops ? 0 : 2});
    put_unit(out, "Pan2", 2, 3, (int[]){0, 0, CONSTANT, 0, CONSTANT, 1});
    put_unit(out, "Out", 0, 3, (int[]){CONSTANT, 0, 1, 0, 1, 1});
    buffer_append(out, "\0", 2);
}

static bool ask(const struct scsynth *server, struct buffer *out)
{
    char reply[256];
    send(server->socket, out->data, out->end, 0);
    buffer_finish(out);
    return poll(&(struct pollfd){server->socket, POLLIN, 0}, 1, 500) > 0 &&
           recv(server->socket, reply, sizeof reply, 0) > 0;
}

static bool ask_plainly(const struct scsynth *server, const char *command)
{
    struct buffer out = {0};
    put_word(&out, command);
    put_word(&out, ",");
    return ask(server, &out);
}

struct scsynth scsynth_start(const char *file)
{
    struct scsynth server = {.socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    /* A port that is free now. */
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_DGRAM, 0);
    assert_int_equal(bind(probe, (struct sockaddr *)&address, sizeof address), 0);
    getsockname(probe, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    close(probe);
    assert_int_equal(connect(server.socket, (struct sockaddr *)&address, sizeof address), 0);
    setenv("JACK_DEFAULT_SERVER", formatted("foleybench%d", (int)getpid()), 1);
    setenv("JACK_NO_START_SERVER", "1", 1);
    setenv("JACK_NO_AUDIO_RESERVATION", "1", 1);
    server.jack = process_start("jackd -n $JACK_DEFAULT_SERVER -d dummy -r 48000 -p 1024 >/dev/null 2>&1");
    AWAIT(process_run("jack_lsp").status == 0);
    server.pid =
        process_start("scsynth -u %d -B 127.0.0.1 -R 0 -D 0 -i 0 -o 2 -n 16384 -m 65536 >/dev/null 2>&1",
                      ntohs(address.sin_port));
    AWAIT(ask_plainly(&server, "/status"));
    struct buffer out = {0};
    for (int loops = 0; loops < 2; loops++) {
        struct buffer definition = {0};
        put_definition(&definition, loops ? "loop" : "once", loops);
        put_word(&out, "/d_recv");
        put_word(&out, ",b");
        put_int(&out, (int32_t)definition.end);
        buffer_append(&out, definition.data, definition.end);
        buffer_append(&out, "\0\0", -definition.end % 4);
        buffer_finish(&definition);
        assert_true(ask(&server, &out));
    }
    put_word(&out, "/b_allocRead");
    put_word(&out, ",is");
    put_int(&out, 0);
    put_word(&out, file);
    assert_true(ask(&server, &out));
    return server;
}

void scsynth_stop(struct scsynth *server)
{
    process_end(server->pid, ask_plainly(server, "/quit") ? 0 : SIGKILL);
    process_end(server->jack, SIGTERM);
    close(server->socket);
}

void scsynth_play(const struct scsynth *server, bool loops, int count)
{
    while (count > 0) {
        struct buffer out = {0};
        put_word(&out, "#bundle");
        put_int(&out, 0);
        put_int(&out, 1);
        for (int i = 0; i < SYNTHS_A_DATAGRAM && count > 0; i++, count--) {
            put_int(&out, 36);
            put_word(&out, "/s_new");
            put_word(&out, ",siii");
            put_word(&out, loops ? "loop" : "once");
            put_int(&out, -1);
            put_int(&out, 0);
            put_int(&out, 0);
        }
        send(server->socket, out.data, out.end, 0);
        buffer_finish(&out);
    }
}

pid_t scsynth_record(const char *path, int seconds)
{
    return process_start("jack_rec -f %s -d %d -b 32 -B 1048576 SuperCollider:out_1 >/dev/null 2>&1", path,
                         seconds);
}
