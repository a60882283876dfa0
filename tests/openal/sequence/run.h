/* A run makes each call of a random sequence on both OpenALs, and compares their answers. The two give
 * different names to their objects, so a run knows each source and buffer by its index in a table that each
 * side has. Test thread. */
#pragma once

#include "tests/openal/harness.h"

enum { CONTEXTS = 2, SOURCES = 4, BUFFERS = 8, MOST_QUEUED = 12, MOST_VALUES = 6, NO_CONTEXT = -1 };
/* After the objects, each table has the name 0 and then a name that was never given out. */
enum { NULL_SOURCE = SOURCES, UNKNOWN_SOURCE, NULL_BUFFER = BUFFERS, UNKNOWN_BUFFER };
enum { UNKNOWN_NAME = 0x654321 };

struct answer {
    ALenum error;
    int count;
    double values[MOST_VALUES];
};

struct side {
    struct openal *al;
    ALCcontext *contexts[CONTEXTS];
    ALuint source_tables[CONTEXTS][UNKNOWN_SOURCE + 1], buffers[UNKNOWN_BUFFER + 1];
    ALuint *sources; /* the table of the current context */
    struct answer answer;
};

/* The buffers of a source, oldest first. OpenAL has no query for them. */
struct buffer_list {
    int count;
    int buffers[MOST_QUEUED];
    /* These decide the tolerances in timing.c. */
    int frames_played;
    bool was_short, ran_low, has_looped;
};

struct run {
    struct side sides[SIDES];
    uint64_t random;
    int process_context, thread_context;
    struct buffer_list list_tables[CONTEXTS][UNKNOWN_SOURCE + 1], *lists;
    bool failed;
    FILE *trace;
};

enum object_kind { OF_SOURCE, OF_BUFFER, OF_LISTENER, OF_CONTEXT };
enum value_type { AS_FLOAT, AS_INT, AS_DOUBLE, AS_INT64, AS_BOOLEAN };
enum arity { ONE_VALUE, THREE_VALUES, VECTOR };

/* What a call was, as far as the table of known differences needs to know. */
struct call {
    const struct run *run;
    const char *function;
    enum object_kind kind;
    int object;
    /* These describe a call that sets or gets a property. */
    const struct property *property;
    bool sets;
    enum value_type type;
    enum arity arity;
    double values[MOST_VALUES];
    /* These describe a call that takes a list of names. */
    int count, names[MOST_VALUES];
    bool null_pointer;
    /* The specification lets a call with two mistakes give the error of either. */
    int mistakes;
    /* Values in the answers may be this far apart. */
    double tolerance;
};

enum verdict { ACCEPTED, REFUSED, EXCUSED };

/* Runs a statement on each side, where it can use `side` and `al`, and then compares the errors and what it
 * has given to `answer_with`. The rest of the arguments describe the call for the trace, as for printf.
 * EXCUSED means that the two may now be in different states, which the caller must repair. */
#define ON_BOTH(run, call, statement, ...)                                                          \
    __extension__({                                                                                 \
        fprintf((run)->trace, __VA_ARGS__);                                                         \
        for (struct side *side = run_begin_call(run, call); side; side = run_end_call(run, side)) { \
            struct openal *al __attribute__((unused)) = side->al;                                   \
            statement;                                                                              \
        }                                                                                           \
        run_judge(run, call);                                                                       \
    })
/* The same for a call that is not in the table of known differences. */
#define ALIKE(run, statement, ...) ON_BOTH(run, &(struct call){.function = ""}, statement, __VA_ARGS__)

struct side *run_begin_call(struct run *run, struct call *call);
struct side *run_end_call(struct run *run, struct side *side);
enum verdict run_judge(struct run *run, const struct call *call);
void answer_with(struct side *side, double value);
void run_fail(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

int random_below(struct run *run, int limit);
double random_between(struct run *run, double low, double high);
bool one_in(struct run *run, int chances);
#define RANDOM_ITEM(run, array) (array)[random_below(run, (int)(sizeof(array) / sizeof *(array)))]

/* An index, which now and then is that of a name that cannot be valid. */
int random_source(struct run *run);
int random_buffer(struct run *run);
/* Returns the index of a buffer's name, or -1. */
int buffer_index(const struct side *side, ALuint name);

/* These ask real OpenAL, and leave no error behind. */
bool source_exists(const struct run *run, int source);
bool buffer_exists(const struct run *run, int buffer);
int real_source_value(const struct run *run, int source, ALenum name);
int real_buffer_value(const struct run *run, int buffer, ALenum name);
int buffer_frame_bytes(const struct run *run, int buffer);
int buffer_frames(const struct run *run, int buffer);
