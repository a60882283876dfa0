/* What the benchmarks share. Each one measures Foley and a rival (another way to play the same sound) in
 * turns within one run, so that both meet the same load on the machine, and prints the medians. */
#pragma once

#include "protocol/base/clock.h"
#include "tests/support/sound_server.h"

enum { ROUNDS = 5, MAX_MEASUREMENTS = 4096, LOOPS = 256, SHOTS_A_FRAME = 8, FRAME_RATE = 60 };

#define ON_NULL "--clock real --output null"

struct measurements {
    int count;
    double values[MAX_MEASUREMENTS];
};

/* Returns `usual`, unless the command line asks for another number of rounds. */
int rounds(int usual);

void measurements_add(struct measurements *results, double value);
/* The value that this fraction of the measurements lies below: 0.5 gives the median, and 1 the largest. */
double measurements_quantile(struct measurements *results, double fraction);

/* Prints both medians and the ratio of ours to theirs. A positive target is the highest ratio that meets the
 * goal, a negative one (without its sign) is the lowest, and 0 means that there is no goal. A row with a goal
 * also goes into the chart, where its `measure` must make sense alone. An indented one may
 * lean on the last such row. */
void report(const char *measure, const char *unit, struct measurements *ours, struct measurements *theirs,
            double target);
void note(const char *measure, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* If the program is missing, this prints a row that says the benchmark is skipped. */
bool is_installed(const char *program);

/* OpenAL reads its settings only once in a process, so a rival that uses OpenAL runs in a child process. */
void in_child(void (*run)(struct measurements *results, int variant), struct measurements *results,
              int variant);

/* Runs a part of a benchmark on PulseAudio and on PipeWire, with the monitor open. FOLEY_BENCH_SERVER may
 * name the only one. */
void on_each_server(void (*run)(void));
const char *server_name(void);

double thread_cpu_s(void);
double process_cpu_s(pid_t pid);
/* All that the process holds in memory, private or shared, except the pages of files. */
double process_memory_kib(pid_t pid);
void sleep_until(double time_s);
/* Ends the daemon and the games, and keeps the sandbox. */
void stop_foley(void);
/* Records what foleyd mixes, from now on and for this long. */
struct samples record_foley(double seconds);

/* Writes a mono file of one constant level. The sum of a recording's samples then tells how many were played.
 */
void save_steady(const char *path, double level, double seconds);

/* The scene that Foley and the rival both play: where emitter `i` and the listener are in a frame of the
 * game. */
foley_emitter moving_emitter(int i, int frame, foley_clip clip);
foley_listener moving_listener(int frame);

/* clang-format off */
#define BENCHMARKS(X)                                                                   \
    X(frame) X(one_shot) X(latency) X(mixing) X(loops) X(rate) X(virtual) X(round_trip) \
    X(idle) X(crash) X(crash_large) X(restart) X(handover) X(waking) X(overload) X(neighbours) X(isolation) X(growth) X(many_clips) \
    X(game_sounds) X(slow_files) \
    X(cores) X(crowd) X(dropin) X(play_delay) X(csharp)
/* clang-format on */
#define X(name) void bench_##name(void);
BENCHMARKS(X)
X(dropouts)
#undef X
