/* The library's event path: any bytes from a daemon, to a game that has one of everything, and then a
 * restore. */
#include "foley.h"
#include "protocol/wire/messages.h"
#include "protocol/wire/pack.h"
#include "protocol/wire/socket.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The daemon's end of the library's latest connection. */
static int daemon_end = -1;

/* Each time the library connects, it finds a daemon that has already answered its hello. */
int __wrap_socket_connect_any(const struct socket_places *places, struct fault *fault)
{
    (void)places, (void)fault;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
        abort();
    close(daemon_end);
    daemon_end = ends[1];
    struct buffer out = {0};
    struct welcome_args welcome = {.present = ALL_FIELDS(WELCOME),
                                   .level = 1,
                                   .rate = 48000,
                                   .block = 256,
                                   .channels = 2,
                                   .manual = true,
                                   .loads = 16};
    pack_reply(&out, 1);
    pack_map(&out, WELCOME_FIELD_COUNT + 2);
    pack_fields(&out, &welcome_table, &welcome, welcome.present);
    pack_fields(&out, &clock_table, &(struct clock_args){0}, BIT(CLOCK_clock) | BIT(CLOCK_monotonic));
    socket_send(ends[1], out.data, out.end, NULL, 0);
    buffer_finish(&out);
    return ends[0];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const float samples[512];
    foley *game = foley_open("fuzz", &(foley_options){sizeof(foley_options), false, "/dev/null/none"});
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.clip = foley_load_memory(game, samples, sizeof samples);
    foley_data file = FOLEY_DATA_INIT;
    file.bytes = samples;
    file.length = sizeof samples;
    foley_voice voices[] = {foley_play(game, &sound),
                            foley_loop(game, &sound),
                            foley_stream(game, NULL, &file),
                            foley_stream_pcm(game, NULL, 8000, 1, 0),
                            {0}};
    sound.after = voices[0];
    voices[4] = foley_play(game, &sound);
    foley_set_tempo(game, voices[1], 120, 4, 0);
    foley_schedule_fade(game, voices[1], FOLEY_PROPERTY_PITCH, 2, 0.25, foley_next_bar(voices[1]));
    foley_stream_push(game, voices[3], samples, 512, FOLEY_F32);
    foley_list_devices(game, NULL, 0);
    for (int round = 0; round < 2; round++) {
        float level;
        foley_get_channel_level(game, 0, &level);
        foley_get_voice_level(game, voices[0], &level);
        foley_update(game);
        socket_send(daemon_end, data, round ? 0 : size, NULL, 0);
        foley_update(game);
        for (int i = 0; i < 5; i++) {
            foley_get_voice(game, voices[i], NULL);
            foley_set_looping(game, voices[i], i % 2);
        }
        foley_stream_push(game, voices[3], samples, 512, FOLEY_F32);
        shutdown(daemon_end, SHUT_RDWR);
        foley_update(game);
    }
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(game, &event);)
        if (!memchr(event.message, '\0', sizeof event.message) || strchr(event.message, '\033'))
            abort();
    foley_close(game);
    return 0;
}
