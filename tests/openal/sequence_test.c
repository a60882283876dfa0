/* Seeded random sequences of calls must give the same states, errors and query results on the drop-in as on
 * OpenAL Soft. FOLEY_SEEDS=N runs so many seeds, and FOLEY_SEED=N prints all the calls of one. A sequence
 * that fails is shortened before it is printed. In a trace, s4 and b8 are the name 0, and s5 and b9 are names
 * that were never given out. */
#include "tests/openal/sequence/steps.h"
#include "tests/openal/sequence/timing.h"

#include <signal.h>

enum { STEPS = 500, USUAL_SEEDS = 20, MOST_SHORTENED = 5, SHOWN_LINES = 40 };

static const struct {
    void (*take)(struct run *run);
    int weight;
} steps[] = {
    {set_property, 40},   {get_property, 25},    {set_offset, 10},          {get_offset, 10},
    {set_speed, 8},       {set_looping, 5},      {set_loop_points, 5},      {generate_names, 12},
    {delete_names, 3},    {check_names, 2},      {fill_buffer, 8},          {attach_buffer, 10},
    {queue_buffers, 14},  {unqueue_buffers, 12}, {get_attached_buffer, 3},  {change_state, 20},
    {change_states, 6},   {pass_time, 35},       {defer_or_process, 3},     {switch_context, 2},
    {replace_context, 1}, {make_two_errors, 1},  {call_without_context, 1}, {use_capability, 1},
    {start_sound, 16},    {refill_queue, 20},    {query_device, 4},         {pass_false_pointer, 2},
    {look_up_name, 4},    {get_string, 2},
};

struct sequence {
    uint64_t seed;
    int length;
    bool left_out[STEPS];
    char *trace;
};

static void take_step(struct run *run)
{
    int total = 0, step = 0;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        total += steps[i].weight;
    for (int choice = random_below(run, total); choice >= steps[step].weight; step++)
        choice -= steps[step].weight;
    steps[step].take(run);
    for (int source = 0; source < SOURCES; source++)
        compare_progress(run, source);
}

/* A sequence that fails is cut off after the step that failed. */
static bool fails(struct sequence *sequence)
{
    size_t size;
    free(sequence->trace);
    struct run run = {.trace = open_memstream(&sequence->trace, &size)};
    begin_run(&run);
    if (!run.failed)
        rewind(run.trace);
    int step = 0;
    for (; step < sequence->length && !run.failed; step++) {
        run.random = sequence->seed * STEPS + (uint64_t)step;
        if (!sequence->left_out[step])
            take_step(&run);
    }
    end_run(&run);
    fputc('\0', run.trace);
    fclose(run.trace);
    sequence->length = step;
    return run.failed;
}

/* Tries to do without ever smaller stretches of steps. */
static void shorten(struct sequence *sequence)
{
    for (int stretch = sequence->length / 2; stretch > 0; stretch /= 2)
        for (int first = 0; first < sequence->length - 1; first += stretch) {
            struct sequence shorter = *sequence;
            for (int step = first; step < first + stretch && step < sequence->length - 1; step++)
                shorter.left_out[step] = true;
            if (memcmp(shorter.left_out, sequence->left_out, sizeof shorter.left_out) == 0)
                continue;
            shorter.trace = NULL;
            bool still_fails = fails(&shorter);
            free(still_fails ? sequence->trace : shorter.trace);
            if (still_fails)
                *sequence = shorter;
        }
}

static const char *last_lines(const char *text)
{
    const char *start = text + strlen(text);
    for (int lines = 0; start > text && (lines += start[-1] == '\n') <= SHOWN_LINES;)
        start--;
    return start;
}

TEST(random_calls_get_the_same_answers_as_from_openal_soft)
{
    const char *one = getenv("FOLEY_SEED"), *many = getenv("FOLEY_SEEDS");
    uint64_t first = one ? strtoull(one, NULL, 10) : 1;
    uint64_t count = many ? strtoull(many, NULL, 10) : one ? 1 : USUAL_SEEDS;
    int failures = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct sequence sequence = {.seed = seed, .length = STEPS};
        bool failed = fails(&sequence);
        if (one && !many)
            fputs(sequence.trace, stdout);
        if (failed) {
            if (++failures <= MOST_SHORTENED)
                shorten(&sequence);
            printf("FOLEY_SEED=%llu fails:\n%s\n", (unsigned long long)seed, last_lines(sequence.trace));
        }
        free(sequence.trace);
        /* The daemon's output file would grow without end. */
        if (seed % 50 == 0)
            assert_int_equal(rig_kill(SIGTERM), 0);
    }
    assert_int_equal(failures, 0);
}

/* Few seeds come upon this. The seek starts a new voice in the same batch as the move. */
TEST(a_silent_source_gets_its_doppler_though_another_seeks_as_it_moves)
{
    int offsets[SIDES];
    for (enum openal_side side = REAL; side < SIDES; side++) {
        struct openal *al = openal_open(side, (struct openal_setup){0});
        ALuint buffer = openal_tone(al, 440, 1, 0.1), mover = openal_source(al, buffer),
               seeker = openal_source(al, buffer);
        al->alListenerf(AL_GAIN, 0);
        al->alSource3f(mover, AL_POSITION, 0, 0, -10);
        al->alSourcePlay(mover);
        al->alSourcePlay(seeker);
        openal_advance(al, 2 * BLOCK);
        al->alSource3f(mover, AL_VELOCITY, 0, 0, -34);
        al->alSourcei(seeker, AL_SAMPLE_OFFSET, 60);
        openal_advance(al, 50 * BLOCK);
        offsets[side] = openal_source_int(al, mover, AL_SAMPLE_OFFSET);
    }
    assert_near(offsets[DROP_IN], offsets[REAL], 0.0045 * RATE);
}

RUN_TESTS(WITH_OPENAL(random_calls_get_the_same_answers_as_from_openal_soft),
          WITH_OPENAL(a_silent_source_gets_its_doppler_though_another_seeks_as_it_moves))
