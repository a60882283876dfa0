/* The drop-in as a guest in a process that knows nothing of it. */
#include "tests/openal/drop_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYMBOLS_OF "nm --dynamic --defined-only --format=just-symbols %s | sort >%s"

/* The system's OpenAL is 1.25 under "make check-new-openal", which exports the same names as Debian 13's. */
TEST(it_exports_every_symbol_of_the_systems_openal_and_nothing_of_libfoley)
{
    Dl_info real;
    assert_true(dladdr(openal_load(REAL)->alGetError, &real));
    const char *theirs = sandbox_path("theirs"), *ours = sandbox_path("ours");
    process_run(SYMBOLS_OF, real.dli_fname, theirs);
    process_run(SYMBOLS_OF, DROP_IN_PATH, ours);
    assert_contains(file_text(theirs), "alSourcePlay");
    assert_string_equal(process_run("comm -23 %s %s | grep ^al", theirs, ours).text, "");
    assert_string_equal(process_run("grep -v '^al\\|^__' %s", ours).text, "foley_openal_drop_in\n");
    assert_contains(process_run("readelf --dynamic " DROP_IN_PATH).text, "soname: [libopenal.so.1]");
}

/* A sanitized library needs the sanitizer's own, which a shell does not have. */
TEST(preloading_it_brings_in_only_the_c_library_and_starts_nothing)
{
    if (SANITIZED)
        skip();
    assert_string_equal(
        process_run("readelf --dynamic " DROP_IN_PATH " | grep NEEDED | grep -vE 'lib[cm].so|ld-linux'").text,
        "");
    const char *listing =
        "sh -c 'ls /proc/$$/task | wc -l; ls /proc/$$/fd | wc -l; grep -c libopenal /proc/$$/maps'";
    char *plain = process_run("%s | head -2", listing).text;
    char *preloaded = process_run("LD_PRELOAD=$PWD/" DROP_IN_PATH " %s", listing).text;
    assert_memory_equal(preloaded, plain, 2);
    assert_true(strcmp(preloaded + strlen(plain), "0\n") != 0);
}

/* Python stands in for a game that loads OpenAL itself and tidies nothing up. Its child lives until the
 * sandbox is removed, and must not keep the game's sound playing. */
TEST(a_game_may_unload_it_and_exit_while_a_source_plays)
{
    if (SANITIZED)
        skip();
    rig_start_daemon("--clock real --output null");
    const char *game =
        "import _ctypes, ctypes as c, os, sys\n"
        "al = c.CDLL(sys.argv[1])\n"
        "al.alcOpenDevice.restype = al.alcCreateContext.restype = c.c_void_p\n"
        "device = c.c_void_p(al.alcOpenDevice(None))\n"
        "al.alcMakeContextCurrent(c.c_void_p(al.alcCreateContext(device, None)))\n"
        "names = (c.c_uint * 2)()\n"
        "al.alGenBuffers(1, names), al.alGenSources(2, names)\n"
        "al.alBufferData(1, 0x1100, bytes(range(256)), 256, 8000)\n"
        "al.alSourceQueueBuffers(1, 1, names), al.alSourcei(1, 0x1007, 1), al.alSourcePlay(1)\n"
        "al.alSourcei(2, 0x1009, 1), al.alSourcei(2, 0x1007, 1), al.alSourcePlay(2)\n"
        "if os.fork() == 0:\n"
        "    while os.path.exists(sys.argv[0]): os.system('sleep 0.05')\n"
        "    os._exit(0)\n"
        "_ctypes.dlclose(al._handle)\n"
        "while not os.path.exists(sys.argv[2]): os.system('sleep 0.01')\n";
    file_write(sandbox_path("game.py"), game, strlen(game));
    pid_t pid =
        process_start("python3 %s " DROP_IN_PATH " %s", sandbox_path("game.py"), sandbox_path("quit"));
    AWAIT(rig_status("voices.real") == 2);
    file_write(sandbox_path("quit"), "", 0);
    assert_int_equal(process_end(pid, 0), 0);
    AWAIT(rig_status("voices.real") == 0);
}

static bool use_in_child(struct openal *al, ALuint source)
{
    ALCint is_connected = ALC_TRUE;
    al->alcGetIntegerv(al->device, ALC_CONNECTED, 1, &is_connected);
    al->alSourcePlay(source);
    bool has_stopped = state_of(al, source) == AL_STOPPED;
    return al->alcCloseDevice(al->device) && !is_connected && has_stopped;
}

TEST(a_child_of_fork_finds_the_device_disconnected_and_leaves_the_parents_sound_alone)
{
    struct openal *al = open_drop_in();
    ALuint source = play_loop(al, openal_tone(al, 500, 0.1, 0.3));
    double level = samples_level(settled(al), LEFT, 500);
    pid_t child = fork();
    if (child == 0)
        _exit(!use_in_child(al, source));
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_near(samples_level(settled(al), LEFT, 500), level, 0.001);
}

TEST(closing_gives_back_the_thread_and_the_descriptors)
{
    openal_close(open_drop_in());
    int descriptors = process_descriptors(getpid());
    long threads = process_figure(getpid(), "Threads");
    struct openal *al = open_drop_in();
    al->alSourcePlay(queue_of(al, ruler_samples(1), 2, RATE / 2));
    play_loop(al, openal_tone(al, 500, 0.1, 0.3));
    openal_advance(al, BLOCK);
    openal_close(al);
    assert_int_equal(process_descriptors(getpid()), descriptors);
    AWAIT(process_figure(getpid(), "Threads") == threads);
}

/* The kernel gives a signal to any thread that does not block it, and this one would end the process. */
TEST(its_thread_leaves_signals_to_the_game)
{
    open_drop_in();
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    assert_int_equal(sigwaitinfo(&signals, NULL), SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

struct player {
    struct openal *al;
    ALCcontext *context; /* NULL for the process's */
    pthread_t thread;
    ALuint shared_buffer;
    atomic_int rounds;
};

static atomic_bool players_must_stop;

static void *play_until_stopped(void *argument)
{
    struct player *player = argument;
    struct openal *al = player->al;
    static const float samples[BLOCK];
    al->alcSetThreadContext(player->context);
    for (; !players_must_stop; player->rounds++) {
        ALuint sources[2] = {0}, buffer = buffer_of(al, samples, BLOCK);
        al->alGenSources(2, sources);
        al->alSourcei(sources[0], AL_BUFFER, (ALint)player->shared_buffer);
        al->alSourceQueueBuffers(sources[1], 1, &buffer);
        al->alSourcePlayv(2, sources);
        await_pause();
        al->alSource3f(sources[0], AL_POSITION, 1, 2, 3);
        openal_source_int(al, sources[1], AL_BUFFERS_PROCESSED);
        al->alDeleteSources(2, sources);
        al->alDeleteBuffers(1, &buffer);
    }
    return NULL;
}

TEST(threads_may_call_at_once_even_while_their_context_is_destroyed)
{
    rig_start_daemon("--clock real --output null");
    struct openal *al = open_drop_in_as_a_game_does();
    ALCcontext *second = al->alcCreateContext(al->device, NULL);
    ALuint buffer = openal_tone(al, 500, 0.1, 0.3);
    static struct player players[4];
    for (int i = 0; i < 4; i++) {
        players[i] = (struct player){.al = al, .context = i % 2 ? second : NULL, .shared_buffer = buffer};
        assert_int_equal(pthread_create(&players[i].thread, NULL, play_until_stopped, &players[i]), 0);
    }
    AWAIT(rig_status("voices.started") > 100);
    ALenum error = al->alGetError();
    al->alcDestroyContext(second);
    int rounds = players[1].rounds;
    AWAIT(players[1].rounds > rounds + 5);
    players_must_stop = true;
    for (int i = 0; i < 4; i++)
        pthread_join(players[i].thread, NULL);
    assert_int_equal(error, AL_NO_ERROR);
}

TEST(a_queue_plays_through_a_restart_of_the_daemon)
{
    struct openal *al = open_drop_in();
    ALuint source = queue_of(al, ruler_samples(1), 10, RATE / 10);
    al->alSourcePlay(source);
    struct samples before = openal_render(al, 0.25);
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    struct samples after = openal_render(al, 0.3);
    double scale = samples_at(before, RATE / 5, LEFT) / 1.2;
    for (int64_t frame = 0; frame < after.frames; frame++)
        assert_near(samples_at(after, frame, LEFT) / scale / (1.25 + (double)frame / RATE), 1, 0.0015);
    assert_int_equal(openal_source_int(al, source, AL_BUFFERS_PROCESSED), 5);
}

RUN_TESTS(WITH_OPENAL(a_queue_plays_through_a_restart_of_the_daemon),
          SANDBOXED(it_exports_every_symbol_of_the_systems_openal_and_nothing_of_libfoley),
          SANDBOXED(preloading_it_brings_in_only_the_c_library_and_starts_nothing),
          WITH_OPENAL(a_game_may_unload_it_and_exit_while_a_source_plays),
          WITH_OPENAL(a_child_of_fork_finds_the_device_disconnected_and_leaves_the_parents_sound_alone),
          WITH_OPENAL(closing_gives_back_the_thread_and_the_descriptors),
          WITH_OPENAL(its_thread_leaves_signals_to_the_game),
          WITH_OPENAL(threads_may_call_at_once_even_while_their_context_is_destroyed))
