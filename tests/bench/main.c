/* Runs the benchmarks and prints their rows. Usage: bench [NAME [ROUNDS]]
 *
 * If FOLEY_BENCH_RESULTS names a file, each row that has a target is also written there, for chart.py. */
#include "tests/bench/openal_game.h"

#include <sys/wait.h>
#include <unistd.h>

enum { MEASURE_WIDTH = 66 };

struct benchmark {
    const char *name;
    void (*run)(void);
};

/* The first takes ten minutes, so it runs only when it is named. */
#define X(name) {#name, bench_##name},
static const struct benchmark benchmarks[] = {X(dropouts) BENCHMARKS(X)};
#undef X

static struct {
    int rounds; /* from the command line, or 0 */
    char openal[32], date[16];
    const char *name; /* of the benchmark that is running */
    FILE *rows;       /* its rows for the chart */
} session;

int rounds(int usual)
{
    return session.rounds > 0 ? session.rounds : usual;
}

void report(const char *measure, const char *unit, struct measurements *ours, struct measurements *theirs,
            double target)
{
    double foley = measurements_quantile(ours, 0.5), rival = measurements_quantile(theirs, 0.5),
           ratio = foley / rival;
    if (!isfinite(ratio))
        fail_msg("%s: there is no ratio of %g to %g", measure, foley, rival);
    printf("%-*s %9.4g %9.4g %-4s %6.2f", MEASURE_WIDTH, measure, foley, rival, unit, ratio);
    if (target != 0) {
        printf("  %s %g: %s", target > 0 ? "<=" : ">=", fabs(target),
               (target > 0 ? ratio <= target : ratio >= -target) ? "met" : "MISSED");
        fprintf(session.rows, "%s\t%s\t%s\t%s\t%s\t%.6g\t%.6g\t%g\n", session.name, session.openal,
                session.date, measure, unit, foley, rival, target);
    }
    puts("");
}

void note(const char *measure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%-*s ", MEASURE_WIDTH, measure);
    vprintf(format, arguments);
    puts("");
    va_end(arguments);
}

/* Gives the first two numbers of a version such as "1.1 ALSOFT 1.19.1". */
static void find_openal_version(struct measurements *numbers, int variant)
{
    static struct openal_game game;
    (void)variant;
    sandbox_open();
    openal_game_open(&game, NULL);
    char *next = strrchr(alGetString(AL_VERSION), ' ');
    for (int i = 0; i < 2; i++)
        measurements_add(numbers, (double)strtol(next + 1, &next, 10));
    sandbox_close();
}

static void describe_session(void)
{
    static struct measurements version;
    in_child(find_openal_version, &version, 0);
    snprintf(session.openal, sizeof session.openal, "%g.%g", version.values[0], version.values[1]);
    strftime(session.date, sizeof session.date, "%F", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
}

/* Each benchmark has a process of its own, as libpulse refuses to work in a child of one that has used it.
 * The rows of one that fails are not kept, since it may have failed on finding that they are wrong. */
static bool run(const struct benchmark *benchmark, FILE *results)
{
    double start_s = monotonic_s();
    session.name = benchmark->name;
    assert_non_null(session.rows = tmpfile());
    setvbuf(session.rows, NULL, _IONBF, 0);
    printf("\n%s\n", benchmark->name);
    if (fork() == 0) {
        sandbox_open();
        benchmark->run();
        _exit(rig_teardown(NULL) != 0);
    }
    int status = 0;
    wait(&status);
    printf("(%s %.0f s)\n", status ? "FAILED after" : "took", monotonic_s() - start_s);
    assert_int_equal(fseek(session.rows, 0, SEEK_SET), 0);
    for (int byte; results && status == 0 && (byte = getc(session.rows)) != EOF;)
        putc(byte, results);
    fclose(session.rows);
    return status == 0;
}

int main(int argc, char **argv)
{
    const char *path = getenv("FOLEY_BENCH_RESULTS");
    FILE *results = path ? fopen(path, "we") : NULL;
    if (path && !results) {
        perror(path);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    session.rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    describe_session();
    printf("OpenAL Soft %-*s %9s %9s %-4s %6s\n", MEASURE_WIDTH - 12, session.openal, "Foley", "rival", "",
           "ratio");
    int runs = 0, failures = 0;
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++)
        if (argc > 1 ? strcmp(argv[1], benchmarks[i].name) == 0 : i > 0) {
            runs++;
            failures += !run(&benchmarks[i], results);
        }
    if (!runs)
        fprintf(stderr, "there is no benchmark \"%s\"; docs/performance.md names them\n", argv[1]);
    return !runs || failures || (results && fclose(results) != 0);
}
