/* Seeded random calls of EFX must give the same errors and query results on the drop-in as on OpenAL Soft.
 * FOLEY_SEEDS=N runs so many seeds. */
#include "tests/openal/harness.h"

enum kind { FILTER, EFFECT, SLOT, KINDS };
/* Of each kind there are a few objects, then the name 0, and then a name that was never given out. */
enum { OBJECTS = 3, NAME_0 = OBJECTS, NAMES = OBJECTS + 2, SOURCES = 2, STEPS = 20000, USUAL_SEEDS = 5 };

struct side {
    struct openal *al;
    ALuint names[KINDS][NAMES], sources[SOURCES];
};

/* The fields of a call are drawn once, and then used on both sides. */
struct call {
    int what, kind, object, other, number;
    ALenum parameter;
    bool is_vector;
    ALint integers[3];
    ALfloat floats[3];
};

struct answer {
    ALenum error;
    ALint integers[3];
    ALfloat floats[3];
};

enum { SET_INT, SET_FLOAT, GET_INT, GET_FLOAT, SET_TYPE, IS_NAME, REPLACE, DIRECT_FILTER, SEND, NEW_SOURCE };

static unsigned seed;

static int below(int bound)
{
    return rand_r(&seed) % bound;
}

/* Most values lie at or just beyond the end of some parameter's range. */
static float some_float(void)
{
    static const float odd[] = {NAN, INFINITY, -1, 0, 1, 0.5f, 0.001f, 5, 100};
    const struct table *table = effect_kinds[1 + below(EFFECT_TYPE_COUNT - 1)].table;
    const struct field *field = &table->fields[below(table->count)];
    float end = (float)(below(2) ? field->min : field->max);
    return below(3) ? end * (float[]){1, 1, 0.999f, 1.001f}[below(4)] : odd[below(sizeof odd / sizeof *odd)];
}

static struct call some_call(void)
{
    static const int whats[] = {SET_INT,   SET_INT,   SET_FLOAT, SET_FLOAT, SET_FLOAT, SET_FLOAT,    GET_INT,
                                GET_FLOAT, GET_FLOAT, GET_FLOAT, SET_TYPE,  SEND,      DIRECT_FILTER};
    static const ALint integers[] = {-181, -180, -51, -13, -12, -1, 0, 0, 1, 1, 2, 3, 12, 13, 50, 180, 181};
    struct call call = {.what = below(20) ? whats[below(sizeof whats / sizeof *whats)]
                                          : (int[]){IS_NAME, REPLACE, NEW_SOURCE}[below(3)],
                        .kind = below(2) ? EFFECT : below(KINDS),
                        .object = below(below(8) ? OBJECTS : NAMES),
                        .other = below(NAMES),
                        .number = below(4) - 1,
                        .is_vector = below(2)};
    call.parameter = !below(10) ? AL_EFFECT_TYPE : below(call.kind != EFFECT ? 4 : below(2) ? 8 : 26);
    for (int i = 0; i < 3; i++) {
        call.integers[i] = integers[below(sizeof integers / sizeof *integers)];
        call.floats[i] = some_float();
    }
    if (call.what == SET_TYPE) {
        call.what = SET_INT;
        call.parameter = AL_EFFECT_TYPE;
        call.integers[0] = below(5) ? below(call.kind == EFFECT ? 14 : 5) : AL_EFFECT_EAXREVERB;
    }
    /* These are where the versions of OpenAL Soft differ in what they accept. */
    if (call.parameter == AL_EFFECT_TYPE && call.integers[0] == AL_EFFECT_VOCAL_MORPHER)
        call.integers[0] = AL_EFFECT_NULL;
    if (call.kind == FILTER && call.floats[0] > 1 && call.floats[0] <= 4)
        call.floats[0] = 1;
    if (call.parameter == AL_FLANGER_DELAY && call.floats[0] > AL_FLANGER_MAX_DELAY &&
        call.floats[0] <= AL_CHORUS_MAX_DELAY)
        call.floats[0] = AL_FLANGER_MAX_DELAY;
    return call;
}

#define OF_KIND(prefix, suffix)                          \
    (call->kind == FILTER   ? al->prefix##Filter##suffix \
     : call->kind == EFFECT ? al->prefix##Effect##suffix \
                            : al->prefix##AuxiliaryEffectSlot##suffix)

/* An object's name may differ between the sides, so only whether there is one is compared. */
static void access_parameter(struct side *side, const struct call *call, struct answer *answer)
{
    struct openal *al = side->al;
    ALuint name = side->names[call->kind][call->object];
    bool is_name = call->kind == SLOT && call->parameter == AL_EFFECTSLOT_EFFECT;
    ALint integers[3] = {is_name ? (ALint)side->names[EFFECT][call->other] : call->integers[0]};
    if (call->what == SET_INT && call->is_vector)
        OF_KIND(al, iv)(name, call->parameter, integers);
    else if (call->what == SET_INT)
        OF_KIND(al, i)(name, call->parameter, integers[0]);
    else if (call->what == SET_FLOAT && call->is_vector)
        OF_KIND(al, fv)(name, call->parameter, call->floats);
    else if (call->what == SET_FLOAT)
        OF_KIND(al, f)(name, call->parameter, call->floats[0]);
    else if (call->what == GET_INT)
        (call->is_vector ? OF_KIND(alGet, iv) : OF_KIND(alGet, i))(name, call->parameter, answer->integers);
    else
        (call->is_vector ? OF_KIND(alGet, fv) : OF_KIND(alGet, f))(name, call->parameter, answer->floats);
    answer->integers[0] = is_name ? answer->integers[0] != 0 : answer->integers[0];
}

static struct answer make_call(struct side *side, const struct call *call)
{
    struct openal *al = side->al;
    struct answer answer = {0};
    ALuint *name = &side->names[call->kind][call->object], *source = &side->sources[call->is_vector];
    ALint filter = (ALint)side->names[FILTER][call->other];
    if (call->what == IS_NAME) {
        answer.integers[0] = OF_KIND(alIs, )(*name) == AL_TRUE;
    } else if (call->what == REPLACE) {
        OF_KIND(alDelete, s)(call->number < 0 ? -1 : 1, name);
        if ((answer.error = al->alGetError()) == AL_NO_ERROR && call->object < OBJECTS)
            OF_KIND(alGen, s)(1, name);
    } else if (call->what == DIRECT_FILTER) {
        al->alSourcei(*source, AL_DIRECT_FILTER, filter);
    } else if (call->what == SEND) {
        al->alSource3i(*source, AL_AUXILIARY_SEND_FILTER, (ALint)side->names[SLOT][call->object],
                       call->number, filter);
    } else if (call->what == NEW_SOURCE) {
        al->alDeleteSources(1, source);
        al->alGenSources(1, source);
    } else {
        access_parameter(side, call, &answer);
    }
    answer.error = answer.error ? answer.error : al->alGetError();
    return answer;
}

/* Where the versions of OpenAL Soft answer differently, the drop-in follows one of them. */
static bool is_known_difference(const struct call *call, const struct answer *answers)
{
    bool attaches = call->what == DIRECT_FILTER || call->what == SEND ||
                    (call->what == SET_INT && call->kind == SLOT && call->parameter == AL_EFFECTSLOT_EFFECT);
    if (!openal_is_old())
        return attaches && answers[REAL].error == AL_INVALID_NAME &&
               answers[DROP_IN].error == AL_INVALID_VALUE;
    if (call->kind != SLOT)
        return false;
    if (call->what == REPLACE)
        return answers[REAL].error == AL_INVALID_NAME && answers[DROP_IN].error == AL_INVALID_OPERATION;
    return call->what == GET_INT && call->parameter == AL_EFFECTSLOT_EFFECT && !answers[DROP_IN].error;
}

static bool are_equal(const struct answer *a, const struct answer *b)
{
    bool equal = a->error == b->error;
    for (int i = 0; i < 3; i++)
        equal &= a->integers[i] == b->integers[i] && a->floats[i] == b->floats[i];
    return equal;
}

static struct side open_side(enum openal_side which)
{
    struct side side = {.al = openal_open(which, (struct openal_setup){0})};
    side.al->alGenFilters(OBJECTS, side.names[FILTER]);
    side.al->alGenEffects(OBJECTS, side.names[EFFECT]);
    side.al->alGenAuxiliaryEffectSlots(OBJECTS, side.names[SLOT]);
    side.al->alGenSources(SOURCES, side.sources);
    for (int kind = 0; kind < KINDS; kind++)
        side.names[kind][NAME_0 + 1] = 5000;
    return side;
}

static void run_seed(unsigned first_seed)
{
    struct side sides[SIDES] = {open_side(REAL), open_side(DROP_IN)};
    seed = first_seed;
    for (int step = 0; step < STEPS; step++) {
        struct call call = some_call();
        struct answer answers[SIDES] = {make_call(&sides[REAL], &call), make_call(&sides[DROP_IN], &call)};
        if (are_equal(&answers[REAL], &answers[DROP_IN]) || is_known_difference(&call, answers))
            continue;
        ALint type = 0;
        sides[REAL].al->alGetEffecti(sides[REAL].names[EFFECT][call.object], AL_EFFECT_TYPE, &type);
        fail_msg(
            "seed %u, step %d: call %d (vector %d) on object %d of kind %d (effect type %#x), parameter %#x, "
            "values %d %g: error %#x and %d %g, where OpenAL Soft has error %#x and %d %g",
            first_seed, step, call.what, call.is_vector, call.object, call.kind, type, call.parameter,
            call.integers[0], (double)call.floats[0], answers[DROP_IN].error, answers[DROP_IN].integers[0],
            (double)answers[DROP_IN].floats[0], answers[REAL].error, answers[REAL].integers[0],
            (double)answers[REAL].floats[0]);
    }
}

TEST(random_efx_calls_get_the_same_answers_as_from_openal_soft)
{
    const char *many = getenv("FOLEY_SEEDS");
    for (unsigned i = 1; i <= (many ? strtoul(many, NULL, 10) : USUAL_SEEDS); i++)
        run_seed(i);
}

TEST(a_context_has_64_slots_and_the_sends_that_it_asks_for)
{
    for (enum openal_side side = REAL; side < SIDES; side++)
        for (int asked = 0; asked <= FOLEY_SENDS; asked += 2) {
            const ALCint attributes[] = {ALC_MAX_AUXILIARY_SENDS, asked, 0};
            struct openal *al = openal_open(side, (struct openal_setup){.attributes = attributes});
            ALCint sends = -1;
            ALuint slots[64];
            assert_true(al->alcIsExtensionPresent(al->device, "ALC_EXT_EFX"));
            al->alcGetIntegerv(al->device, ALC_MAX_AUXILIARY_SENDS, 1, &sends);
            assert_int_equal(sends, asked);
            al->alGenAuxiliaryEffectSlots(64, slots);
            assert_int_equal(al->alGetError(), AL_NO_ERROR);
            al->alGenAuxiliaryEffectSlots(1, slots);
            assert_int_equal(al->alGetError(), AL_OUT_OF_MEMORY);
        }
}

TEST(null_pointers_are_errors)
{
    struct side side = open_side(DROP_IN);
    struct openal *al = side.al;
    al->alGenEffects(1, NULL);
    assert_int_equal(al->alGetError(), AL_INVALID_VALUE);
    al->alDeleteAuxiliaryEffectSlots(1, NULL);
    assert_int_equal(al->alGetError(), AL_INVALID_VALUE);
    al->alFilteriv(side.names[FILTER][0], AL_FILTER_TYPE, NULL);
    assert_int_equal(al->alGetError(), AL_INVALID_VALUE);
    al->alGetAuxiliaryEffectSlotf(side.names[SLOT][0], AL_EFFECTSLOT_GAIN, NULL);
    assert_int_equal(al->alGetError(), AL_INVALID_VALUE);
}

RUN_TESTS(WITH_OPENAL(random_efx_calls_get_the_same_answers_as_from_openal_soft),
          WITH_OPENAL(a_context_has_64_slots_and_the_sends_that_it_asks_for),
          WITH_OPENAL(null_pointers_are_errors))
