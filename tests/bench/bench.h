/* What the benchmarks share. Each compares Foley with a rival in turns within one run, and prints medians. */
#pragma once

#include "protocol/base/clock.h"
#include "tests/support/sound_server.h"

enum { ROUNDS = 5, MAX_SAMPLES = 4096, LOOPS = 256, SHOTS_A_FRAME = 8, FRAME_RATE = 60 };

#define ON_NULL "--clock real --output null"

struct samples {
    int count;
    double values[MAX_SAMPLES];
};

void samples_add(struct samples *samples, double value);
/* 0.5 for the median. */
double samples_at(struct samples *samples, double fraction);

/* A row of the table. A target of 0 is none, and a negative one is a least ratio. */
void report(const char *measure, const char *unit, struct samples *ours, struct samples *theirs,
            double target);
void note(const char *measure, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Says so, by name, when the program is missing. */
bool is_installed(const char *program);

/* OpenAL reads its settings once a process, so a rival that uses it runs in a child. */
void in_child(void (*run)(struct samples *samples, int variant), struct samples *samples, int variant);

double thread_cpu_s(void);
double process_cpu_s(pid_t pid);
void sleep_until(double time_s);
/* Ends the daemon and the games, and keeps the sandbox. */
void stop_foley(void);
/* What foleyd mixes in the next so many seconds. */
struct samples record_foley(double seconds);

/* A mono file of one constant level, so that the sum of a recording counts what was played. */
void save_steady(const char *path, double level, double seconds);

/* The scene that both sides play: where emitter `i` is in a frame. */
foley_emitter moving_emitter(int i, int frame, foley_clip clip);
foley_listener moving_listener(int frame);

/* clang-format off */
#define BENCHMARKS(X)                                                                   \
    X(frame) X(one_shot) X(latency) X(mixing) X(loops) X(rate) X(virtual) X(round_trip) \
    X(idle) X(restart) X(waking) X(overload) X(neighbours) X(growth)
/* clang-format on */
#define X(name) void bench_##name(void);
BENCHMARKS(X)
X(dropouts)
#undef X
