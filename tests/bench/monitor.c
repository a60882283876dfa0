#include "tests/bench/monitor.h"

#include "tests/bench/stalls.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int monitor_fd = -1;
static enum server_kind monitor_kind;
static bool is_sounding;    /* the last frame that listen_for heard was not silent */
static double next_frame_s; /* when the game is next updated */

#ifdef HAVE_PIPEWIRE
#include <pipewire/pipewire.h>
#include <spa/param/audio/format-utils.h>

struct recorder {
    struct pw_stream *stream;
    int fd;
};

static void on_cycle(void *data)
{
    struct recorder *recorder = data;
    struct pw_buffer *buffer = pw_stream_dequeue_buffer(recorder->stream);
    if (!buffer)
        return;
    const struct spa_data *frames = &buffer->buffer->datas[0];
    if (write(recorder->fd, (char *)frames->data + frames->chunk->offset, frames->chunk->size) < 0 &&
        errno == EPIPE)
        _exit(0);
    pw_stream_queue_buffer(recorder->stream, buffer);
}

/* parec would shorten the graph's quantum to its own, and add a buffer to both sides. This recorder asks for
 * no quantum, and hands on each cycle's frames within that cycle. It never returns. */
static void record_pipewire(const char *sink, const char *path)
{
    static const struct pw_stream_events events = {PW_VERSION_STREAM_EVENTS, .process = on_cycle};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sound_server_prepare_libpipewire();
    struct recorder recorder = {.fd = open(path, O_WRONLY | O_CLOEXEC)};
    fcntl(recorder.fd, F_SETFL, O_NONBLOCK);
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){.sched_priority = 5});
    pw_init(NULL, NULL);
    struct pw_main_loop *loop = pw_main_loop_new(NULL);
    recorder.stream =
        pw_stream_new_simple(pw_main_loop_get_loop(loop), "monitor",
                             pw_properties_new(PW_KEY_MEDIA_TYPE, "Audio", PW_KEY_STREAM_CAPTURE_SINK, "true",
                                               PW_KEY_TARGET_OBJECT, sink, NULL),
                             &events, &recorder);
    uint64_t room[128];
    struct spa_pod_builder builder = {.data = room, .size = sizeof room};
    struct spa_audio_info_raw format = {.format = SPA_AUDIO_FORMAT_F32, .rate = RATE, .channels = 2};
    const struct spa_pod *param = spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &format);
    pw_stream_connect(recorder.stream, PW_DIRECTION_INPUT, PW_ID_ANY,
                      PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS | PW_STREAM_FLAG_RT_PROCESS,
                      &param, 1);
    pw_main_loop_run(loop);
    _exit(0);
}
#endif

void monitor_open(enum server_kind kind, const char *sink)
{
    const char *path = sandbox_path(formatted("%s.fifo", sink));
    if (monitor_fd >= 0)
        close(monitor_fd);
    unlink(path);
    mkfifo(path, 0600);
    if (kind == PULSEAUDIO)
        process_start("parec -d %s.monitor --raw --format=float32le --rate=48000 --channels=2 "
                      "--latency-msec=5 >%s 2>/dev/null",
                      sink, path);
#ifdef HAVE_PIPEWIRE
    else if (fork() == 0)
        record_pipewire(sink, path);
#endif
    monitor_fd = open(path, O_RDONLY | O_CLOEXEC);
    monitor_kind = kind;
    is_sounding = false;
}

static void run_game(void)
{
    double late_s = monotonic_s() - next_frame_s;
    if (!rig.game_count || late_s < 0)
        return;
    next_frame_s += (floor(late_s * FRAME_RATE) + 1) / FRAME_RATE;
    foley_update(rig.games[0]);
}

void monitor_read(struct monitor_chunk *chunk)
{
    run_game();
    chunk->count = poll(&(struct pollfd){monitor_fd, POLLIN, 0}, 1, 1) > 0
                       ? (int)(read(monitor_fd, chunk->frames, sizeof chunk->frames) / 8)
                       : 0;
    /* PulseAudio hands over frames that have just been played, and PipeWire those that are about to be. */
    chunk->first_s = monotonic_s() - (monitor_kind == PULSEAUDIO ? (double)chunk->count / RATE : 0);
}

void monitor_await_phase(double phase)
{
    struct monitor_chunk chunk;
    for (double frame_s = next_frame_s; next_frame_s == frame_s;)
        monitor_read(&chunk);
    while (monotonic_s() < next_frame_s - (1 - phase) / FRAME_RATE)
        monitor_read(&chunk);
}

struct listening listen_for(double level, double seconds)
{
    struct listening heard = {0};
    for (double until_s = monotonic_s() + seconds; monotonic_s() < until_s && heard.onset_s == 0;) {
        struct monitor_chunk chunk;
        monitor_read(&chunk);
        for (int i = 0; i < chunk.count; i++) {
            float sample = chunk.frames[i][LEFT];
            if (heard.onset_s == 0 && fabsf(sample) > level)
                heard.onset_s = chunk.first_s + (double)i / RATE;
            heard.gaps += is_sounding && sample == 0;
            heard.stall_gaps += is_sounding && sample == 0 && stalls_just_now();
            is_sounding = sample != 0;
        }
    }
    return heard;
}
