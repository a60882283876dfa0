#include "tests/openal/sequence/run.h"

#include "tests/openal/sequence/differences.h"

#include <sys/param.h>

struct side *run_begin_call(struct run *run, struct call *call)
{
    call->run = run;
    run->sides[REAL].answer = run->sides[DROP_IN].answer = (struct answer){0};
    return &run->sides[crashes_real_openal(call) ? DROP_IN : REAL];
}

struct side *run_end_call(struct run *run, struct side *side)
{
    side->answer.error = side->al->alGetError();
    return side == &run->sides[REAL] ? &run->sides[DROP_IN] : NULL;
}

void answer_with(struct side *side, double value)
{
    assert_true(side->answer.count < MOST_VALUES);
    side->answer.values[side->answer.count++] = value;
}

static void trace_answer(FILE *trace, const struct answer *answer)
{
    static const char *const errors[] = {"INVALID_NAME", "INVALID_ENUM", "INVALID_VALUE", "INVALID_OPERATION",
                                         "OUT_OF_MEMORY"};
    bool is_error = answer->error >= AL_INVALID_NAME && answer->error <= AL_OUT_OF_MEMORY;
    fprintf(trace, " %s", is_error ? errors[answer->error - AL_INVALID_NAME] : answer->error ? "?" : "ok");
    for (int i = 0; i < answer->count; i++)
        fprintf(trace, " %.9g", answer->values[i]);
}

/* One may keep a float where the other keeps a double. */
static bool are_alike(const struct answer *real, const struct answer *ours, double tolerance)
{
    bool alike = real->error == ours->error && real->count == ours->count;
    for (int i = 0; alike && i < real->count; i++)
        alike = real->values[i] == ours->values[i] || (isnan(real->values[i]) && isnan(ours->values[i])) ||
                fabs(real->values[i] - ours->values[i]) <=
                    tolerance + 2e-7 * MIN(fabs(real->values[i]), fabs(ours->values[i]));
    return alike;
}

enum verdict run_judge(struct run *run, const struct call *call)
{
    const struct answer *real = &run->sides[REAL].answer, *ours = &run->sides[DROP_IN].answer;
    bool compared = !crashes_real_openal(call);
    fputs(" ->", run->trace);
    trace_answer(run->trace, ours);
    if (compared && are_alike(real, ours, call->tolerance)) {
        fputs("\n", run->trace);
        return real->error ? REFUSED : ACCEPTED;
    }
    if (compared) {
        fputs(", but OpenAL Soft says", run->trace);
        trace_answer(run->trace, real);
    }
    const char *excuse = known_difference(call);
    if (!excuse) {
        run_fail(run, "   <== DIFFERENT");
        return REFUSED;
    }
    fprintf(run->trace, " (%s)\n", excuse);
    return ours->error && (real->error || !compared) ? REFUSED : EXCUSED;
}

void run_fail(struct run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(run->trace, format, arguments);
    va_end(arguments);
    fputs("\n", run->trace);
    run->failed = true;
}

/* This is SplitMix64, which gives unrelated sequences for neighbouring seeds. */
static uint64_t next_random(struct run *run)
{
    uint64_t bits = run->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int random_below(struct run *run, int limit)
{
    return (int)(next_random(run) % (uint64_t)limit);
}

double random_between(struct run *run, double low, double high)
{
    return low + (high - low) * random_below(run, 1001) / 1000;
}

bool one_in(struct run *run, int chances)
{
    return random_below(run, chances) == 0;
}

int random_source(struct run *run)
{
    return one_in(run, 25) ? NULL_SOURCE + random_below(run, 2) : random_below(run, SOURCES);
}

int random_buffer(struct run *run)
{
    return one_in(run, 15) ? NULL_BUFFER + random_below(run, 2) : random_below(run, BUFFERS);
}

int buffer_index(const struct side *side, ALuint name)
{
    for (int buffer = UNKNOWN_BUFFER; buffer >= 0; buffer--)
        if (side->buffers[buffer] == name)
            return buffer;
    return -1;
}

bool source_exists(const struct run *run, int source)
{
    const struct side *real = &run->sides[REAL];
    return real->al->alIsSource(real->sources[source]);
}

bool buffer_exists(const struct run *run, int buffer)
{
    const struct side *real = &run->sides[REAL];
    return buffer != NULL_BUFFER && real->al->alIsBuffer(real->buffers[buffer]);
}

int real_source_value(const struct run *run, int source, ALenum name)
{
    const struct side *real = &run->sides[REAL];
    ALint value = 0;
    if (source_exists(run, source))
        real->al->alGetSourcei(real->sources[source], name, &value);
    return value;
}

int real_buffer_value(const struct run *run, int buffer, ALenum name)
{
    const struct side *real = &run->sides[REAL];
    ALint value = 0;
    if (buffer_exists(run, buffer))
        real->al->alGetBufferi(real->buffers[buffer], name, &value);
    return value;
}

int buffer_frame_bytes(const struct run *run, int buffer)
{
    int bytes = real_buffer_value(run, buffer, AL_BITS) / 8 * real_buffer_value(run, buffer, AL_CHANNELS);
    return bytes > 0 ? bytes : 1;
}

int buffer_frames(const struct run *run, int buffer)
{
    return real_buffer_value(run, buffer, AL_SIZE) / buffer_frame_bytes(run, buffer);
}
