#include "tests/openal/sequence/steps.h"
#include "tests/openal/sequence/timing.h"

static int context_index(const struct side *side, const ALCcontext *context)
{
    for (int i = 0; context && i < CONTEXTS; i++)
        if (side->contexts[i] == context)
            return i;
    return context ? CONTEXTS : NO_CONTEXT;
}

static int current_context(const struct run *run)
{
    return run->thread_context == NO_CONTEXT ? run->process_context : run->thread_context;
}

static void choose_context(struct side *side, int context, bool for_thread)
{
    struct openal *al = side->al;
    ALCcontext *chosen = context == NO_CONTEXT ? NULL : side->contexts[context];
    answer_with(side, for_thread ? al->alcSetThreadContext(chosen) : al->alcMakeContextCurrent(chosen));
    answer_with(side, context_index(side, al->alcGetCurrentContext()));
    answer_with(side, context_index(side, al->alcGetThreadContext()));
}

/* Making a context current for the process also ends the thread's own choice. */
static void make_current(struct run *run, int context, bool for_thread)
{
    ALIKE(run, choose_context(side, context, for_thread), "%s(c%d)",
          for_thread ? "alcSetThreadContext" : "alcMakeContextCurrent", context);
    run->thread_context = for_thread ? context : NO_CONTEXT;
    run->process_context = for_thread ? run->process_context : context;
    if (current_context(run) == NO_CONTEXT)
        return;
    run->lists = run->list_tables[current_context(run)];
    for (int side = 0; side < SIDES; side++)
        run->sides[side].sources = run->sides[side].source_tables[current_context(run)];
}

static void add_sources(struct run *run)
{
    for (int source = 0; source <= UNKNOWN_SOURCE; source++)
        run->sides[REAL].sources[source] = run->sides[DROP_IN].sources[source] =
            source == NULL_SOURCE ? 0 : UNKNOWN_NAME;
    for (int source = 0; source < SOURCES; source++)
        renew_source(run, source);
}

void begin_run(struct run *run)
{
    for (enum openal_side i = REAL; i < SIDES; i++) {
        struct side *side = &run->sides[i];
        side->al = openal_open(i, (struct openal_setup){0});
        side->contexts[0] = side->al->context;
        for (int buffer = 0; buffer <= UNKNOWN_BUFFER; buffer++)
            side->buffers[buffer] = buffer == NULL_BUFFER ? 0 : UNKNOWN_NAME;
    }
    make_current(run, 0, false);
    add_sources(run);
    for (int buffer = 0; buffer < BUFFERS; buffer++)
        add_buffer(run, buffer);
}

void end_run(struct run *run)
{
    for (struct side *side = run->sides; side < run->sides + SIDES; side++) {
        side->al->alcMakeContextCurrent(NULL);
        if (side->contexts[1])
            side->al->alcDestroyContext(side->contexts[1]);
        openal_close(side->al);
    }
}

static bool context_exists(const struct run *run, int context)
{
    return run->sides[REAL].contexts[context];
}

void switch_context(struct run *run)
{
    int context = random_below(run, CONTEXTS + 1) - 1;
    bool for_thread = one_in(run, 2);
    if (context == NO_CONTEXT || context_exists(run, context))
        make_current(run, context, for_thread || context == NO_CONTEXT);
}

/* The first context stays, and the second comes and goes. */
void replace_context(struct run *run)
{
    if (context_exists(run, 1)) {
        make_current(run, 0, false);
        ALIKE(run, (al->alcDestroyContext(side->contexts[1]), side->contexts[1] = NULL),
              "alcDestroyContext(c1)");
        return;
    }
    ALIKE(run, assert_non_null(side->contexts[1] = al->alcCreateContext(al->device, al->attributes)),
          "alcCreateContext(c1)");
    make_current(run, 1, false);
    add_sources(run);
}

void call_without_context(struct run *run)
{
    static void (*const steps[])(struct run * run) = {check_names,  fill_buffer,   attach_buffer,
                                                      change_state, queue_buffers, unqueue_buffers,
                                                      set_looping,  get_offset};
    int context = current_context(run);
    make_current(run, NO_CONTEXT, false);
    RANDOM_ITEM(run, steps)(run);
    make_current(run, context, false);
}

void defer_or_process(struct run *run)
{
    int context = current_context(run);
    switch (random_below(run, 4)) {
    case 0:
        ALIKE(run, al->alDeferUpdatesSOFT(), "alDeferUpdatesSOFT()");
        break;
    case 1:
        ALIKE(run, al->alProcessUpdatesSOFT(), "alProcessUpdatesSOFT()");
        break;
    case 2:
        ALIKE(run, al->alcSuspendContext(side->contexts[context]), "alcSuspendContext(c%d)", context);
        break;
    default:
        ALIKE(run, al->alcProcessContext(side->contexts[context]), "alcProcessContext(c%d)", context);
    }
}

/* The extension lets a source start at once or only when updates are processed, so none stay deferred. */
static void advance(struct side *side, int frames)
{
    for (int context = 0; context < CONTEXTS; context++)
        if (side->contexts[context])
            side->al->alcProcessContext(side->contexts[context]);
    openal_advance(side->al, frames);
}

void pass_time(struct run *run)
{
    int frames = BLOCK * (1 + random_below(run, one_in(run, 8) ? 30 : 8)), before = current_context(run);
    ALIKE(run, advance(side, frames), "%d frames pass", frames);
    for (int context = 0; context < CONTEXTS; context++)
        for (int source = 0; source < SOURCES; source++)
            run->list_tables[context][source].frames_played += frames;
    /* The caller compares the sources of the current context. */
    if (context_exists(run, !before)) {
        make_current(run, !before, true);
        for (int source = 0; source < SOURCES; source++)
            compare_progress(run, source);
        make_current(run, before, true);
    }
}

/* The first error is kept until it is read. */
void make_two_errors(struct run *run)
{
    ALIKE(run,
          (al->alSourcePlay(UNKNOWN_NAME), al->alListenerf(AL_GAIN, -1), al->alIsBuffer(0),
           answer_with(side, al->alGetError())),
          "a bad name, a bad value, and alGetError()");
}

void use_capability(struct run *run)
{
    ALenum name = one_in(run, 3) ? AL_LOOPING : AL_SOURCE_DISTANCE_MODEL;
    bool enables = one_in(run, 2);
    struct call call = {.function = "alEnable", .values = {name}};
    ON_BOTH(run, &call, (enables ? al->alEnable : al->alDisable)(name), "al%sable(%#x)",
            enables ? "En" : "Dis", (unsigned)name);
    ON_BOTH(run, &call, answer_with(side, al->alIsEnabled(name)), "alIsEnabled(%#x)", (unsigned)name);
}
