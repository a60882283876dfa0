#include "tests/bench/bench.h"

#include "tests/support/soundfile.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int asked_rounds;

int rounds(int usual)
{
    return asked_rounds > 0 ? asked_rounds : usual;
}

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
    return results->count ? results->values[(int)(fraction * (results->count - 1))] : NAN;
}

void report(const char *measure, const char *unit, struct measurements *ours, struct measurements *theirs,
            double target)
{
    double foley = measurements_quantile(ours, 0.5), rival = measurements_quantile(theirs, 0.5),
           ratio = foley / rival;
    printf("%-58s %9.4g %9.4g %-4s %6.2f", measure, foley, rival, unit, ratio);
    if (target != 0)
        printf("  %s %g: %s", target > 0 ? "<=" : ">=", fabs(target),
               (target > 0 ? ratio <= target : ratio >= -target) ? "met" : "MISSED");
    puts("");
}

void note(const char *measure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%-58s ", measure);
    vprintf(format, arguments);
    puts("");
    va_end(arguments);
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

/* A word on the command line picks one benchmark; "dropouts", which takes ten minutes, runs only then. A
 * number after the word replaces that benchmark's number of rounds. */
int main(int argc, char **argv)
{
#define X(name) {#name, bench_##name},
    const struct {
        const char *name;
        void (*run)(void);
    } benchmarks[] = {X(dropouts) BENCHMARKS(X)};
    int failures = 0;
    asked_rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    printf("%-58s %9s %9s %-4s %6s\n", "", "Foley", "rival", "", "ratio");
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++) {
        if (argc > 1 ? strcmp(argv[1], benchmarks[i].name) != 0 : i == 0)
            continue;
        /* Each has a process of its own, as libpulse refuses to work in a child of one that has used it. */
        if (fork() == 0) {
            sandbox_open();
            benchmarks[i].run();
            _exit(rig_teardown(NULL) != 0);
        }
        int status = 0;
        wait(&status);
        failures += status != 0;
    }
    return failures != 0;
}
