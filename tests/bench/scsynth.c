#include "tests/bench/scsynth.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { SYNTHS_A_DATAGRAM = 100, CONSTANT = -1, FIXED_RATE = 0, AUDIO_RATE = 2, ANSWER_BYTES = 256 };
/* A synth's units, and its parameters, which are the outputs of the first unit. */
enum { CONTROL, PLAY_BUF, PAN, OUT, UNITS };
enum { BUFFER, STEP, START, GAIN, PARAMETERS };

static void put_int(struct buffer *out, int32_t value)
{
    buffer_append(out, &(uint32_t){htonl((uint32_t)value)}, 4);
}

static void put_float(struct buffer *out, float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_int(out, bits);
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
static void put_unit(struct buffer *out, const char *name, char rate, int outputs, int inputs,
                     const int *from)
{
    put_name(out, name);
    buffer_append(out, &rate, 1);
    put_int(out, inputs);
    put_int(out, outputs);
    buffer_append(out, "\0", 2);
    for (int i = 0; i < 2 * inputs; i++)
        put_int(out, from[i]);
    for (int i = 0; i < outputs; i++)
        buffer_append(out, &rate, 1);
}

/* The parameters are fixed when a synth starts, which is the cheapest kind. */
static void put_definition(struct buffer *out, const char *name, bool loops)
{
    buffer_append(out, "SCgf\0\0\0\2\0\1", 10);
    put_name(out, name);
    put_int(out, 3);
    for (int constant = 0; constant < 3; constant++)
        put_float(out, (float)constant);
    put_int(out, PARAMETERS);
    for (int parameter = 0; parameter < PARAMETERS; parameter++)
        put_float(out, parameter == STEP || parameter == GAIN);
    put_int(out, 0); /* The parameters have no names. */
    put_int(out, UNITS);
    put_unit(out, "Control", FIXED_RATE, PARAMETERS, 0, NULL);
    put_unit(out, "PlayBuf", AUDIO_RATE, 1, 6,
             (int[]){CONTROL, BUFFER, CONTROL, STEP, CONSTANT, 1, CONTROL, START, CONSTANT, loops, CONSTANT,
                     loops ? 0 : 2});
    put_unit(out, "Pan2", AUDIO_RATE, 2, 3, (int[]){PLAY_BUF, 0, CONSTANT, 0, CONTROL, GAIN});
    put_unit(out, "Out", AUDIO_RATE, 0, 3, (int[]){CONSTANT, 0, PAN, 0, PAN, 1});
    buffer_append(out, "\0", 2);
}

/* Sends a message, and returns whether a reply came. Earlier replies, such as complaints, are thrown away. */
static bool ask_for(const struct scsynth *server, struct buffer *out, char reply[ANSWER_BYTES])
{
    while (recv(server->socket, reply, ANSWER_BYTES, MSG_DONTWAIT) > 0)
        continue;
    send(server->socket, out->data, out->end, 0);
    buffer_finish(out);
    return poll(&(struct pollfd){server->socket, POLLIN, 0}, 1, 500) > 0 &&
           recv(server->socket, reply, ANSWER_BYTES, 0) > 0;
}

static bool ask(const struct scsynth *server, struct buffer *out)
{
    return ask_for(server, out, (char[ANSWER_BYTES]){0});
}

static struct buffer plain_message(const char *command)
{
    struct buffer out = {0};
    put_word(&out, command);
    put_word(&out, ",");
    return out;
}

bool scsynth_is_idle(const struct scsynth *server)
{
    /* The number of synths is the third argument, after 16 bytes of name and 12 of types. */
    char reply[ANSWER_BYTES] = {0};
    struct buffer out = plain_message("/status");
    return ask_for(server, &out, reply) && strcmp(reply, "/status.reply") == 0 &&
           memcmp(reply + 36, "\0\0\0", 4) == 0;
}

struct scsynth scsynth_start(const char *const *files, int count)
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
    server.pid = process_start(
        "scsynth -u %d -B 127.0.0.1 -R 0 -D 0 -i 0 -o 2 -n 16384 -m 65536 -z %d >/dev/null 2>&1",
        ntohs(address.sin_port), BLOCK);
    AWAIT(scsynth_is_idle(&server));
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
    for (int i = 0; i < count; i++) {
        put_word(&out, "/b_allocRead");
        put_word(&out, ",is");
        put_int(&out, i);
        put_word(&out, files[i]);
        assert_true(ask(&server, &out));
    }
    return server;
}

void scsynth_stop(struct scsynth *server)
{
    struct buffer out = plain_message("/quit");
    process_end(server->pid, ask(server, &out) ? 0 : SIGKILL);
    process_end(server->jack, SIGTERM);
    close(server->socket);
}

static void put_new_synth(struct buffer *out, bool loops, const struct scsynth_voice *voice)
{
    const float values[PARAMETERS] = {(float)voice->buffer, voice->step, (float)voice->start_frame,
                                      voice->gain};
    put_int(out, 64); /* the bytes that follow */
    put_word(out, "/s_new");
    put_word(out, ",siiii[ffff]");
    put_word(out, loops ? "loop" : "once");
    put_int(out, -1);
    put_int(out, 0);
    put_int(out, 0);
    put_int(out, BUFFER);
    for (int i = 0; i < PARAMETERS; i++)
        put_float(out, values[i]);
}

void scsynth_play(const struct scsynth *server, bool loops, const struct scsynth_voice *voices, int count)
{
    for (int next = 0; next < count;) {
        struct buffer out = {0};
        put_word(&out, "#bundle");
        put_int(&out, 0);
        put_int(&out, 1);
        for (int i = 0; i < SYNTHS_A_DATAGRAM && next < count; i++)
            put_new_synth(&out, loops, &voices[next++]);
        send(server->socket, out.data, out.end, 0);
        buffer_finish(&out);
    }
}

pid_t scsynth_record(const char *path, int seconds)
{
    return process_start("jack_rec -f %s -d %d -b 32 -B 1048576 SuperCollider:out_1 >/dev/null 2>&1", path,
                         seconds);
}
