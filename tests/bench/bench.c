#include "tests/bench/bench.h"

#include "tests/support/soundfile.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

void measurements_add(struct measurements *results, double value)
{
    if (results->count < MAX_MEASUREMENTS)
        results->values[results->count++] = value;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double measurements_quantile(struct measurements *results, double fraction)
{
    qsort(results->values, (size_t)results->count, sizeof(double), ascending);
    double place = fraction * (results->count - 1);
    return results->count ? (results->values[(int)floor(place)] + results->values[(int)ceil(place)]) / 2
                          : NAN;
}

bool is_installed(const char *program)
{
    bool found = process_run("command -v %s", program).status == 0;
    if (!found)
        note(program, "skipped: it is not installed");
    return found;
}

void in_child(void (*run)(struct measurements *results, int variant), struct measurements *results,
              int variant)
{
    struct measurements *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *shared = *results;
    pid_t child = fork();
    if (child == 0) {
        run(shared, variant);
        _exit(0);
    }
    assert_int_equal(process_end(child, 0), 0);
    *results = *shared;
    munmap(shared, sizeof *shared);
}

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double thread_cpu_s(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double process_cpu_s(pid_t pid)
{
    clockid_t clock;
    clock_getcpuclockid(pid, &clock);
    return read_clock(clock);
}

double process_memory_kib(pid_t pid)
{
    return (double)(process_figure(pid, "RssAnon") + process_figure(pid, "RssShmem"));
}

void sleep_until(double time_s)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){(time_t)time_s, (long)(fmod(time_s, 1) * 1e9)}, NULL);
}

void stop_foley(void)
{
    while (rig.game_count)
        rig_close_game(rig.games[0]);
    rig_kill(SIGTERM);
}

struct samples record_foley(double seconds)
{
    assert_int_equal(
        process_run(FOLEYCTL " record --seconds %g %s", seconds, sandbox_path("heard.wav")).status, 0);
    return samples_read(sandbox_path("heard.wav"), 0);
}

void save_steady(const char *path, double level, double seconds)
{
    int64_t frames = llround(seconds * RATE);
    float *samples = keep(calloc((size_t)frames, sizeof(float)));
    for (int64_t i = 0; i < frames; i++)
        samples[i] = (float)level;
    soundfile_save(&(struct soundfile){SOUNDFILE_WAV_FLOAT, .frames = frames, .samples = samples}, path);
}

foley_emitter moving_emitter(int i, int frame, foley_clip clip)
{
    float radius = 5 + (float)(i % 40), turn = 8 / radius,
          angle = (float)i + turn * (float)frame / FRAME_RATE;
    return (foley_emitter){(uint64_t)i,
                           clip,
                           {radius * cosf(angle) + 3, 1, radius * sinf(angle)},
                           {-8 * sinf(angle), 0, 8 * cosf(angle)},
                           0.5f,
                           1,
                           0,
                           false,
                           NULL};
}

foley_listener moving_listener(int frame)
{
    float angle = (float)frame / FRAME_RATE;
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = sinf(angle);
    listener.forward = (foley_vec3){sinf(angle), 0, -cosf(angle)};
    listener.velocity.x = cosf(angle);
    return listener;
}
