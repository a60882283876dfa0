/* Fails the Nth allocation, for every N, in the library and in the daemon's message path. Under ASan a leak
 * fails the program. */
#include "client-lib/foleyctl/session.h"
#include "tests/support/embedded.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <poll.h>

static _Thread_local long countdown; /* 0 never fails */
static _Thread_local long allocations;

static bool fails(void)
{
    allocations++;
    return countdown && --countdown == 0;
}

#define WRAP(type, name, parameters, arguments)          \
    type __real_##name parameters;                       \
    type __wrap_##name parameters                        \
    {                                                    \
        return fails() ? NULL : __real_##name arguments; \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(char *, strdup, (const char *text), (text))

static long writes;

ssize_t __real_socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count);

ssize_t __wrap_socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count)
{
    writes++;
    return __real_socket_send(socket, bytes, size, fds, fd_count);
}

int __wrap_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    (void)fds, (void)count, (void)timeout, (void)mask;
    embedded_pump();
    return 0;
}

static size_t generate(void *user, float *samples, size_t frames)
{
    (void)user, (void)samples;
    return frames;
}

/* A call either works, or says that memory ran out, or misses what an earlier one failed to make. */
static void check(bool worked)
{
    if (!worked && foley_last_result() != FOLEY_ERROR_NO_MEMORY &&
        foley_last_result() != FOLEY_ERROR_NOT_FOUND)
        fail_msg("%s", foley_last_error());
}

static void play_a_game(const char *path, const char *missing)
{
    static const float samples[4800] = {0.5f};
    foley *game = foley_open("game", NULL);
    check(game);
    if (!game)
        return;
    const foley_generator generator = {sizeof generator, RATE, 1, 0.1f, generate, NULL, NULL};
    foley_clip clips[] = {foley_load_pcm(game, samples, 4800, FOLEY_F32, RATE, 1),
                          foley_load_file(game, path),
                          foley_load_keyed(game, 1, &generator),
                          foley_load_file(game, missing),
                          {0}};
    clips[4] =
        foley_make_variations(game, &(foley_variations){sizeof(foley_variations), 2, clips, 1, 1, 1, 1, 0});
    foley_curve curve = foley_make_curve(game, &(foley_point){0, 1}, 1);
    for (int i = 0; i < 5; i++) {
        check(foley_limit_clip(game, clips[i], 3, FOLEY_STEAL_OLDEST, 0) == FOLEY_OK);
        check(foley_loop(game, WITH(sound_at(clips[i], 1, 0, 0), s.curve = curve)).id);
    }
    check(foley_stream_file(game, NULL, path).id);
    check(foley_stream_generator(game, NULL, &generator).id);
    check(foley_set_loops(game, &(foley_emitter){1, clips[0], {0, 0, 0}, {0, 0, 0}, 1, 1, 0, 0, NULL}, 1) ==
          FOLEY_OK);
    check(foley_set_channel_name(game, 1, "music") == FOLEY_OK);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    foley_wait_advance(game, 1024, TIMEOUT_S);
    foley_stop_all(game, 0);
    foley_unload(game, clips[0]);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    foley_close(game);
}

TEST(library_and_daemon_survive_every_failed_allocation_of_a_game)
{
    const char *path = sandbox_path("a.ogg"), *missing = sandbox_path("missing.wav");
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, .frames = 4800}, path);
    embedded_start(8);
    long n = 0;
    do {
        countdown = ++n;
        play_a_game(path, missing);
        while (server_has_clients(embedded_server()))
            embedded_pump();
        assert_int_equal(server_memory_bytes(embedded_server()), 0);
    } while (!countdown);
    countdown = 0;
    assert_true(n > 80);
    embedded_stop();
}

static struct buffer raw_messages(void)
{
    const char *messages[][2] = {
        {"hello", "{'events': true, 'anchors': true}"},
        {"monitor", "{}"},
        {"clip", "{'clip': 1, 'data': 'abcdefgh', 'format': 's16', 'rate': 8000, 'channels': 1}"},
        {"sync", "{}"},
        {"variations", "{'clip': 2, 'clips': [1]}"},
        {"batch", "{'messages': [['loop', {'voice': 1, 'clip': 2}], ['play', {}], ['set', {'voice': 1, "
                  "'gain': 0.5}]]}"},
        {"stream", "{'voice': 2, 'data': 'abcdefgh', 'format': 's16', 'rate': 8000, 'channels': 1}"},
        {"volume", "{'client': 'unnamed', 'gain': 0.5}"},
        {"trim", "{'client': 'unnamed', 'channel': 0, 'gain': 0.5}"},
        {"meter", "{'channels': [0], 'voices': [1]}"},
        {"measure", "{'reset': true}"},
        {"record", "{}"},
        {"advance", "{'frames': 600}"},
        {"status", "{}"},
        {"voices", "{}"},
        {"devices", "{}"},
        {"stop", "{'all': true}"},
    };
    struct buffer bytes = {0};
    for (size_t i = 0; i < sizeof messages / sizeof *messages; i++) {
        json_t *args = rig_args(messages[i][1]);
        pack_request(&bytes, (uint32_t)i, messages[i][0]);
        pack_json(&bytes, args);
        json_decref(args);
    }
    keep(bytes.data);
    return bytes;
}

TEST(daemon_survives_every_failed_allocation_of_a_raw_client)
{
    struct buffer bytes = raw_messages();
    embedded_open_server(8);
    long n = 0;
    do {
        struct client *client = embedded_open_client();
        buffer_append(client_input(client), bytes.data, bytes.end);
        countdown = ++n;
        while (client_state(client) != CLIENT_EXPELLED &&
               (buffer_size(client_input(client)) || client_state(client) == CLIENT_SUSPENDED)) {
            client_work(client);
            embedded_work();
        }
        client_close(client);
        while (server_has_clients(embedded_server()))
            embedded_work();
        assert_int_equal(server_memory_bytes(embedded_server()), 0);
    } while (!countdown);
    countdown = 0;
    assert_true(n > 30);
    embedded_close_server();
}

TEST(steady_frame_is_one_write_and_allocates_nothing_in_the_library_or_on_the_audio_thread)
{
    embedded_start(8);
    foley *game = foley_open("game", NULL);
    foley_clip clip = steady(game, 0.1, 0.02);
    foley_set_reverb_preset(game, "cave", 0);
    foley_emitter set[64];
    for (int frame = 0; frame < 60; frame++) {
        for (int i = 0; i < 64; i++)
            set[i] =
                (foley_emitter){(uint64_t)i, clip, {(float)frame, (float)i, 0}, {1, 0, 0}, 1, 1, 0, 0, NULL};
        long before = allocations;
        writes = 0;
        foley_set_loops(game, set, 64);
        for (int i = 0; i < 8; i++)
            foley_play(game, AT(clip, 1, 0, 0));
        foley_update(game);
        assert_true(frame < 30 || allocations == before);
        assert_true(frame < 30 || writes == 1);
        assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
        foley_wait_advance(game, 800, TIMEOUT_S);
    }
    float level;
    foley_get_channel_level(game, 0, &level);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    /* A second client queues a long advance, so that the audio thread's work can be measured alone. */
    struct client *advancer = embedded_open_client();
    pack_request(client_input(advancer), 1, "hello");
    pack_map(client_input(advancer), 0);
    pack_notification(client_input(advancer), "measure");
    pack_map(client_input(advancer), 0);
    pack_request(client_input(advancer), 2, "advance");
    pack_record(client_input(advancer), &advance_table,
                &(struct advance_args){.present = BIT(ADVANCE_frames), .frames = RATE});
    client_work(advancer);
    struct engine *engine = server_engine(embedded_server());
    double clock_before_s = engine_gauges(engine)->clock_s;
    long before = allocations;
    engine_run_pending(engine);
    assert_int_equal(allocations, before);
    assert_near(engine_gauges(engine)->clock_s - clock_before_s, 1, 0.01);
    client_close(advancer);
    foley_close(game);
    embedded_stop();
}

RUN_TESTS(RIGGED(library_and_daemon_survive_every_failed_allocation_of_a_game),
          RIGGED(daemon_survives_every_failed_allocation_of_a_raw_client),
          RIGGED(steady_frame_is_one_write_and_allocates_nothing_in_the_library_or_on_the_audio_thread))
